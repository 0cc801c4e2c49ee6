"""`bas demo`: the real graph against the simulated Go1."""
