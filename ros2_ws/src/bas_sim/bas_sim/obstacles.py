"""Upright obstacles, and their geometry as seen from above.

An array of obstacles is (..., slots, 7). Each is a rectangle grown by a radius: a cylinder has no
rectangle, and a box no radius. A slot of height 0 is empty.
"""

import math

import numba
import numpy as np

from bas_core.arrays import Floats
from bas_core.signals import SCAN_COLUMNS

X, Y, YAW, HALF_LENGTH, HALF_WIDTH, RADIUS, HEIGHT = range(7)
COLUMNS = 7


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


@numba.njit(cache=True, inline="always")
def in_own_frame(shape: Floats, x: float, y: float) -> tuple[float, float]:
    cos, sin = math.cos(shape[YAW]), math.sin(shape[YAW])
    return cos * (x - shape[X]) + sin * (y - shape[Y]), cos * (y - shape[Y]) - sin * (x - shape[X])


@numba.njit(cache=True, error_model="numpy")
def nearest_in_sectors(obstacles: Floats, poses: Floats, edges: Floats, max_range: float) -> Floats:
    """(N, S) the exact range to the nearest obstacle between each two of (N, S + 1) rising angles; inf if none.

    A convex shape is nearest either at its nearest point of all, or on one of the sector's edges.
    """
    sectors = edges.shape[1] - 1
    ranges = np.full((len(poses), sectors), np.inf)
    for i in range(len(poses)):
        for shape in obstacles[i]:
            if shape[HEIGHT] == 0:
                continue
            x, y = in_own_frame(shape, poses[i, 0], poses[i, 1])
            dx = min(max(x, -shape[HALF_LENGTH]), shape[HALF_LENGTH]) - x
            dy = min(max(y, -shape[HALF_WIDTH]), shape[HALF_WIDTH]) - y
            distance = math.sqrt(dx * dx + dy * dy) - shape[RADIUS]
            if distance > max_range:
                continue
            facing = poses[i, 2] - shape[YAW]
            bearing = (math.atan2(dy, dx) - facing + math.pi) % (2 * math.pi) - math.pi
            middle = np.searchsorted(edges[i], bearing, side="right") - 1
            if 0 <= middle < sectors:
                ranges[i, middle] = min(ranges[i, middle], max(distance, 0.0))
            # Walk over the edges on either side of that point, all the way round, until one misses.
            for way in (-1, 1):
                for k in range(sectors + 1):
                    edge = (middle + max(way, 0) + way * k) % (sectors + 1)
                    angle = edges[i, edge] + facing
                    enter, leave = crossing(shape, x, y, math.cos(angle), math.sin(angle))
                    if enter > leave or leave < 0 or enter > max_range:
                        break
                    for sector in range(max(edge - 1, 0), min(edge + 1, sectors)):
                        ranges[i, sector] = min(ranges[i, sector], max(enter, 0.0))
    return ranges


def exact_scan(obstacles: Floats, poses: Floats, fov: Floats, max_range: float) -> Floats:
    """(N, SCAN_COLUMNS) what a perfect camera at each pose reads, as in `bas_core.signals.Scan`."""
    return nearest_in_sectors(obstacles, poses, fov[:, None] * np.linspace(-0.5, 0.5, SCAN_COLUMNS + 1), max_range)
