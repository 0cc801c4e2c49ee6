"""A camera driver's messages as `bas_core.depth` wants them."""

from functools import lru_cache

import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from bas_core.camera import MOST_PIXELS, Camera, Mount

_ENCODINGS = {"32FC1": "f4", "16UC1": "u2", "mono16": "u2"}
_MOST_ALIGNED = 512  # bytes; a longer row is never padded to twice its length
_COLOURS = ("rgb", "bgr", "yuv", "yuy", "uyv", "bayer", "8uc3", "8uc4")


class UnusableFrameError(Exception):
    """Its message names the cause."""


def decode(image: Image) -> np.ndarray:
    """(height, width) a view of the pixels, in the driver's own unit."""
    if not (image.width and image.height and len(image.data)):
        raise UnusableFrameError("it is empty")
    if image.encoding.lower().startswith(_COLOURS):
        raise UnusableFrameError(f"it is a colour picture ({image.encoding!r:.30}); give the depth topic")
    if image.encoding not in _ENCODINGS:
        raise UnusableFrameError(f"its encoding is {image.encoding!r:.30}, not one of {', '.join(_ENCODINGS)}")
    if image.width * image.height > MOST_PIXELS:
        raise UnusableFrameError(f"it is {image.width}x{image.height}, and may have {MOST_PIXELS} pixels at most")
    pixel = np.dtype((">" if image.is_bigendian else "<") + _ENCODINGS[image.encoding])
    if image.step < image.width * pixel.itemsize:
        raise UnusableFrameError(f"its rows of {image.step} bytes are too short for the encoding {image.encoding}")
    if image.step == 2 * image.width * pixel.itemsize and image.step > _MOST_ALIGNED:
        raise UnusableFrameError(f"its rows of {image.step} bytes are too long for the encoding {image.encoding}")
    if len(image.data) < (size := image.step * image.height):
        raise UnusableFrameError(f"it is truncated to {len(image.data)} of {size} bytes")
    return np.ndarray((image.height, image.width), pixel, image.data, strides=(image.step, pixel.itemsize))


def camera_of(image: Image, info: CameraInfo | None, mount: Mount) -> Camera:
    """Depth images are rectified, so the projection holds where it is given."""
    if info is None:
        raise UnusableFrameError("no camera_info has come")
    if (info.width, info.height) != (image.width, image.height):
        raise UnusableFrameError(f"it is {image.width}x{image.height}, and camera_info {info.width}x{info.height}")
    fx, fy, cx, cy = (info.p[[0, 5, 2, 6]] if info.p[0] else info.k[[0, 4, 2, 5]]).tolist()
    focused = all(0.1 < focal / image.width < 10 for focal in (fx, fy))
    if not (focused and 0 < cx < image.width - 1 and 0 < cy < image.height - 1):
        raise UnusableFrameError("camera_info holds no calibration for a picture of this size")
    if not (0.3 < cx / image.width < 0.7 and 0.3 < cy / image.height < 0.7):
        raise UnusableFrameError(f"camera_info's centre, ({cx:.0f}, {cy:.0f}), is that of a picture of another size")
    return _camera(image.width, image.height, fx, fy, cx, cy, mount)


_camera = lru_cache(maxsize=4)(Camera)  # it keeps what it has worked out
