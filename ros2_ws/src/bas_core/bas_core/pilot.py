"""The way to a goal: round walls, with turns on the spot, until the robot has arrived or gets no nearer.

The agile policy does not turn on the spot, so those turns are asked of the recovery policy.
"""

import math
from typing import Any

import numba
import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats, Ints, doubles
from bas_core.detours import Detours
from bas_core.signals import GOAL_TOLERANCE, Goal, Rays
from bas_core.spec import Spec

_PROGRESS, _CLEARLY = 0.1, 0.6  # m or rad nearer than ever before
_NEAR, _LINGER_S = 0.3, 1.0  # it is there when so near, or when it has come no nearer for so long within the tolerance
_ALIGNED, _FACING, _ASIDE = 0.15, 0.4, 1.0  # rad from the goal's heading; and from its bearing
_SLOW, _SLOW_S = (0.25, 0.25, 0.5), 0.3  # the twist of a robot that has come to rest, and for how long
_HESITATION_S, _ABOUT_TURN_S, _ABOUT_TURN = 0.5, 4.0, 1.6  # and rad/s
_CRAMPED, _TURNING_ROOM = 1.3, 0.62  # m to the nearest obstacle
_WALKING, _EDGING = 0.6, 0.3  # m/s from which it may turn about; and with which it then makes room
_WARY_S, _WARY_SPEED = 1.5, 0.9  # after such a turn, with little room: a standing start at full power cannot dodge
_GAIN, _FASTEST = (1.0, 1.0, 2.5), (0.2, 0.2, 1.2)  # 1/s, and the twist that bounds it
_SETBACK, _MOST_SETBACKS = 1.0, 15  # m by which the way turns out longer, and how often that may happen

# The distance at the last progress toward the goal, and the time since; the same along the present way; and the rest.
_NUMBERS = ("nearest", "stalled_s", "mark", "stayed_s", "setbacks", "slow_s", "turned_s", "way", "wary_s")
_STATE = np.dtype([*((name, float) for name in _NUMBERS), ("there", bool)], align=True)


class Pilot:
    def __init__(self, spec: Spec, blocked_after_s: float, count: int, detours: bool = True) -> None:
        self._tick_s, self._blocked_after_s = spec.tick_s, blocked_after_s
        self._routed = detours and spec.rays.memory_s > 0  # the chart is a memory too
        self._detours = Detours(spec, count)
        self.chart = self._detours.chart  # give it every scan
        self._states = np.zeros(count, _STATE)
        self._directions = frames.turn(np.array([1.0, 0.0]), spec.rays.middles)
        # Run the compiled loops once now, so that no tick waits for the compiler.
        zeros, open_floor = np.zeros((count, 3)), np.ones((count, spec.rays.sectors))
        self.aim(zeros, np.zeros(count), zeros, zeros, Rays(open_floor, open_floor > 0), 0.0)
        self.restart(np.arange(count))

    @property
    def arrived(self) -> Bools:
        return self._states["slow_s"] >= _SLOW_S

    @property
    def blocked(self) -> Bools:
        """It has long come no nearer. It may still be looking for a way round."""
        return self._states["stalled_s"] >= self._blocked_after_s

    @property
    def hopeless(self) -> Bools:
        stayed = self._states["stayed_s"] >= self._blocked_after_s
        return self.blocked & (stayed | (self._states["setbacks"] > _MOST_SETBACKS))

    def restart(self, ids: Ints) -> None:
        """For a new goal."""
        self._states[ids] = 0
        self._states["nearest"][ids] = self._states["mark"][ids] = np.inf
        self._detours.restart(ids)

    def aim(self, target: Floats, speed_limit: Floats, pose: Floats, twist: Floats, rays: Rays, time_s: float) -> Goal:
        """One tick toward (N, 3) targets. Its `walk` is for `Steering.carry_out`."""
        states, offset, speed_limit = self._states, frames.relative(pose, target), doubles(speed_limit)
        there, active, stayed_s = _locate(states, offset, speed_limit, self._detours.walled_off, self._routed)
        toward, limit, left = self._detours.lead(offset, speed_limit, doubles(pose), stayed_s, there, active, time_s)
        twist, ranges = doubles(twist), doubles(rays.ranges)
        walk = _steer(states, offset, toward, limit, left, speed_limit, twist, ranges, self._directions, self._tick_s)
        return Goal(toward[:, :2], toward[:, 2], limit, walk, offset[:, :2])


@numba.njit(cache=True)
def _locate(
    states: np.ndarray, offset: Floats, speed_limit: Floats, walled_off: Bools, routed: bool
) -> tuple[Bools, Bools, Floats]:
    """Which robots are at their goals, which are on the way, and for how long each has not got on."""
    there, active, stayed_s = np.empty(len(states), np.bool_), np.empty(len(states), np.bool_), np.empty(len(states))
    for i, it in enumerate(states):
        distance, lingers = math.hypot(offset[i, 0], offset[i, 1]), it.stayed_s > _LINGER_S and not walled_off[i]
        there[i] = distance < GOAL_TOLERANCE and (it.there or distance < _NEAR or lingers)
        if there[i]:
            it.mark, it.setbacks = it.mark if it.there else math.inf, 0
        it.there, active[i], stayed_s[i] = there[i], routed and not there[i] and speed_limit[i] > 0, it.stayed_s
    return there, active, stayed_s


@numba.njit(cache=True)
def _steer(
    states: np.ndarray,
    offset: Floats,
    toward: Floats,
    limit: Floats,
    left: Floats,
    own_limit: Floats,
    twist: Floats,
    ranges: Floats,
    directions: Floats,
    tick_s: float,
) -> Floats:
    """(N, 3) twists to walk, or NaN. It lowers `limit` where the policy would shuffle into walls."""
    walk = np.full((len(states), 3), np.nan)
    for i, it in enumerate(states):
        distance, has_heading = math.hypot(offset[i, 0], offset[i, 1]), not math.isnan(offset[i, 2])
        turn = abs(offset[i, 2]) if has_heading else 0.0
        slow = abs(twist[i, 0]) < _SLOW[0] and abs(twist[i, 1]) < _SLOW[1] and abs(twist[i, 2]) < _SLOW[2]
        it.slow_s = it.slow_s + tick_s if it.there and turn < _ALIGNED and slow else 0.0
        _note_progress(it, distance, turn if it.there else left[i], min(2 * own_limit[i], 1.0))

        # With a goal behind it and little room or a low speed limit, the agile policy shuffles into walls or stands.
        bearing, cramped = math.atan2(toward[i, 1], toward[i, 0]), ranges[i].min() < _CRAMPED
        on_the_way = math.hypot(toward[i, 0], toward[i, 1]) > _NEAR and not it.there and own_limit[i] > 0
        if on_the_way and abs(bearing) > _ASIDE:
            hesitates = slow and it.stayed_s >= _HESITATION_S
            if it.way == 0 and (hesitates or (cramped and abs(twist[i, 0]) < _WALKING and distance > GOAL_TOLERANCE)):
                it.way = math.copysign(1.0, bearing)
            if cramped:
                limit[i] = min(limit[i], _WALKING * 0.7)
        if abs(bearing) < _FACING or it.turned_s > _ABOUT_TURN_S or it.there:
            it.way = 0.0

        it.wary_s = _WARY_S if it.way else it.wary_s - tick_s
        if it.wary_s > 0 and cramped:
            limit[i] = min(limit[i], _WARY_SPEED)

        it.turned_s += tick_s * (it.way != 0)
        it.stalled_s += tick_s * (it.way == 0 or it.setbacks > 0)
        it.stayed_s += tick_s * (it.way == 0)
        if it.way:
            walk[i, 0], walk[i, 1] = _make_room(ranges[i], directions)
            walk[i, 2] = it.way * _ABOUT_TURN
        elif it.there and has_heading:
            for axis in range(3):
                walk[i, axis] = min(max(_GAIN[axis] * offset[i, axis], -_FASTEST[axis]), _FASTEST[axis])
            if turn < _FACING:  # it only holds its place while it turns: edging back the last centimetres never ends
                walk[i, :2] = 0.0
    return walk


@numba.njit(cache=True, inline="always")
def _note_progress(it: Any, straight: float, left: float, scale: float) -> None:
    """Once the way has turned out longer than it looked, only getting clearly nearer shows that it leads there."""
    onward, back = left < it.mark - _PROGRESS * scale, left > it.mark + _SETBACK
    if straight < it.nearest - _CLEARLY * scale if it.setbacks else onward:
        it.nearest, it.stalled_s, it.setbacks = straight, 0.0, min(it.setbacks, 1)
    if onward:
        it.mark, it.stayed_s, it.turned_s = left, 0.0, 0.0
    elif back:
        it.mark, it.setbacks = left, it.setbacks + 1


@numba.njit(cache=True, inline="always")
def _make_room(ranges: Floats, directions: Floats) -> tuple[float, float]:
    """m/s away from what the robot's ends would swing into."""
    x, y, total, most = 0.0, 0.0, 1e-9, 0.0
    for sector in range(len(ranges)):
        lack = max(_TURNING_ROOM - ranges[sector], 0.0)
        x, y = x - lack**2 * directions[sector, 0], y - lack**2 * directions[sector, 1]
        total, most = total + lack**2, max(most, lack)
    return x / total * min(2 * most, _EDGING), y / total * min(2 * most, _EDGING)
