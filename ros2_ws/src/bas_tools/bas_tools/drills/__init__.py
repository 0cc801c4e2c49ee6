"""Measurements of the safety rules."""
