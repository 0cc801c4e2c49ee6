"""The goal's one owner."""

import math

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.signals import GOAL_TOLERANCE, Goal
from bas_ros.node import BASE, ODOM

_PROGRESS = 0.1  # m nearer than ever before


class GoalKeeper:
    def __init__(self, blocked_after_s: float, max_distance: float) -> None:
        self._blocked_after_s, self._max_distance = blocked_after_s, max_distance
        self._pose: Floats | None = None  # None unless the robot is in `run`
        self._target: Floats | None = None
        self._taken, self._nearest, self._stalled_s = 0, np.inf, 0.0

    @property
    def goal_id(self) -> int:
        return 0 if self._target is None else self._taken

    @property
    def blocked(self) -> bool:
        return self._target is not None and self._stalled_s >= self._blocked_after_s

    def offer(self, frame: str, position: Floats, quat: Floats) -> str | None:
        """Take a goal, or say why not and keep the one that there is. An all-zero quaternion means any heading."""
        if self._pose is None:
            return "the robot is not in `run`"
        if frame not in (ODOM, BASE):
            return f"its frame is {frame!r:.60}; give it in {ODOM!r} or {BASE!r}"
        if not np.isfinite([*position, *quat]).all():
            return "it holds NaN or infinity"
        origin = self._pose[0] * (frame == BASE)
        xy = frames.placed_at(origin, np.clip(position[:2], -1e300, 1e300))
        if not (distance := math.dist(xy, self._pose[0, :2])) <= self._max_distance:
            return f"it is {distance:.4g} m away, and `max_goal_distance` is {self._max_distance:g}"
        heading = frames.yaw_of(quat / math.hypot(*quat)) if quat.any() else np.nan
        self._target = np.array([[*xy, origin[2] + heading]])
        self._taken, self._nearest, self._stalled_s = self._taken + 1, np.inf, 0.0
        return None

    def update(self, pose: Floats, running: bool, speed_limit: float, tick_s: float) -> Goal:
        """`pose` is (1, 3) in odom. With no goal, the robot is told to stand."""
        self._pose = pose if running else None
        if not running:
            self._target = None
        if self._target is None:
            return Goal(np.zeros((1, 2)), np.array([np.nan]), np.zeros(1))
        goal = Goal.toward(self._target, pose, np.array([speed_limit]))
        distance = float(np.linalg.norm(goal.in_base))
        self._stalled_s += tick_s
        if distance < max(self._nearest - _PROGRESS, GOAL_TOLERANCE):
            self._nearest, self._stalled_s = distance, 0.0
        return goal
