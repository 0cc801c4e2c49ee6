"""Training: tasks, phases, baselines and export."""
