"""Reads a saved depth image."""

from pathlib import Path

import numpy as np
from PIL import Image

from bas_core.camera import MOST_PIXELS
from bas_core.errors import BadInputError
from bas_core.signals import SCAN_COLUMNS

_WANTED = "give a .npy of floats in metres, or a 16-bit grey PNG in millimetres"


def load_depth(path: Path) -> np.ndarray:
    """As `RayPredictor.scan` takes it."""
    if not (read := {".npy": _array, ".png": _picture}.get(path.suffix.lower())):
        raise BadInputError(f"{path}: its name ends in neither .npy nor .png; {_WANTED}")
    try:
        return read(path)
    except (OSError, ValueError, EOFError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "damaged, or of another kind"
        raise BadInputError(f"{path}: {cause}; {_WANTED}") from error


def _array(path: Path) -> np.ndarray:
    depth = np.lib.format.open_memmap(path, "r").squeeze()
    _check_shape(path, depth.shape)
    if depth.dtype == np.uint16:  # a RealSense's frame, saved as it came
        return np.array(depth)
    if depth.dtype.kind != "f":
        raise BadInputError(f"{path}: it holds {depth.dtype}, which has no clear unit; {_WANTED}")
    return np.array(depth, np.float32)


def _picture(path: Path) -> np.ndarray:
    with Image.open(path, formats=["PNG"]) as picture:
        _check_shape(path, picture.size[::-1])
        if not picture.mode.startswith("I"):
            raise BadInputError(f"{path}: it is a colour or 8-bit picture ({picture.mode}); {_WANTED}")
        return np.array(picture, np.uint16)


def _check_shape(path: Path, shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise BadInputError(f"{path}: its shape is {shape}, and not the (height, width) of one depth image")
    if shape[0] < SCAN_COLUMNS / 2 or shape[1] < SCAN_COLUMNS or shape[0] * shape[1] > MOST_PIXELS:
        sizes = f"from {SCAN_COLUMNS}x{SCAN_COLUMNS // 2} to {MOST_PIXELS} pixels"
        raise BadInputError(f"{path}: it is {shape[1]}x{shape[0]}; a depth image may have {sizes}")
