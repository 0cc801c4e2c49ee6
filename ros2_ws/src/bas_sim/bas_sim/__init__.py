"""Scenes, physics, and a simulated Go1 with its camera."""
