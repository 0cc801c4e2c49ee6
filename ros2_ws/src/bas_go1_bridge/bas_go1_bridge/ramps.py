"""The bridge's own slow motions between poses, with no policy to balance them."""

import math

from bas_core import go1
from bas_core.arrays import Floats

_LYING_CALF = -2.4  # rad
_STIFFEN_S, _TUCK_S, _PUSH_S, _LOWER_S, _BRACE_S = 0.3, 0.6, 1.4, 1.2, 1.0


class Ramp:
    """From `start` through each (pose, seconds), at rest in every pose."""

    def __init__(self, start: Floats, *stages: tuple[Floats, float], stiffen_s: float = 0.0) -> None:
        self._start, self._stages, self._stiffen_s = start, stages, stiffen_s
        self.duration_s = sum(seconds for _, seconds in stages)

    def targets(self, elapsed_s: float) -> Floats:
        pose = self._start
        for goal, seconds in self._stages:
            if elapsed_s < seconds:
                return pose + (goal - pose) * _ease(elapsed_s / seconds)
            pose, elapsed_s = goal, elapsed_s - seconds
        return pose

    def kp(self, elapsed_s: float) -> float:
        return go1.STAND_KP * (_ease(elapsed_s / self._stiffen_s) if elapsed_s < self._stiffen_s else 1.0)


def rise(q: Floats, settle_s: float) -> Ramp:
    """Feet cannot move once they bear the robot, so one that lies first puts them where they will stand.

    The gain grows from zero, since a lying robot's calves are beyond the safe targets.
    """
    crouch = go1.CROUCHED_POSE if q[2::3].mean() < _LYING_CALF else q
    return Ramp(q, (crouch, _TUCK_S), (go1.BRACED_POSE, _PUSH_S), (go1.BRACED_POSE, settle_s), stiffen_s=_STIFFEN_S)


def lower(targets: Floats) -> Ramp:
    return Ramp(targets, (go1.CROUCHED_POSE, _LOWER_S))


def brace(targets: Floats) -> Ramp:
    return Ramp(targets, (go1.BRACED_POSE, _BRACE_S))


def _ease(share: float) -> float:
    return (1 - math.cos(math.pi * share)) / 2
