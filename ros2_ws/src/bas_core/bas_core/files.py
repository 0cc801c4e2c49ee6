"""Writing files that a kill must not spoil."""

from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """A kill at any moment leaves either the old file or the new one."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
