"""How episodes end, judged on the truth."""

from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from bas_core.arrays import Bools, Floats
from bas_core.signals import GOAL_TOLERANCE

if TYPE_CHECKING:
    from bas_sim.arena import Arena

_STANDING_SPEED = 0.25  # m/s
_STANDING_S = 1.0  # at the last goal, after which an episode need not go on


class Outcome(IntEnum):
    RUNNING = 0
    REACH = 1
    COLLISION = 2
    TIMEOUT = 3


class Judge:
    """Make it when the robots set off. The episodes must have the same number of goals."""

    def __init__(self, arena: "Arena") -> None:
        self._robots, count = arena.robots, arena.robots.count
        self._goals = np.array([episode.goals for episode in arena.episodes])
        self._time_limit_s = np.array([episode.time_limit_s for episode in arena.episodes])
        self._xy = arena.robots.position[:, :2].copy()
        self._stood_s = np.zeros(count)
        self._robots.touched[:] = False  # lying on the floor beforehand is no fall
        self.time_s = 0.0
        self.outcome = np.full(count, Outcome.RUNNING)
        self.goal_index = np.zeros(count, int)
        self.time_to_goal = np.full(count, np.nan)
        self.peak_speed, self.speed = np.zeros((2, count))

    @property
    def running(self) -> Bools:
        return self.outcome == Outcome.RUNNING

    @property
    def resting(self) -> Bools:
        """Standing at the last goal."""
        return self._stood_s > _STANDING_S / 10

    @property
    def goal(self) -> Floats:
        """(N, 2) the one that each robot should be heading for."""
        return self._goals[np.arange(len(self._goals)), self.goal_index]

    def update(self, tick_s: float) -> None:
        """Call it after every tick."""
        self.time_s += tick_s
        running, xy = self.running, self._robots.position[:, :2].copy()
        self.speed, self._xy = running * np.linalg.norm(xy - self._xy, axis=1) / tick_s, xy
        self.peak_speed = np.maximum(self.peak_speed, self.speed)

        there = running & (np.linalg.norm(self.goal - xy, axis=1) <= GOAL_TOLERANCE)
        arrived = there & (self.goal_index == self._goals.shape[1] - 1)
        self.goal_index += there & ~arrived
        self.time_to_goal[arrived & np.isnan(self.time_to_goal)] = self.time_s
        self._stood_s = (self._stood_s + tick_s) * (arrived & (self.speed < _STANDING_SPEED))

        over = running & (np.maximum(self.time_s - self._time_limit_s, self._stood_s - _STANDING_S) > -1e-9)
        self.outcome[over] = np.where(arrived[over], Outcome.REACH, Outcome.TIMEOUT)
        self.outcome[running & self._robots.touched.any(axis=1)] = Outcome.COLLISION
