"""A camera driver's messages as `bas_core.depth` wants them."""

from dataclasses import replace

import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from bas_core.arrays import Floats
from bas_core.depth import Camera

_ENCODINGS = {
    "32FC1": ("f4", 1.0),
    "16UC1": ("u2", 0.001),
    "mono16": ("u2", 0.001),
}  # type, and metres a unit


class UnusableFrameError(Exception):
    """Its message names the cause."""


def decode(image: Image, info: CameraInfo | None, mount: Camera) -> tuple[Floats, Camera]:
    """Depth in metres, and the camera that took it. Only the position and pitch of `mount` are used."""
    if info is None:
        raise UnusableFrameError("no camera_info has come")
    if (info.width, info.height) != (image.width, image.height):
        raise UnusableFrameError(f"it is {image.width}x{image.height}, and camera_info {info.width}x{info.height}")
    fx, _, cx, _, fy, cy = info.k[:6].tolist()
    if not (fx > 0 and fy > 0 and 0 < cx < image.width - 1 and 0 < cy < image.height - 1):
        raise UnusableFrameError("camera_info holds no calibration")
    if image.encoding not in _ENCODINGS:
        raise UnusableFrameError(f"its encoding is {image.encoding!r}, not one of {', '.join(_ENCODINGS)}")
    code, unit = _ENCODINGS[image.encoding]
    pixel = np.dtype((">" if image.is_bigendian else "<") + code)
    if image.step < image.width * pixel.itemsize or len(image.data) < image.step * image.height:
        raise UnusableFrameError("it is cut short")
    rows = np.ndarray((image.height, image.width), pixel, image.data, strides=(image.step, pixel.itemsize))
    camera = replace(mount, width=image.width, height=image.height, fx=fx, fy=fy, cx=cx, cy=cy)
    return rows * np.float32(unit), camera
