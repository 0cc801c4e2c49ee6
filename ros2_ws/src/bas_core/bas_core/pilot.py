"""The way to a goal: round walls, with turns on the spot, until the robot has arrived or gets no nearer.

The agile policy does not turn on the spot, so those turns are asked of the recovery policy.
"""

from dataclasses import replace

import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats, Ints
from bas_core.detours import Detours
from bas_core.signals import GOAL_TOLERANCE, Goal, Rays
from bas_core.spec import Spec

_PROGRESS, _CLEARLY = 0.1, 0.6  # m or rad nearer than ever before
_NEAR, _LINGER_S = 0.3, 1.0  # it is there when so near, or when it has come no nearer for so long within the tolerance
_ALIGNED, _FACING, _ASIDE = 0.15, 0.4, 1.0  # rad from the goal's heading; and from its bearing
_SLOW, _SLOW_S = np.array([0.25, 0.25, 0.5]), 0.3  # the twist of a robot that has come to rest, and for how long
_HESITATION_S, _ABOUT_TURN_S, _ABOUT_TURN = 0.5, 4.0, 1.6  # and rad/s
_CRAMPED, _TURNING_ROOM = 1.3, 0.62  # m to the nearest obstacle
_WALKING, _EDGING = 0.6, 0.3  # m/s from which it may turn about; and with which it then makes room
_GAIN, _FASTEST = np.array([1.0, 1.0, 2.5]), np.array([0.2, 0.2, 1.2])  # 1/s, and the twist that bounds it
_SETBACK, _MOST_SETBACKS = 1.0, 15  # m by which the way turns out longer, and how often that may happen


class Pilot:
    def __init__(self, spec: Spec, blocked_after_s: float, count: int, detours: bool = True) -> None:
        self._tick_s, self._blocked_after_s, self._routed = spec.tick_s, blocked_after_s, detours
        self._detours = Detours(spec, count)
        self.chart = self._detours.chart  # give it every scan
        # The distance at the last progress toward the goal, and the time since; and the same along the present way.
        self._nearest, self._stalled_s, self._mark, self._stayed_s, self._setbacks = np.zeros((5, count))
        self._slow_s, self._turned_s, self._way = np.zeros((3, count))
        self._there = np.zeros(count, bool)
        self._directions = frames.turn(np.array([1.0, 0.0]), spec.rays.middles)
        self.restart(np.arange(count))

    @property
    def arrived(self) -> Bools:
        return self._slow_s >= _SLOW_S

    @property
    def blocked(self) -> Bools:
        """It has long come no nearer. It may still be looking for a way round."""
        return self._stalled_s >= self._blocked_after_s

    @property
    def hopeless(self) -> Bools:
        return self.blocked & ((self._stayed_s >= self._blocked_after_s) | (self._setbacks > _MOST_SETBACKS))

    def restart(self, ids: Ints) -> None:
        """For a new goal."""
        for state in (self._stalled_s, self._stayed_s, self._setbacks, self._slow_s, self._turned_s, self._way):
            state[ids] = 0
        self._nearest[ids], self._mark[ids], self._there[ids] = np.inf, np.inf, False
        self._detours.restart(ids)

    def aim(self, target: Floats, speed_limit: Floats, pose: Floats, twist: Floats, rays: Rays, time_s: float) -> Goal:
        """One tick toward (N, 3) targets. Its `walk` is for `Steering.carry_out`."""
        goal = Goal.toward(target, pose, speed_limit)
        distance, turn = np.linalg.norm(goal.in_base, axis=1), np.abs(np.nan_to_num(goal.heading_error))
        lingers = (self._stayed_s > _LINGER_S) & ~self._detours.walled_off
        there = (distance < GOAL_TOLERANCE) & (self._there | (distance < _NEAR) | lingers)
        self._mark[there & ~self._there], self._setbacks[there] = np.inf, 0
        self._detours.restart(np.flatnonzero(there))
        led, left = self._detours.lead(goal, pose, self._stayed_s, ~there & (speed_limit > 0) & self._routed, time_s)
        self._there, slow = there, (np.abs(twist) < _SLOW).all(axis=1)
        self._slow_s = (self._slow_s + self._tick_s) * (there & (turn < _ALIGNED) & slow)
        self._note_progress(distance, np.where(there, turn, left), np.minimum(2 * speed_limit, 1.0))

        # With a goal behind it and little room or a low speed limit, the agile policy shuffles into walls or stands.
        bearing, cramped = np.arctan2(led.in_base[:, 1], led.in_base[:, 0]), rays.ranges.min(axis=1) < _CRAMPED
        behind = (np.abs(bearing) > _ASIDE) & (np.linalg.norm(led.in_base, axis=1) > _NEAR) & ~there & (speed_limit > 0)
        hesitates = slow & (self._stayed_s >= _HESITATION_S)
        starts = behind & (hesitates | (cramped & (np.abs(twist[:, 0]) < _WALKING) & (distance > GOAL_TOLERANCE)))
        turning = self._turns_about(bearing, starts)
        self._turned_s += self._tick_s * turning
        self._stalled_s += self._tick_s * (~turning | (self._setbacks > 0))
        self._stayed_s += self._tick_s * ~turning
        aligning = np.clip(_GAIN * np.column_stack([goal.in_base, goal.heading_error]), -_FASTEST, _FASTEST)
        walk = np.where((there & ~np.isnan(goal.heading_error))[:, None], aligning, np.nan)
        if turning.any():
            walk[turning] = np.column_stack([self._make_room(rays), self._way * _ABOUT_TURN])[turning]
        slowed = np.minimum(led.speed_limit, np.where(behind & cramped, _WALKING * 0.7, np.inf))
        return replace(led, speed_limit=slowed, walk=walk)

    def _make_room(self, rays: Rays) -> Floats:
        """(N, 2) m/s away from what the robot's ends would swing into."""
        lack = np.maximum(_TURNING_ROOM - rays.ranges, 0.0)
        away = -(lack**2 @ self._directions) / ((lack**2).sum(axis=1, keepdims=True) + 1e-9)
        return away * np.minimum(2 * lack.max(axis=1, keepdims=True), _EDGING)

    def _note_progress(self, straight: Floats, left: Floats, scale: Floats) -> None:
        """Once the way has turned out longer than it looked, only getting clearly nearer shows that it leads there."""
        onward, back = left < self._mark - _PROGRESS * scale, left > self._mark + _SETBACK
        nearer = np.where(self._setbacks > 0, straight < self._nearest - _CLEARLY * scale, onward)
        self._nearest[nearer], self._stalled_s[nearer] = straight[nearer], 0.0
        self._mark[onward | back], self._stayed_s[onward], self._turned_s[onward] = left[onward | back], 0.0, 0.0
        self._setbacks = np.where(nearer, np.minimum(self._setbacks, 1), self._setbacks) + back

    def _turns_about(self, bearing: Floats, starts: Bools) -> Bools:
        self._way = np.where(starts & (self._way == 0), np.sign(bearing), self._way)
        self._way[(np.abs(bearing) < _FACING) | (self._turned_s > _ABOUT_TURN_S) | self._there] = 0.0
        return self._way != 0
