"""The reach-avoid shield, and the agile and recovery policies."""
