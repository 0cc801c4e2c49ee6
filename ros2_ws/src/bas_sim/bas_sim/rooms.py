"""Rooms for the benchmark's `rooms` suite. The robot is at the origin."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from bas_core.arrays import Floats
from bas_sim import obstacles

SLOTS = 14
_DOOR = (0.8, 1.2)  # m between its posts
_AWAY = obstacles.cylinder((500.0, 0.0), 0.1)  # fills a slot
Rng = np.random.Generator
Room = tuple[list[Floats], tuple[float, float], float]  # obstacles, the goal and the robot's heading


def draw_room(rng: Rng, kind: int) -> tuple[Floats, Floats, float]:
    """(SLOTS, 7) obstacles, (2,) a goal and the robot's heading. Half are mirrored."""
    shapes, goal, yaw = ROOMS[kind % len(ROOMS)](rng)
    slots, side = np.array(shapes + [_AWAY] * (SLOTS - len(shapes))), rng.choice((-1.0, 1.0))
    slots[:, [obstacles.Y, obstacles.YAW]] *= side
    return slots, np.array(goal) * (1, side), yaw * side


def _walls(*corners: tuple[float, float]) -> list[Floats]:
    return [obstacles.wall(*pair) for pair in pairwise(corners)]


def _across(rng: Rng, x: float, right: float, left: float) -> list[Floats]:
    """A wall with a doorway anywhere in it."""
    half = rng.uniform(*_DOOR) / 2 + 0.05
    middle = rng.uniform(right + half + 0.1, left - half - 0.1)
    return _walls((x, right), (x, middle - half)) + _walls((x, middle + half), (x, left))


def _hall(back: float, front: float, right: float, left: float) -> list[Floats]:
    return _walls((back, right), (front, right), (front, left), (back, left), (back, right))


def next_room(rng: Rng) -> Room:
    x, right, left = rng.uniform((2.0, -3.0, 1.5), (4.0, -1.5, 3.0))
    goal = x + rng.uniform(1.2, 2.8), rng.uniform(right + 0.7, left - 0.7)
    return _hall(-1.5, x + 3.5, right, left) + _across(rng, x, right, left), goal, rng.uniform(-0.5, 0.5)


def two_doors(rng: Rng) -> Room:
    first, second, half = rng.uniform((1.8, 4.2, 1.3), (2.5, 5.0, 2.2))
    doors = _across(rng, first, -half, half) + _across(rng, second, -half, half)
    return _hall(-1.2, second + 2.5, -half, half) + doors, (second + 1.5, rng.uniform(-0.6, 0.6)), 0.0


def door_behind(rng: Rng) -> Room:
    shapes, goal, _ = next_room(rng)
    return shapes, goal, np.pi + rng.uniform(-0.6, 0.6)


def corridor_behind(rng: Rng) -> Room:
    half, length, back = rng.uniform((0.6, 3.0, 0.9), (1.1, 6.0, 3.0))
    return _hall(-back, length + 1, -half, half), (length, 0.0), np.pi + rng.uniform(-0.3, 0.3)


def bends(rng: Rng) -> Room:
    """A corridor that turns left, and then right again or back."""
    half, x, y = rng.uniform((0.65, 2.5, 2.4), (1.0, 4.5, 3.5))
    way = rng.choice((-1.0, 1.0))
    end = x + way * 3
    outer = _walls((-1, half), (-1, -half), (x + half, -half), (x + half, y - way * half), (end, y - way * half))
    inner = _walls(
        (-1, half), (x - half, half), (x - half, y + way * half), (end, y + way * half), (end, y - way * half)
    )
    return outer + inner, (x + way * 2, y), 0.0


def side_door(rng: Rng) -> Room:
    """From a corridor into an office beside it."""
    half, x, door = rng.uniform((0.7, 2.0, _DOOR[0] / 2 + 0.05), (1.1, 4.0, _DOOR[1] / 2 + 0.05))
    wall = _walls((-1, half), (x - door, half)) + _walls((x + door, half), (x + 2.5, half))
    return _hall(-1, x + 2.5, -half, half + 3) + wall, (x + rng.uniform(-1, 1.5), half + rng.uniform(1.2, 2.3)), 0.0


def dead_end(rng: Rng) -> Room:
    """A bay that opens toward the robot, with the goal behind it."""
    x, depth, half, y = rng.uniform((1.5, 1.0, 0.9, -0.5), (2.5, 2.0, 1.6, 0.5))
    bay = _walls((x, y - half), (x + depth, y - half), (x + depth, y + half), (x, y + half))
    return bay, (x + depth + rng.uniform(1.0, 2.0), 0.0), 0.0


ROOMS: tuple[Callable[[Rng], Room], ...] = (
    next_room,
    two_doors,
    door_behind,
    corridor_behind,
    bends,
    side_door,
    dead_end,
)
