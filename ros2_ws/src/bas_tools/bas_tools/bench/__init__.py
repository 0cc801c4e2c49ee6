"""`bas bench`: our speed beside that of the published design."""
