"""Leads the agile policy round walls. By itself it dodges what it sees, but it does not look for a door."""

import cmath
import math
from dataclasses import replace

import numba
import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats, Ints
from bas_core.memory import ObstacleMemory
from bas_core.route import route
from bas_core.signals import SCAN_COLUMNS, Scan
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

# The waypoint, and the m from there on. `shut`: no way leads to the goal.
_FIELDS = {"x": float, "y": float, "beyond": float, "speed": float, "due_in": int, "following": bool, "shut": bool}


class Detours:
    def __init__(self, spec: Spec, count: int) -> None:
        self.chart = ObstacleMemory(replace(spec.rays, memory_s=_CHART_S), count, _CHART_POINTS, _CHART_SPACING)
        self._states = np.zeros(count, np.dtype(list(_FIELDS.items()), align=True))
        self.walled_off = np.zeros(count, bool)  # the goal may be near, but there is a long way round to it
        # Run the compiled loops once now, so that no tick waits for the compiler.
        self.chart.add(
            Scan.of_ranges(np.zeros((count, 3)), np.ones(count), np.full((count, SCAN_COLUMNS), np.nan)), 0.0
        )
        route(self.chart.points(0), np.zeros(3), np.zeros(2))

    def restart(self, ids: Ints) -> None:
        """For a new goal. The chart stays."""
        self._states[ids], self.walled_off[ids] = 0, False

    def lead(
        self,
        offset: Floats,
        speed_limit: Floats,
        pose: Floats,
        stalled_s: Floats,
        there: Bools,
        active: Bools,
        time_s: float,
    ) -> tuple[Floats, Floats, Floats]:
        """From the goals' (N, 3) offsets: those to show the policy, its speed limits, and the m that are left to go."""
        for i in _due(self._states, there, active).tolist():
            self._plan(i, pose[i], frames.placed_at(pose[i], offset[i, :2]), stalled_s[i] > _STUCK_S, time_s)
        return _lead(self._states, offset, speed_limit, pose, self.walled_off)

    def _plan(self, i: int, pose: Floats, end: Floats, stuck: bool, time_s: float) -> None:
        waypoint, length, found, askew = route(self.chart.points(i, since_s=time_s - _CHART_S), pose, end)
        (x, y), (goal_x, goal_y) = (waypoint - pose[:2]).tolist(), (end - pose[:2]).tolist()
        aside, near = abs(math.atan2(x * goal_y - y * goal_x, x * goal_x + y * goal_y)), math.hypot(x, y)
        roundabout = length > _ROUNDABOUT[0] * math.hypot(goal_x, goal_y) + _ROUNDABOUT[1]
        following = bool(self._states["following"][i])
        wanted = aside > _ASIDE[following] or roundabout or stuck or (following and askew > _ASKEW)
        speed = _SLOWEST if askew > _ASKEW else min(max(_PACE * near, _SLOWEST), _FASTEST)
        following = not found or (wanted and length > _SHORT)
        self._states[i] = (*waypoint, (length - near) * found, speed, _TICKS_A_ROUTE, following, not found)


@numba.njit(cache=True)
def _due(states: np.ndarray, there: Bools, active: Bools) -> Ints:
    """The robots that need a new route. One that is at its goal drops its own."""
    due, count = np.empty(len(states), np.int64), 0
    for i, it in enumerate(states):
        if there[i]:
            it.due_in, it.following, it.shut = 0, False, False
        due[count], count = i, count + (active[i] and it.due_in <= 0)
    return due[:count]


@numba.njit(cache=True)
def _lead(
    states: np.ndarray, offset: Floats, speed_limit: Floats, pose: Floats, walled_off: Bools
) -> tuple[Floats, Floats, Floats]:
    toward, limit, left = offset.copy(), speed_limit.copy(), np.empty(len(states))
    for i, it in enumerate(states):
        it.due_in -= 1
        left[i], walled_off[i] = math.hypot(offset[i, 0], offset[i, 1]), it.following and it.beyond > _SHORT
        if it.following:
            way = complex(it.x - pose[i, 0], it.y - pose[i, 1]) * cmath.rect(1.0, -pose[i, 2])
            near = abs(way)
            way *= max(near, min(_LEAD, near + it.beyond)) / max(near, 1e-6)
            toward[i, 0], toward[i, 1], toward[i, 2] = way.real, way.imag, math.nan
            limit[i], left[i] = min(limit[i], it.speed), math.inf if it.shut else near + it.beyond
    return toward, limit, left
