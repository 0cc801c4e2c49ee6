"""From a depth image to points, sorted into cells of bearing and range around the camera."""

import math
from functools import lru_cache
from typing import NamedTuple

import numba
import numpy as np

from bas_core.arrays import Floats, Ints, f32, i32, u32
from bas_core.bearing import bearing_of
from bas_core.camera import Camera
from bas_core.signals import SCAN_COLUMNS, SURVEY_SHAPE

RINGS, REACH = SURVEY_SHAPE[2], 6.0  # of range, out to so many metres; one more holds all that is further
RING_EDGES = np.expm1(np.linspace(0, 1.8, RINGS + 1)) * REACH / math.expm1(1.8)  # 5 cm apart near, 32 cm far
SOUND, STRAY, TOO_CLOSE, TOO_FAR = range(4)  # what a point is
SLOPE_BINS, LOWEST_SLOPE, SLOPE_STEP = 160, -1.5, 0.0125

_RING_OF = (np.searchsorted(RING_EDGES, (np.arange(round(100 * REACH) + 1) + 0.5) / 100) - 1).astype(np.int32)
_CELLS = SCAN_COLUMNS * (RINGS + 1)
_SAMPLES = 16_000  # pixels that are read at most
_SAME_SURFACE = 0.06  # share of the depth within which a pixel's neighbour agrees with it
_CLOSE_M, _FAR_M = 0.1, 1000.0  # where readings of -inf and +inf are put
_OWN_DEPTH, _CLOSE_TEST_M = 1.2, 0.25  # beyond the first nothing is the robot; -inf is tested at the second


class PointCloud(NamedTuple):
    starts: Ints  # where the points of each cell begin; a column has RINGS + 1 cells
    distance: Floats  # m from the camera along the level
    z: Floats  # m above the camera
    kind: Ints
    pixels: Ints  # (SCAN_COLUMNS, 3, SLOPE_BINS) those with no reading, a reading, and +inf, by their rays' slope
    solid_angle: float  # that a point stands for


def point_cloud(depth: np.ndarray, camera: Camera, tilt: Floats) -> PointCloud:
    """`depth` is as for `RayPredictor.scan`, and `tilt` (3, 3) takes the base frame to the view's level frame."""
    metric = depth.dtype.kind == "f"
    pixels = np.ascontiguousarray(depth, np.float32 if metric else np.uint16).reshape(-1)
    pixels.flags.writeable = False  # or numba would compile anew for a picture that is
    index, left, up = _lattice(camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy)
    readings, kind = _read(pixels, 1.0 if metric else 0.001, math.inf if metric else 65535.0, index, camera.width)
    axes, position = camera.mount.axes, camera.mount.position
    _hide_the_robot(readings, kind, left, up, axes, float(position[0]), float(position[1]), float(position[2]))
    points = _aim(readings, left, up, (tilt @ axes).astype(np.float32), f32(camera.fov))
    solid_angle = pixels.size / len(index) / (camera.fx * camera.fy)
    return PointCloud(*_sort(kind, *points), solid_angle)


@lru_cache(maxsize=256)
def _lattice(width: int, height: int, fx: float, fy: float, cx: float, cy: float) -> tuple[Ints, Floats, Floats]:
    """The pixels to read, and their slopes. Every row and every column has its share, so no thin line is skipped."""
    stride = math.ceil(width * height / _SAMPLES)
    shift = next(step for step in range(math.isqrt(stride), stride + 1) if math.gcd(step, stride) == 1)
    rows = np.arange(height)[:, None]
    columns = np.arange(0, width, stride) + rows * shift % stride
    v, u = np.broadcast_to(rows, columns.shape)[columns < width], columns[columns < width]
    return (v * width + u).astype(np.uint32), ((cx - u) / fx).astype(np.float32), ((cy - v) / fy).astype(np.float32)


@numba.njit(cache=True)
def _read(pixels: np.ndarray, unit: float, saturated: float, index: Ints, width: int) -> tuple[Floats, Ints]:
    """Metres, or 0 for no reading. A stray has no like neighbour beside it, and is no thin upright thing either."""
    readings, kind, last = np.zeros(len(index), np.float32), np.zeros(len(index), np.uint8), len(pixels) - 1
    for i in range(len(index)):
        at = i32(index[i])
        own = f32(pixels[u32(at)])
        if not 0 < own < saturated:
            if math.isinf(own):
                readings[i], kind[i] = (_FAR_M, TOO_FAR) if own > 0 else (_CLOSE_M, TOO_CLOSE)
            continue
        readings[i], tolerance = own * unit, own * f32(_SAME_SURFACE)
        before, after = f32(pixels[u32(max(at - 1, 0))]), f32(pixels[u32(min(at + 1, last))])
        if (abs(before - own) < tolerance) | (abs(after - own) < tolerance):
            continue
        above, below = f32(pixels[max(at - width, 0)]), f32(pixels[min(at + width, last)])
        upright = abs(above - own) < tolerance or abs(below - own) < tolerance
        if not upright or 0 < before < own or 0 < after < own:
            kind[i] = STRAY
    return readings, kind


@numba.njit(cache=True)
def _hide_the_robot(
    readings: Floats, kind: Ints, left: Floats, up: Floats, axes: Floats, x0: float, y0: float, z0: float
) -> None:
    """What lies within the swing of the legs, or on the trunk, becomes no reading."""
    for i in range(len(readings)):
        if 0 < readings[i] < _OWN_DEPTH:
            depth = _CLOSE_TEST_M if kind[i] == TOO_CLOSE else readings[i]
            x = x0 + depth * (axes[0, 0] + axes[0, 1] * left[i] + axes[0, 2] * up[i])
            if x < 0.57:
                y = abs(y0 + depth * (axes[1, 0] + axes[1, 1] * left[i] + axes[1, 2] * up[i]))
                z = z0 + depth * (axes[2, 0] + axes[2, 1] * left[i] + axes[2, 2] * up[i])
                if (y < 0.3 and z < -0.06) or (x < 0.3 and y < 0.2 and z < 0.08):
                    readings[i] = 0.0


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _aim(readings: Floats, left: Floats, up: Floats, axes: Floats, fov: float) -> tuple[Ints, Ints, Floats, Floats]:
    """Each pixel's column (SCAN_COLUMNS if none), slope's bin, distance and z. It is apart, to be vectorised."""
    columns, bins = np.empty(len(left), np.uint32), np.empty(len(left), np.uint32)
    distance, z = np.empty_like(left), np.empty_like(left)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes[0], axes[1], axes[2]
    for i in range(len(left)):
        x, y, rise = xx + xy * left[i] + xz * up[i], yx + yy * left[i] + yz * up[i], zx + zy * left[i] + zz * up[i]
        stretch, across = math.sqrt(x * x + y * y) + f32(1e-6), bearing_of(x, y) / fov + 0.5
        columns[i] = i32(SCAN_COLUMNS * (across if 0 <= across < 1 else 1.0))
        bins[i], distance[i], z[i] = slope_bin(rise / stretch), readings[i] * stretch, readings[i] * rise
    return columns, bins, distance, z


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _sort(
    kind: Ints, columns: Ints, bins: Ints, distance: Floats, z: Floats
) -> tuple[Ints, Floats, Floats, Ints, Ints]:
    """A counting sort. The sky and what has no reading are left out."""
    pixels, starts = np.zeros((SCAN_COLUMNS + 1, 3, SLOPE_BINS), np.int32), np.zeros(_CELLS + 2, np.uint32)
    cells, kept, count = np.empty(len(kind), np.uint32), np.empty(len(kind), np.uint32), u32(0)
    for i in range(len(kind)):
        found, too_far = distance[i] > 0, kind[i] == TOO_FAR
        pixels[columns[i], u32(found + too_far), bins[i]] += 1
        if found and columns[i] < SCAN_COLUMNS and not (too_far and z[i] >= 0):
            cells[count], kept[count] = columns[i] * (RINGS + 1) + ring_of(distance[i]) + 1, i
            starts[u32(cells[count] + 1)] += 1
            count = u32(count + 1)
    for cell in range(2, _CELLS + 2):
        starts[cell] += starts[cell - 1]
    by_cell = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.uint8)
    for n in range(count):
        slot, at = starts[cells[n]], kept[n]
        starts[cells[n]] = slot + 1
        by_cell[0][slot], by_cell[1][slot], by_cell[2][slot] = distance[at], z[at], kind[at]
    return starts, *by_cell, pixels


@numba.njit(cache=True, inline="always")
def ring_of(distance: float) -> int:
    return _RING_OF[u32(i32(min(distance, f32(REACH)) * f32(100)))]


@numba.njit(cache=True, inline="always")
def slope_bin(slope: float) -> int:
    return i32(min(max((slope - LOWEST_SLOPE) * (1 / SLOPE_STEP), 0.0), SLOPE_BINS - 1))
