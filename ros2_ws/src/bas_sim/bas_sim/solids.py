"""Boxes, cylinders and ellipsoids at any angle, and exact pictures of them by ray casting, with no OpenGL.

An array of solids is (count, COLUMNS). A cylinder's axis is its own z.
"""

import math

import numba
import numpy as np

from bas_core import frames
from bas_core.arrays import Floats, Ints, f32, i32
from bas_core.camera import Camera
from bas_sim import obstacles

BOX, CYLINDER, ELLIPSOID = range(3)
SHAPE, CENTRE, HALF, QUAT, COLUMNS = 0, slice(1, 4), slice(4, 7), slice(7, 11), 11
NOTHING = 1e6  # the depth of a pixel that shows no solid


def solid(shape: int, centre: tuple[float, ...], size: tuple[float, ...], quat: Floats | None = None) -> Floats:
    return np.array([shape, *centre, *np.divide(size, 2), *((1, 0, 0, 0) if quat is None else quat)], float)


FLOOR = solid(BOX, (0, 0, -1), (4000, 4000, 2))


def on_the_floor(upright: Floats) -> Floats:
    """The floor, and then (slots, 7) obstacles."""
    rows = [FLOOR]
    for x, y, yaw, half_length, half_width, radius, height in upright[upright[:, obstacles.HEIGHT] > 0]:
        size = (2 * (half_length + radius), 2 * (half_width + radius), height)
        rows.append(solid(CYLINDER if radius else BOX, (x, y, height / 2), size, frames.from_yaw(np.array(yaw))))
    return np.array(rows)


class Stage:
    def __init__(self, solids: Floats) -> None:
        turns, half = frames.matrix(solids[:, QUAT]), solids[:, HALF]
        self._shapes, self._centres = solids[:, SHAPE].astype(int), solids[:, CENTRE].copy()
        self._from_unit, self._to_unit = turns * half[:, None], turns.transpose(0, 2, 1) / half[..., None]

    def render(self, camera: Camera, position: Floats, quat: Floats) -> tuple[Floats, Ints]:
        """(height, width) depth along the optical axis, and which solid it is of, for a trunk at this pose."""
        body = frames.matrix(quat)
        offsets = self._centres - (position + body @ camera.mount.position)
        return _cast(self._shapes, offsets, self._from_unit, self._to_unit, body @ camera.mount.axes, *camera.slopes)


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _cast(
    shapes: Ints, offsets: Floats, from_unit: Floats, to_unit: Floats, axes: Floats, left: Floats, up: Floats
) -> tuple[Floats, Ints]:
    depth, which = np.full((len(up), len(left)), NOTHING, np.float32), np.full((len(up), len(left)), -1, np.int32)
    eye, turn = np.empty(3, np.float32), np.empty((3, 3), np.float32)
    for index in range(len(shapes)):
        u0, u1, v0, v1 = _bounds(offsets[index], from_unit[index], axes, left, up)
        # In the solid's own frame it has unit size, and a ray advances one metre of depth per unit of its parameter.
        for i in range(3):
            row = to_unit[index, i]
            eye[i] = -(row[0] * offsets[index, 0] + row[1] * offsets[index, 1] + row[2] * offsets[index, 2])
            for j in range(3):
                turn[i, j] = row[0] * axes[0, j] + row[1] * axes[1, j] + row[2] * axes[2, j]
        for v in range(v0, v1):
            _cast_row(shapes[index], index, eye, turn, left[u0:u1], up[v], depth[v, u0:u1], which[v, u0:u1])
    return depth, which


@numba.njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _cast_row(
    shape: int, index: int, eye: Floats, turn: Floats, left: Floats, up: float, depth: Floats, which: Ints
) -> None:
    """With no branch that depends on the pixel, so that it is vectorised."""
    x, y, z, zero, tiny = eye[0], eye[1], eye[2], f32(0), f32(1e-12)
    x0, y0, z0 = turn[0, 0] + turn[0, 2] * up, turn[1, 0] + turn[1, 2] * up, turn[2, 0] + turn[2, 2] * up
    x1, y1, z1, ball = turn[0, 1], turn[1, 1], turn[2, 1], f32(shape == ELLIPSOID)
    for u in range(len(left)):
        dx, dy, dz = x0 + x1 * left[u], y0 + y1 * left[u], z0 + z1 * left[u]
        enter, leave = _slab(z, dz)
        if shape == BOX:
            (enter_x, leave_x), (enter_y, leave_y) = _slab(x, dx), _slab(y, dy)
            enter, leave = max(enter, max(enter_x, enter_y)), min(leave, min(leave_x, leave_y))
        else:
            a, b = dx * dx + dy * dy + ball * dz * dz + tiny, x * dx + y * dy + ball * z * dz
            cross_x, cross_y, cross_z = y * dz - z * dy, z * dx - x * dz, x * dy - y * dx
            square = a - cross_z * cross_z - ball * (cross_x * cross_x + cross_y * cross_y)
            root = math.copysign(math.sqrt(abs(square)), square)  # negative, so that it leaves first, for a miss
            enter, leave = max(enter, (-b - root) / a), min(leave, (root - b) / a)
        enter = max(enter, zero)
        nearer = (enter <= leave) & (enter < depth[u])
        depth[u], which[u] = enter if nearer else depth[u], i32(index) if nearer else which[u]


@numba.njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _slab(start: float, direction: float) -> tuple[float, float]:
    inverse = f32(1) / math.copysign(max(abs(direction), f32(1e-12)), direction)
    return -start * inverse - abs(inverse), -start * inverse + abs(inverse)


@numba.njit(cache=True, error_model="numpy")
def _bounds(offset: Floats, from_unit: Floats, axes: Floats, left: Floats, up: Floats) -> tuple[int, int, int, int]:
    """The pixel columns and rows between which a solid's box lies."""
    low, high, ahead = np.full(2, np.inf), np.full(2, -np.inf), False
    corners = np.zeros((8, 3))
    for corner in range(8):
        for i in range(3):
            reach = offset[i]
            for j in range(3):
                reach += from_unit[i, j] * ((corner >> j & 1) * 2 - 1)
            for j in range(3):
                corners[corner, j] += axes[i, j] * reach
    for corner in range(8):
        for edge in (1, 2, 4):
            a, b = corners[corner], corners[corner ^ edge]
            if b[0] > 1e-3:  # a corner behind the camera is moved along its edge to just before it
                share, ahead = max(1e-3 - a[0], 0.0) / max(b[0] - a[0], 1e-12), True
                for i in range(2):
                    slope = (a[i + 1] + share * (b[i + 1] - a[i + 1])) / max(a[0], 1e-3)
                    low[i], high[i] = min(low[i], slope), max(high[i], slope)
            elif a[0] > 1e-3:
                ahead = True
                for i in range(2):
                    low[i], high[i] = min(low[i], a[i + 1] / a[0]), max(high[i], a[i + 1] / a[0])
    if not ahead:
        return 0, 0, 0, 0
    return (left > high[0]).sum(), (left >= low[0]).sum(), (up > high[1]).sum(), (up >= low[1]).sum()
