"""Where the robot lately was, so that a late picture lands where it was taken."""

from bisect import bisect_left
from collections import deque

import numpy as np

from bas_core.arrays import Floats

_TICKS = 25
_SLACK_S = 0.05  # by which a picture may be newer than the newest pose


class Trail:
    def __init__(self) -> None:
        self._poses: deque[tuple[float, Floats]] = deque(maxlen=_TICKS)

    def add(self, time_s: float, xy: Floats, quat: Floats) -> None:
        if self._poses and time_s <= self._poses[-1][0]:
            self._poses.clear()  # the clock was set back
        if self._poses and quat @ self._poses[-1][1][2:] < 0:
            quat = -quat  # the same rotation, on the side from which it can be interpolated
        self._poses.append((time_s, np.concatenate([xy, quat])))

    def at(self, time_s: float) -> tuple[Floats, Floats] | None:
        """(2,) position and (4,) orientation, or None for a time that the trail does not cover."""
        if len(self._poses) < 2 or not self._poses[0][0] <= time_s <= self._poses[-1][0] + _SLACK_S:
            return None
        index = min(max(bisect_left(self._poses, time_s, key=lambda entry: entry[0]), 1), len(self._poses) - 1)
        (earlier, before), (later, after) = self._poses[index - 1], self._poses[index]
        pose = before + (after - before) * min((time_s - earlier) / (later - earlier), 2.0)
        return pose[:2], pose[2:] / np.linalg.norm(pose[2:])
