"""The obstacle courses of training. The robot is at the origin, and the goal roughly along +x."""

from itertools import pairwise

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats, Ints
from bas_sim import obstacles
from bas_sim.paper_course import draw_course, vary_shapes

SLOTS = 12
_START_CLEARANCE = 0.5  # m from the middle of the trunk, which may face any way
_GOAL_CLEARANCE = 0.35
_KEPT, _USES = 4096, 4  # layouts; and how often one is used on average, since making it costs as much as 5 steps
_HARD = 1024  # layouts that are kept for a retry


class Courses:
    def __init__(self, rng: np.random.Generator, robots: int, retry_share: float) -> None:
        self._rng, self._retry_share, self._asked, self._made, self._crashes = rng, retry_share, 0, 0, 0
        # The hard layouts come after the others.
        self._slots, self._goals = np.zeros((_KEPT + _HARD, SLOTS, obstacles.COLUMNS)), np.zeros((_KEPT + _HARD, 2))
        self._in_use = np.zeros(robots, int)

    def draw(self, ids: Ints, density: float) -> tuple[Floats, Floats, Floats]:
        """(N, SLOTS, 7) obstacles, each kept with chance `density`; (N, 2) goals; and the robots' headings."""
        rng, count = self._rng, len(ids)
        self._asked += count
        while self._made < max(self._asked / _USES, count):
            self._slots[self._made % _KEPT], self._goals[self._made % _KEPT] = _layout(rng)
            self._made += 1
        chosen = rng.integers(min(self._made, _KEPT), size=count)
        if hard := min(self._crashes, _HARD):
            retried = rng.random(count) < self._retry_share * min(4 * hard / _HARD, 1.0)
            chosen[retried] = _KEPT + rng.integers(hard, size=retried.sum())
        self._in_use[ids] = chosen
        slots = self._slots[chosen] * (rng.random((count, SLOTS, 1)) <= density)
        return slots, self._goals[chosen], rng.uniform(-1, 1, count) * np.where(rng.random(count) < 0.35, np.pi, 0.3)

    def note_crashes(self, ids: Ints) -> None:
        """A failed retry does not count, or layouts that cannot be run would crowd out the rest."""
        for layout in self._in_use[ids]:
            if layout < _KEPT:
                place, self._crashes = _KEPT + self._crashes % _HARD, self._crashes + 1
                self._slots[place], self._goals[place] = self._slots[layout], self._goals[layout]


def _layout(rng: np.random.Generator) -> tuple[Floats, Floats]:
    make = (_field, _scatter, _corridor, _room)[np.searchsorted((0.47, 0.67, 0.87), rng.random())]
    shapes, goal = make(rng)
    slots = np.zeros((SLOTS, obstacles.COLUMNS))
    slots[: len(shapes)] = shapes
    room = obstacles.clearance(slots[:, None], np.tile([(0.0, 0.0), goal], (SLOTS, 1, 1)))
    slots[(room < (_START_CLEARANCE, _GOAL_CLEARANCE)).any(axis=1)] = 0.0
    return slots, goal


def _field(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The paper's, often with other shapes, and often with more that crowd the way through."""
    shapes, goal = draw_course(rng)
    if rng.random() < 0.5:
        shapes = vary_shapes(rng, shapes)
    if rng.random() < 0.4:
        shapes = np.concatenate([shapes, _strewn(rng, 2, (1.5, -1.5), (6.5, 1.5))])
    return shapes, goal


def _scatter(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """All around the start too, where the camera has not looked; and at times a wall across the way."""
    distance = rng.uniform(0.5, 8.0)
    around = _strewn(rng, 3, (-1.5, -1.5), (1.0, 1.5))
    ahead = _strewn(rng, min(round(distance * 1.2), 8), (0.5, -1.8), (distance + 0.7, 1.8))
    if distance > 3 and rng.random() < 0.35:
        at = (rng.uniform(1.5, distance - 1), rng.uniform(-1.5, 1.5))
        wall = obstacles.box(at, (rng.uniform(1.0, 3.0), 0.1), np.pi / 2 + rng.uniform(-0.8, 0.8))
        ahead = np.vstack([ahead[::2], wall])
    return np.concatenate([around, ahead]), np.array([distance, 0.0])


def _corridor(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Between long walls: past boxes, through a doorway ahead or in the side, or round a corner."""
    half, length, side = rng.uniform(0.65, 1.5), rng.uniform(3.5, 7.0), rng.choice((-1.0, 1.0))

    def wall(x0: float, y0: float, x1: float, y1: float) -> Floats:
        return obstacles.wall((x0, side * y0), (x1, side * y1))

    if (kind := rng.random()) < 0.35:
        x, door = rng.uniform(1.0, length - 1), rng.uniform(0.42, 0.65)
        shapes = [
            wall(-1, -half, length + 1, -half),
            wall(-1, half, x - door, half),
            wall(x + door, half, length + 1, half),
        ]
        beyond = rng.uniform(1.0, 2.5)
        return np.array(shapes), np.array([x + beyond * rng.uniform(-0.3, 0.8), side * (half + beyond)])
    if kind < 0.6:
        corner, beyond = length - 1.5, half + rng.uniform(1.0, 2.5)
        shapes = [
            wall(-1, -half, corner + half, -half),
            wall(corner + half, -half, corner + half, beyond + 1),
        ]
        shapes += [wall(-1, half, corner - half, half), wall(corner - half, half, corner - half, beyond + 1)]
        goal = np.array([corner, side * beyond])
    else:
        shapes = [wall(-1, -half, length + 1, -half), wall(-1, half, length + 1, half)]
        goal = np.array([length, 0.0])
        if rng.random() < 0.5:
            x, door = rng.uniform(1.5, length - 1), rng.uniform(0.38, 0.65)
            middle = rng.uniform(door - half, half - door)
            return np.array([*shapes, wall(x, -half, x, middle - door), wall(x, middle + door, x, half)]), goal
    for x in np.arange(1.5, goal[0] - 0.8, 1.6):
        shapes.append(obstacles.box((x, rng.choice((-1, 1)) * max(half - rng.uniform(0.3, 0.45), 0.45)), (0.5, 0.5)))
    return np.array(shapes), goal


def _room(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Four walls around the robot or around its goal, with a doorway in the one between the two. It may be shut."""
    x, depth, (right, left) = rng.uniform(1.0, 3.5), rng.uniform(1.6, 3.0), rng.uniform(0.8, 2.2, 2)
    goal = np.array([x + rng.uniform(0.7, depth - 0.6), 0.0])
    back = x + depth if rng.random() < 0.5 else -rng.uniform(0.7, 2.0)
    door = rng.uniform(0.38, 0.6) * (rng.random() < 0.7)
    middle = np.clip(rng.normal(0, 0.7), door - right, left - door)
    ends = [(x, middle - door), (x, -right), (back, -right), (back, left), (x, left), (x, middle + door)]
    shapes = np.array([obstacles.wall(*pair) for pair in pairwise(ends)])
    turn = rng.uniform(-0.7, 0.7)
    shapes[:, :2] = frames.turn(shapes[:, :2], np.array(turn))
    shapes[:, obstacles.YAW] += turn
    return shapes, frames.turn(goal, np.array(turn))


def _strewn(rng: np.random.Generator, count: int, low: tuple[float, float], high: tuple[float, float]) -> Floats:
    centres = rng.uniform(low, high, (count, 2))
    return vary_shapes(rng, np.array([obstacles.cylinder(at, rng.uniform(0.2, 0.5)) for at in centres]))
