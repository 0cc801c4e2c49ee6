"""Things to put before a camera. Each stands at the origin, with its near side toward -x."""

from collections.abc import Callable

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_sim.solids import BOX, CYLINDER, ELLIPSOID, solid

Rng = np.random.Generator
Prop = Callable[[Rng], list[Floats]]


def _upright(shape: int, length: float, width: float, height: float, x: float = 0.0, y: float = 0.0) -> Floats:
    return solid(shape, (x + length / 2, y, height / 2), (length, width, height))


def _tipped(forward: float, sideways: float) -> Floats:
    return frames.from_rotation_vector(np.array([sideways, forward, 0.0]))


def _table(length: float, width: float, underside: float, thickness: float, leg: float) -> list[Floats]:
    legs = [_upright(BOX, leg, leg, underside, x, y * (width - leg) / 2) for x in (0, length - leg) for y in (-1, 1)]
    return [solid(BOX, (length / 2, 0, underside + thickness / 2), (length, width, thickness)), *legs]


def box(rng: Rng) -> list[Floats]:
    return [_upright(BOX, rng.uniform(0.15, 0.9), rng.uniform(0.15, 0.9), rng.uniform(0.15, rng.choice((0.35, 1.5))))]


def barrel(rng: Rng) -> list[Floats]:
    return [_upright(CYLINDER, across := rng.uniform(0.15, 1.0), across, rng.uniform(0.2, 1.6))]


def pole(rng: Rng) -> list[Floats]:
    return [_upright(CYLINDER, across := rng.uniform(0.025, 0.1), across, rng.uniform(0.25, 1.8))]


def thin_pole(rng: Rng) -> list[Floats]:
    return [_upright(CYLINDER, 0.03, 0.03, rng.uniform(0.25, 1.8))]


def wall(rng: Rng) -> list[Floats]:
    return [_upright(BOX, 0.1, rng.uniform(0.8, 8.0), rng.uniform(0.25, 2.5))]


def low_table(rng: Rng) -> list[Floats]:
    return _table(*rng.uniform((0.4, 0.5, 0.2, 0.02, 0.03), (1.0, 1.6, 0.5, 0.05, 0.06)))


def high_table(rng: Rng) -> list[Floats]:
    """Only its legs are in the way."""
    return _table(*rng.uniform((0.6, 0.8, 0.7, 0.02, 0.03), (1.2, 2.0, 1.1, 0.06, 0.07)))


def stairs_up(rng: Rng) -> list[Floats]:
    rise, width = rng.uniform((0.15, 0.8), (0.2, 3.0))
    return [_upright(BOX, 0.28, width, rise * (step + 1), 0.28 * step) for step in range(5)]


def mat(rng: Rng) -> list[Floats]:
    """It is in nobody's way."""
    return [_upright(BOX, *rng.uniform((0.05, 0.5, 0.005), (1.5, 2.0, 0.035)))]


def ball(rng: Rng) -> list[Floats]:
    size = rng.uniform(0.2, 0.7) * rng.uniform(0.9, 1.3, 3)
    return [solid(ELLIPSOID, (size[0] / 2, 0, size[2] / 2), tuple(size))]


def pipe(rng: Rng) -> list[Floats]:
    """On the floor, or across the way like a rail."""
    across, height = (rng.uniform(0.18, 0.4), 0.0) if rng.random() < 0.5 else rng.uniform((0.03, 0.15), (0.08, 0.45))
    size = (across, across, rng.uniform(0.5, 2.5))
    return [solid(CYLINDER, (across / 2, 0, height + across / 2), size, _tipped(0.0, np.pi / 2))]


def leaning_board(rng: Rng) -> list[Floats]:
    size = tuple(rng.uniform((0.03, 0.05, 1.0), (0.06, 0.8, 2.4)))
    return [solid(BOX, (0.3, 0, 0), size, _tipped(*rng.uniform(-0.5, 0.5, 2)))]


def chair(rng: Rng) -> list[Floats]:
    side, seat = rng.uniform((0.38, 0.38), (0.5, 0.46))
    return [*_table(side, side, seat, 0.04, 0.03), solid(BOX, (side, 0, seat + 0.3), (0.03, side, 0.4))]


def person(rng: Rng) -> list[Floats]:
    stride = rng.uniform(-0.3, 0.3)
    legs = [
        solid(ELLIPSOID, (0.3 + 0.4 * side * stride, 0.1 * side, 0.42), (0.15, 0.15, 1.1), _tipped(-side * stride, 0.0))
        for side in (-1, 1)
    ]
    return [*legs, solid(ELLIPSOID, (0.3, 0, 1.3), (0.28, 0.45, 0.95))]


FAMILIAR: tuple[Prop, ...] = (box, box, barrel, pole, pole, wall, wall, low_table, high_table, stairs_up, mat)
# Training never shows the first five. The others are what a ray predictor most easily gets wrong.
STRANGE: tuple[Prop, ...] = (ball, pipe, leaning_board, chair, person, thin_pole, low_table, high_table, wall, mat)
