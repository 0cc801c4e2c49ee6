"""The obstacle field of the paper's Table 1."""

import numpy as np

from bas_core.arrays import Floats
from bas_sim import obstacles

CYLINDERS = 8
RADIUS = 0.4
_PATH_X = np.array([1.5, 3.315, 5.185, 7.0])
_PATH_CLEARANCE = 0.75
_GOAL_CLEARANCE = 0.755


def draw_course(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """(8, 7) cylinders that leave a winding way through, and (2,) a goal, for a robot at the origin."""
    x, y = rng.uniform((1.5, -2.0), (7.0, 2.0), (CYLINDERS, 2)).T
    cubic = np.linalg.solve(np.vander(_PATH_X), [0.0, *rng.uniform(-1.25, 1.25, 2), 0.0])
    path = np.polyval(cubic, x)
    y = path + np.copysign(np.maximum(np.abs(y - path), _PATH_CLEARANCE), y - path)
    while True:
        goal = rng.uniform((6.0, -1.5), (7.5, 1.5))
        if np.hypot(x - goal[0], y - goal[1]).min() >= _GOAL_CLEARANCE:
            return np.array([obstacles.cylinder(at, RADIUS) for at in zip(x, y, strict=True)]), goal


def vary_shapes(rng: np.random.Generator, cylinders: Floats) -> Floats:
    """Each cylinder as itself, or as a box, a pole or a short wall that fits inside it."""
    shapes = []
    for x, y, radius in cylinders[:, [obstacles.X, obstacles.Y, obstacles.RADIUS]]:
        height, yaw, kind = rng.uniform(0.25, 1.5), rng.uniform(0, np.pi), rng.integers(4)
        if kind < 2:
            shapes.append(obstacles.cylinder((x, y), rng.uniform(0.03, 0.08) if kind else radius, height))
        else:
            half_width = radius * rng.uniform(0.45, 0.7) if kind == 2 else 0.05
            shapes.append(obstacles.box((x, y), (2 * np.sqrt(radius**2 - half_width**2), 2 * half_width), yaw, height))
    return np.array(shapes)
