"""The Unitree SDK and the supervisor: the only code that can move a motor."""
