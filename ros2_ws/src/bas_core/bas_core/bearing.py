"""A fast arctangent for compiled loops."""

import math

import numba

from bas_core.arrays import f32


@numba.njit(cache=True, fastmath=True, inline="always")
def bearing_of(x: float, y: float) -> float:
    """atan2(y, x) to 0.1 degrees. The exact one would be most of the cost of the loops that call it."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y), f32(1e-12))
    angle = ratio * (math.pi / 4 + (1 - ratio) * (0.2447 + 0.0663 * ratio))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)
