"""How much of a twist the known obstacles leave room for.

The recovery policy is blind, and the value judges the agile one. So a robot that is steered needs this, by geometry.
"""

import cmath
import math

import numba
import numpy as np

from bas_core.arrays import Floats, doubles
from bas_core.signals import Rays
from bas_core.spec import RaySpec

_BODY = (0.15, -0.03, -0.2)  # m ahead; circles around these cover a stepping robot
_RADIUS = 0.25
_GAP = 0.25  # m left free in the direction of travel; nearer than that, a depth camera sees nothing
_REACTION_S = 0.3
_BRAKING, _BRAKING_A_FRICTION = (0.5, 1.2), 2.0  # m/s²; little, since it brakes while it trots and may be pushed
_TURN_AHEAD = 0.25  # rad


class Headroom:
    def __init__(self, spec: RaySpec) -> None:
        # A ray's obstacle may be anywhere across its sector.
        bearings = spec.edges[:-1, None] + np.diff(spec.edges)[:, None] * (0.0, 0.5, 1.0)
        self._directions, self._max_range = np.exp(1j * bearings), float(spec.max_range)
        # Run the compiled loop once now, so that no tick waits for the compiler.
        _allow(np.zeros((1, 3)), np.ones((1, spec.sectors)), np.ones(1), self._directions, self._max_range)

    def allow(self, twist: Floats, rays: Rays, friction: Floats) -> Floats:
        """(N, 3) each twist, slowed so that the robot can stop short. It may always move away from an obstacle."""
        return _allow(doubles(twist), doubles(rays.ranges), doubles(friction), self._directions, self._max_range)


@numba.njit(cache=True)
def _allow(twist: Floats, ranges: Floats, friction: Floats, directions: np.ndarray, max_range: float) -> Floats:
    allowed = twist.copy()
    for i in range(len(twist)):
        speed, bearing, turn = math.hypot(twist[i, 0], twist[i, 1]), math.atan2(twist[i, 1], twist[i, 0]), twist[i, 2]
        if speed == 0 and turn == 0:
            continue
        braking = min(max(_BRAKING_A_FRICTION * friction[i], _BRAKING[0]), _BRAKING[1])
        chord = bearing + turn * (_REACTION_S + speed / braking / 2) / 2
        ways, turned = (
            (cmath.rect(1.0, -bearing), cmath.rect(1.0, -chord)),
            cmath.rect(1.0, -_TURN_AHEAD * np.sign(turn)),
        )
        free, swings_in = 1e3, False
        for sector in range(len(directions)):
            if ranges[i, sector] < max_range:
                for direction in directions[sector]:
                    point = ranges[i, sector] * direction
                    free = min(free, _free_path(point, ways[0]), _free_path(point, ways[1]))
                    if ranges[i, sector] < _RADIUS - _BODY[-1]:
                        swings_in |= _distance(point * turned) < min(_RADIUS, _distance(point) - 1e-6)
        lead = braking * _REACTION_S
        fastest = math.sqrt(lead**2 + 2 * braking * max(free - _GAP, 0.0)) - lead
        share = min(fastest / max(speed, 1e-9), 1.0)
        allowed[i, 0], allowed[i, 1], allowed[i, 2] = share * twist[i, 0], share * twist[i, 1], turn * (not swings_in)
    return allowed


@numba.njit(cache=True)
def _free_path(point: complex, unturn: complex) -> float:
    """m that the circles can slide along a bearing before one meets the point."""
    free = 1e3
    for x in _BODY:
        offset = (point - x) * unturn
        if offset.real > 0 and abs(offset.imag) < _RADIUS:
            free = min(free, offset.real - math.sqrt(_RADIUS**2 - offset.imag**2))
    return free


@numba.njit(cache=True)
def _distance(point: complex) -> float:
    return min(abs(point - _BODY[0]), abs(point - _BODY[1]), abs(point - _BODY[2]))
