"""What starts the stack: its list of nodes, its DDS profile and the shipped models."""

from pathlib import Path

SHIPPED_MODELS = Path(__file__).with_name("models")
