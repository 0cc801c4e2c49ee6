"""Upright obstacles, and their geometry as seen from above.

An array of obstacles is (..., slots, 7). Each is a rectangle grown by a radius: a cylinder has no
rectangle, and a box no radius. A slot of height 0 is empty.
"""

import cmath
import math

import numba
import numpy as np

from bas_core.arrays import Floats
from bas_core.signals import SCAN_COLUMNS

X, Y, YAW, HALF_LENGTH, HALF_WIDTH, RADIUS, HEIGHT = range(7)
COLUMNS = 7
_COLUMN_EDGES = np.linspace(-0.5, 0.5, SCAN_COLUMNS + 1)


def cylinder(at: tuple[float, float], radius: float, height: float = 1.0) -> Floats:
    return np.array([*at, 0.0, 0.0, 0.0, radius, height])


def box(at: tuple[float, float], size: tuple[float, float], yaw: float = 0.0, height: float = 1.0) -> Floats:
    return np.array([*at, yaw, size[0] / 2, size[1] / 2, 0.0, height])


def wall(start: tuple[float, float], end: tuple[float, float]) -> Floats:
    """10 cm thick, and as much longer, so that two close a corner."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    return box((start[0] + dx / 2, start[1] + dy / 2), (math.hypot(dx, dy) + 0.1, 0.1), math.atan2(dy, dx))


@numba.njit(cache=True, fastmath=True)
def clearance(obstacles: Floats, points: Floats) -> Floats:
    """(N, P) the distance from each of (N, P, 2 or more) points to the nearest obstacle; negative inside."""
    nearest = np.full(points.shape[:2], 1e3)
    for i in range(len(points)):
        for shape in obstacles[i]:
            if shape[HEIGHT] == 0:
                continue
            cos, sin = math.cos(shape[YAW]), math.sin(shape[YAW])
            for p in range(points.shape[1]):
                dx, dy = points[i, p, 0] - shape[X], points[i, p, 1] - shape[Y]
                along = abs(cos * dx + sin * dy) - shape[HALF_LENGTH]
                across = abs(cos * dy - sin * dx) - shape[HALF_WIDTH]
                outside = math.sqrt(max(along, 0.0) ** 2 + max(across, 0.0) ** 2)
                nearest[i, p] = min(nearest[i, p], outside + min(max(along, across), 0.0) - shape[RADIUS])
    return nearest


clearance_once = clearance.py_func  # for one small question, which takes less time than loading compiled code


@numba.njit(cache=True, inline="always", error_model="numpy")
def crossing(shape: Floats, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """Where the line (x, y) + t (dx, dy), in the shape's frame, enters and leaves it. A miss has enter > leave."""
    if shape[RADIUS] > 0:
        a, b = dx * dx + dy * dy, x * dx + y * dy
        square = b * b - a * (x * x + y * y - shape[RADIUS] ** 2)
        if square < 0:
            return math.inf, -math.inf
        root = math.sqrt(square)
        return (-b - root) / a, (-b + root) / a
    x0, x1 = (-shape[HALF_LENGTH] - x) / dx, (shape[HALF_LENGTH] - x) / dx
    y0, y1 = (-shape[HALF_WIDTH] - y) / dy, (shape[HALF_WIDTH] - y) / dy
    return max(min(x0, x1), min(y0, y1)), min(max(x0, x1), max(y0, y1))


def nearest_in_sectors(obstacles: Floats, poses: Floats, edges: Floats, max_range: float) -> Floats:
    """(N, S) the exact range to the nearest obstacle between each two of (S + 1,) rising angles; inf if none."""
    return _in_sectors(obstacles, poses, edges, np.ones(len(poses)), max_range)


def exact_scan(obstacles: Floats, poses: Floats, fov: Floats, max_range: float) -> Floats:
    """(N, SCAN_COLUMNS) what a perfect camera at each pose reads, as in `bas_core.signals.Scan`."""
    return _in_sectors(obstacles, poses, _COLUMN_EDGES, fov, max_range)


@numba.njit(cache=True, error_model="numpy")
def _in_sectors(obstacles: Floats, poses: Floats, edges: Floats, stretch: Floats, max_range: float) -> Floats:
    """A convex shape is nearest either at its nearest point of all, or on one of the sector's edges."""
    sectors = len(edges) - 1
    ranges, ways, gaps = np.full((len(poses), sectors), np.inf), np.empty(sectors + 1, np.complex128), np.diff(edges)
    for i in range(len(poses)):
        ways[0], step = cmath.rect(1.0, poses[i, 2] + stretch[i] * edges[0]), 1 + 0j
        for edge in range(sectors):  # a sine for each edge would be most of the work
            if edge == 0 or abs(gaps[edge] - gaps[edge - 1]) > 1e-12:
                step = cmath.rect(1.0, stretch[i] * gaps[edge])
            ways[edge + 1] = ways[edge] * step
        for shape in obstacles[i]:
            if shape[HEIGHT] == 0:
                continue
            unturn = cmath.rect(1.0, -shape[YAW])
            at = complex(poses[i, 0] - shape[X], poses[i, 1] - shape[Y]) * unturn
            x, y = at.real, at.imag
            dx = min(max(x, -shape[HALF_LENGTH]), shape[HALF_LENGTH]) - x
            dy = min(max(y, -shape[HALF_WIDTH]), shape[HALF_WIDTH]) - y
            distance = math.sqrt(dx * dx + dy * dy) - shape[RADIUS]
            if distance > max_range:
                continue
            bearing = math.atan2(dy, dx) - poses[i, 2] + shape[YAW]
            bearing -= 2 * math.pi * math.floor(bearing / (2 * math.pi) + 0.5)
            middle = -1
            for edge in range(sectors + 1):
                middle += edges[edge] * stretch[i] <= bearing
            if 0 <= middle < sectors:
                ranges[i, middle] = min(ranges[i, middle], max(distance, 0.0))
            # Walk over the edges on either side of that point, all the way round, until one misses.
            for side in (-1, 1):
                edge = middle - min(side, 0)
                for _ in range(sectors + 1):
                    edge = sectors if edge + side < 0 else 0 if edge + side > sectors else edge + side
                    way = ways[edge] * unturn
                    enter, leave = crossing(shape, x, y, way.real, way.imag)
                    if enter > leave or leave < 0 or enter > max_range:
                        break
                    for sector in (max(edge - 1, 0), min(edge, sectors - 1)):
                        ranges[i, sector] = min(ranges[i, sector], max(enter, 0.0))
    return ranges
