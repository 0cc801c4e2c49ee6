"""Leads the agile policy round walls. By itself it dodges what it sees, but it does not look for a door."""

import math
from dataclasses import replace

import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats, Ints
from bas_core.memory import ObstacleMemory
from bas_core.route import route
from bas_core.signals import SCAN_COLUMNS, Goal, Scan
from bas_core.spec import Spec

_CHART_S, _CHART_POINTS, _CHART_SPACING = 30.0, 1024, 0.1  # it holds more than the rays' memory, and for longer
_TICKS_A_ROUTE = 10
_SHORT = 1.0  # m; so short a way is no detour
_ASIDE = (0.7, 0.25)  # rad between the way and the goal from which a detour starts, and below which it ends
_ROUNDABOUT = (1.15, 0.5)  # or the way is so many times the distance, plus so many m
_STUCK_S = 0.7  # or the robot has not got on for so long
_LEAD = 2.0  # m; a nearer waypoint is shown at this distance, or the policy would stop at it
_PACE, _SLOWEST, _FASTEST = 1.2, 1.0, 2.5  # m/s for each m to the waypoint, and the bounds of that
_ASKEW = 0.6  # rad off the way through a narrow place from which it goes slowest


class Detours:
    def __init__(self, spec: Spec, count: int) -> None:
        self.chart = ObstacleMemory(replace(spec.rays, memory_s=_CHART_S), count, _CHART_POINTS, _CHART_SPACING)
        self._waypoints, self._beyond = np.zeros((count, 2)), np.zeros(count)  # and the m from there on
        self._due_in, self._speed = np.zeros(count, int), np.zeros(count)
        self._following, self._shut = np.zeros((2, count), bool)  # shut: no way leads to the goal
        # Run the compiled loops once now, so that no tick waits for the compiler.
        self.chart.add(
            Scan.of_ranges(np.zeros((count, 3)), np.ones(count), np.full((count, SCAN_COLUMNS), np.nan)), 0.0
        )
        route(self.chart.points(0), np.zeros(3), np.zeros(2))

    @property
    def walled_off(self) -> Bools:
        """The goal may be near, but there is a long way round to it."""
        return self._following & (self._beyond > _SHORT)

    def restart(self, ids: Ints) -> None:
        """For a new goal. The chart stays."""
        self._due_in[ids], self._following[ids], self._shut[ids] = 0, False, False

    def lead(self, goal: Goal, pose: Floats, stalled_s: Floats, active: Bools, time_s: float) -> tuple[Goal, Floats]:
        """The goal for the policy, and the (N,) m that are left to go."""
        distance = np.linalg.norm(goal.in_base, axis=1)
        for i in np.flatnonzero(active & (self._due_in <= 0)).tolist():
            self._plan(i, pose[i].copy(), frames.placed_at(pose[i], goal.in_base[i]), stalled_s[i] > _STUCK_S, time_s)
        self._due_in -= 1
        if not self._following.any():
            return goal, distance
        toward, on = frames.seen_from(pose, self._waypoints), self._following
        near = np.linalg.norm(toward, axis=1)
        toward *= (np.maximum(near, np.minimum(_LEAD, near + self._beyond)) / np.maximum(near, 1e-6))[:, None]
        led = Goal(
            in_base=np.where(on[:, None], toward, goal.in_base),
            heading_error=np.where(on, np.nan, goal.heading_error),
            speed_limit=np.minimum(goal.speed_limit, np.where(on, self._speed, np.inf)),
            end_in_base=goal.in_base,
        )
        return led, np.where(self._shut, np.inf, np.where(on, near + self._beyond, distance))

    def _plan(self, i: int, pose: Floats, end: Floats, stuck: bool, time_s: float) -> None:
        waypoint, length, found, askew = route(self.chart.points(i, since_s=time_s - _CHART_S), pose, end)
        (x, y), (goal_x, goal_y), following = waypoint - pose[:2], end - pose[:2], bool(self._following[i])
        aside, near = abs(math.atan2(x * goal_y - y * goal_x, x * goal_x + y * goal_y)), math.hypot(x, y)
        roundabout = length > _ROUNDABOUT[0] * math.hypot(goal_x, goal_y) + _ROUNDABOUT[1]
        wanted = aside > _ASIDE[following] or roundabout or stuck or (following and askew > _ASKEW)
        self._following[i], self._shut[i] = not found or (wanted and length > _SHORT), not found
        self._speed[i] = _SLOWEST if askew > _ASKEW else min(max(_PACE * near, _SLOWEST), _FASTEST)
        self._waypoints[i], self._beyond[i], self._due_in[i] = waypoint, (length - near) * found, _TICKS_A_ROUTE
