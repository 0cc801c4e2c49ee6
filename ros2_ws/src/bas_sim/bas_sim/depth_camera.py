"""Depth images by ray casting, with no OpenGL."""

import math

import numba
import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.depth import Camera
from bas_sim.obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT, RADIUS, YAW, crossing, in_own_frame

IMAGE_SIZE = (160, 90)
_NEAR, _FAR = 0.1, 10.0  # m of depth that the camera can measure
_NOISE = 0.004  # its standard deviation in m, per m² of depth
_HOLES = 0.02  # share of the pixels


def render(camera: Camera, obstacles: Floats, position: Floats, quat: Floats) -> Floats:
    """(height, width) exact depth as in `bas_core.depth`, for a trunk at this pose among (slots, 7) obstacles."""
    origin = position + frames.to_world(quat, np.array(camera.position))
    return _cast(obstacles, origin, camera.orientation(quat), *camera.slopes())


def spoil(depth: Floats, rng: np.random.Generator) -> Floats:
    """Add a stereo camera's noise, which grows with distance, and holes."""
    noisy = depth * (1 + _NOISE * np.clip(depth, 0, _FAR) * rng.standard_normal(depth.shape, np.float32))
    noisy.flat[rng.integers(depth.size, size=int(_HOLES * depth.size))] = np.nan
    return noisy


@numba.njit(cache=True, error_model="numpy")
def _cast(obstacles: Floats, origin: Floats, axes: Floats, left: Floats, up: Floats) -> Floats:
    # Each pixel's ray advances one metre along the optical axis per unit of t, so t is its depth.
    rays = np.empty((3, len(up), len(left)))
    for axis in range(3):
        for v in range(len(up)):
            rays[axis, v] = axes[axis, 0] + axes[axis, 1] * left + axes[axis, 2] * up[v]
    dx, dy, dz = rays[0].ravel(), rays[1].ravel(), rays[2].ravel()
    depth = np.where(dz < 0, -origin[2] / dz, np.inf)
    for shape in obstacles:
        x, y = in_own_frame(shape, origin[0], origin[1])
        reach = math.hypot(shape[HALF_LENGTH], shape[HALF_WIDTH]) + shape[RADIUS]
        if shape[HEIGHT] == 0 or math.hypot(x, y) - reach > 2 * _FAR:
            continue
        cos, sin = math.cos(shape[YAW]), math.sin(shape[YAW])
        for p in range(len(depth)):
            enter, leave = crossing(shape, x, y, cos * dx[p] + sin * dy[p], cos * dy[p] - sin * dx[p])
            if enter > leave or leave < 0:
                continue
            bottom, top = -origin[2] / dz[p], (shape[HEIGHT] - origin[2]) / dz[p]
            enter, leave = max(enter, min(bottom, top), 0.0), min(leave, max(bottom, top))
            if enter <= leave:
                depth[p] = min(depth[p], enter)
    depth[depth > _FAR] = np.inf
    depth[depth < _NEAR] = -np.inf
    return depth.astype(np.float32).reshape(len(up), len(left))
