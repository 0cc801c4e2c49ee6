"""The bas command."""
