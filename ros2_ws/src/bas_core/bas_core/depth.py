"""From a depth image to the nearest obstacle in each column of the view, by geometry alone."""

import math
from dataclasses import dataclass

import numba
import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Floats
from bas_core.bearing import bearing_of
from bas_core.memory import SCAN_COLUMNS
from bas_core.signals import Scan

_WORKING_WIDTH = 160  # pixels; a wider image is read with a stride
_TRUNK_HEIGHT = 0.3  # m; only a first guess at where the floor is
_STEEPEST_FLOOR = 0.3  # rise over run: 12 degrees, and the IMU's error
_STEP, _HEADROOM = 0.1, 0.7  # m above the floor; what lies between them is an obstacle
_CLEAR_FROM = 2.5  # m; a column with no obstacle is clear only if the floor was seen this far
_TOO_CLOSE = 0.05  # m, where a reading of -inf is put


@dataclass(frozen=True)
class Camera:
    """A pinhole, in pixels, and how it sits on the trunk."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    position: tuple[float, float, float] = go1.CAMERA_POSITION  # m in the base frame
    pitch: float = 0.0  # rad, downwards

    @classmethod
    def centred(cls, width: int, height: int, fov: float) -> "Camera":
        focal = width / 2 / math.tan(fov / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def fov(self) -> float:
        """rad; the widest view that is the same to both sides."""
        return 2 * math.atan((min(self.cx, self.width - 1 - self.cx) + 0.5) / self.fx)

    def orientation(self, base_quat: Floats) -> Floats:
        """(3, 3) takes the camera's forward, left and up to the frame that `base_quat` is in."""
        tilt = np.array([math.cos(self.pitch / 2), 0.0, math.sin(self.pitch / 2), 0.0])
        return frames.matrix(frames.multiply(base_quat, tilt))

    def slopes(self) -> tuple[Floats, Floats]:
        """How far left each pixel column looks, and how far up each row, per metre of depth."""
        return (self.cx - np.arange(self.width)) / self.fx, (self.cy - np.arange(self.height)) / self.fy


def scan_from_depth(depth: Floats, camera: Camera, xy: Floats, quat: Floats, max_range: float) -> Scan:
    """One robot's scan. `xy` and `quat` are the trunk's pose in odom when the picture was taken.

    `depth` is (height, width) metres along the optical axis: -inf too close, +inf too far, NaN or 0 no reading.
    """
    yaw = frames.yaw_of(quat)
    level = frames.multiply(frames.from_yaw(-yaw), quat)
    mount = frames.to_world(level, np.array(camera.position))
    stride = max(camera.width // _WORKING_WIDTH, 1)
    left, up = (np.ascontiguousarray(slope[::stride]) for slope in camera.slopes())
    pixels = np.array(depth[::stride, ::stride], np.float32, order="C")
    ranges = _scan(pixels, left, up, camera.orientation(level), _TRUNK_HEIGHT + mount[2], camera.fov, max_range)
    return Scan(np.array([[*(xy + frames.turn(mount[:2], yaw)), yaw]]), np.array([camera.fov]), ranges[None])


@numba.njit(cache=True)
def _scan(depth: Floats, left: Floats, up: Floats, axes: Floats, height: float, fov: float, max_range: float) -> Floats:
    """Each pixel column is walked upwards, tracking the floor. What rises faster than a floor can is an obstacle."""
    nearest, furthest = np.full(SCAN_COLUMNS, np.inf), np.zeros(SCAN_COLUMNS)
    for u in range(len(left)):
        floor_range, floor_z = 0.0, -height
        for v in range(len(up) - 1, -1, -1):
            reading = depth[v, u]
            too_close = reading == -math.inf
            if not (too_close or 0 < reading < math.inf):
                continue
            x = axes[0, 0] + axes[0, 1] * left[u] + axes[0, 2] * up[v]
            y = axes[1, 0] + axes[1, 1] * left[u] + axes[1, 2] * up[v]
            column = math.floor((bearing_of(x, y) / fov + 0.5) * SCAN_COLUMNS)
            if too_close:
                distance, blocks = _TOO_CLOSE, True
            else:
                distance = reading * math.sqrt(x * x + y * y)
                z = reading * (axes[2, 0] + axes[2, 1] * left[u] + axes[2, 2] * up[v])
                rise = z - floor_z - _STEEPEST_FLOOR * max(distance - floor_range, 0.0)
                if rise <= 0:
                    floor_range, floor_z = distance, z
                blocks = _STEP < rise < _HEADROOM and distance <= max_range
            if 0 <= column < SCAN_COLUMNS:
                furthest[column] = max(furthest[column], distance)
                if blocks:
                    nearest[column] = min(nearest[column], distance)
    return np.where(np.isinf(nearest) & (furthest < _CLEAR_FROM), np.nan, nearest)
