"""Where the robot lately was, so that a late message lands where it was measured."""

from collections import deque
from itertools import pairwise

import numpy as np

from bas_core.arrays import Floats

_TICKS = 15  # what is older is of no use to a running robot
_SLACK_S = 0.05  # by which a message may be newer than the newest pose
_JUMP_S = 0.25  # stamps that follow each other by more than this, or go back, mean that the clock was set


class Trail:
    """Stamps come from the wall clock, which can jump. The poses from before a jump stay good for their own stamps."""

    def __init__(self, tick_s: float) -> None:
        self._tick_s = tick_s
        self._poses: deque[tuple[float, Floats]] = deque(maxlen=_TICKS)

    def add(self, time_s: float, xy: Floats, quat: Floats) -> None:
        if self._poses and quat @ self._poses[-1][1][2:] < 0:
            quat = -quat  # the same rotation, on the side from which it can be interpolated
        self._poses.append((time_s, np.concatenate([xy, quat])))

    def at(self, time_s: float) -> tuple[Floats, Floats] | None:
        """(2,) position and (4,) orientation, or None for a time that the trail does not cover."""
        slack_s = _SLACK_S
        for (later, after), (earlier, before) in pairwise(reversed(self._poses)):
            spans = [(earlier, later)]
            if not 0 < later - earlier < _JUMP_S:
                spans = [(later - self._tick_s, later), (earlier, earlier + self._tick_s)]
            for start, end in spans:
                if start <= time_s <= end + slack_s:
                    pose = before + (after - before) * min((time_s - start) / (end - start), 2.0)
                    return pose[:2], pose[2:] / np.linalg.norm(pose[2:])
            slack_s = 0.0
        return None

    def why_not(self, time_s: float) -> str:
        """Why `at` gave None."""
        if len(self._poses) < 2:
            return "it came before the robot's first states"
        age_s = self._poses[-1][0] - time_s
        if 0 < age_s < 5:
            return f"it came {age_s:.2f} s late"
        return f"its stamp is {abs(age_s):.2f} s {'behind' if age_s > 0 else 'ahead of'} this computer's clock"
