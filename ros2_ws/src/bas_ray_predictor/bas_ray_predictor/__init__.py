"""Rays from depth images, and the obstacle memory."""
