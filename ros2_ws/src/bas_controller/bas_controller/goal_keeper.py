"""The goal's one owner."""

import math
from collections.abc import Callable
from enum import IntEnum

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.pilot import Pilot
from bas_core.signals import Goal, Rays, Scan
from bas_ros.node import BASE, ODOM


class Ending(IntEnum):
    """Numbered as in GoTo.action."""

    REACHED = 1
    CANCELED = 2
    REFUSED = 3
    REPLACED = 4
    BLOCKED = 5
    STOPPED = 6
    FAULT = 7


class GoalKeeper:
    def __init__(self, pilot: Pilot, max_distance: float, max_speed: float) -> None:
        self._pilot, self._max_distance, self._max_speed = pilot, max_distance, max_speed
        self.on_end: Callable[[Ending, str], None] = lambda *_: None
        self._pose: Floats | None = None  # None unless the robot is in `run`
        self._target: Floats | None = None
        self._taken, self._speed_limit, self.distance = 0, 0.0, math.nan
        self._time_s = 0.0

    @property
    def goal_id(self) -> int:
        return 0 if self._target is None else self._taken

    @property
    def blocked(self) -> bool:
        return self._target is not None and bool(self._pilot.blocked[0])

    @property
    def hopeless(self) -> bool:
        return self._target is not None and bool(self._pilot.hopeless[0])

    def offer(self, frame: str, position: Floats, quat: Floats, max_speed: float = 0.0) -> str | None:
        """Take a goal in ODOM or BASE, or say why not and keep the one that there is.

        An all-zero quaternion means any heading, and a `max_speed` of 0 our own.
        """
        if self._pose is None:
            return "the robot is not in `run`"
        if frame not in (ODOM, BASE):
            return f"no transform leads from its frame {frame!r:.60} to {ODOM!r}; give it in {ODOM!r} or {BASE!r}"
        if not np.isfinite([*position, *quat]).all():
            return "it holds NaN or infinity"
        if not max_speed >= 0:
            return f"its max_speed is {max_speed:g}"
        origin = self._pose[0] * (frame == BASE)
        xy = frames.placed_at(origin, np.clip(position[:2], -1e300, 1e300))
        if not (distance := math.dist(xy, self._pose[0, :2])) <= self._max_distance:
            return f"it is {distance:.4g} m away, and `max_goal_distance` is {self._max_distance:g}"
        self.drop(Ending.REPLACED, "another goal took its place")
        heading = frames.yaw_of(quat / math.hypot(*quat)) if quat.any() else np.nan
        self._target = np.array([[*xy, origin[2] + heading]])
        self._taken, self._speed_limit = self._taken + 1, min(max_speed or math.inf, self._max_speed)
        self._pilot.restart(np.zeros(1, int))
        return None

    def drop(self, ending: Ending, why: str) -> None:
        """`on_end` is told even if the goal went when the robot left `run`, since only the bridge knows why."""
        self._target = None
        self.on_end(ending, why)

    def locate(self, pose: Floats, running: bool) -> None:
        """Call it in every tick. `pose` is (1, 3) in odom."""
        self._pose = pose if running else None
        if not running:
            self._target = None

    def see(self, mode: int, scans_in_base: list[Scan], pose: Floats, time_s: float) -> None:
        """Call it in every tick whose pose is sound."""
        self._time_s = time_s
        self._pilot.chart.take(mode, scans_in_base, pose, time_s)

    def aim(self, twist: Floats, rays: Rays) -> Goal:
        """With no goal, the robot is told to stand."""
        if self._target is None or self._pose is None:
            return Goal(np.zeros((1, 2)), np.array([np.nan]), np.zeros(1))
        goal = self._pilot.aim(self._target, np.array([self._speed_limit]), self._pose, twist, rays, self._time_s)
        self.distance = math.dist(self._target[0, :2], self._pose[0, :2])
        if self._pilot.arrived[0]:
            self.drop(Ending.REACHED, f"it stands {self.distance:.2f} m from the goal")
        return goal
