"""`bas doctor`. It only listens, so it cannot move a motor."""
