"""`bas rays`: one saved depth image."""
