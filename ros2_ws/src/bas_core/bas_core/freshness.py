"""Whether a sensor outside the robot still tells us anything."""

import math
from collections.abc import Hashable

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats

TIMEOUT_S = 0.19  # so that, seen on a 20 ms tick and passed down the graph, the brake is on within 250 ms
_MOVED_M, _TURNED = 0.03, 0.03


class Freshness:
    """A sensor is stale when nothing usable comes, or when it repeats itself exactly although the robot moves."""

    def __init__(self, never: str, stopped: str, frozen: str) -> None:
        """The arguments are what to say in each case."""
        self._stopped, self._frozen = stopped, frozen
        self._why, self._fresh_at = never, -math.inf
        self._content: Hashable = None
        self._first_at, self.repeating = -math.inf, False
        self._first_pose: Floats = np.zeros((1, 3))

    def take(self, content: Hashable, pose: Floats, now: float) -> bool:
        """False for a frozen message. `pose` is where the robot is now, (1, 3), by its own senses."""
        self.repeating = content == self._content
        if not self.repeating:
            self._content, self._first_at, self._first_pose = content, now, pose
        elif (np.abs(frames.relative(self._first_pose, pose)) > (_MOVED_M, _MOVED_M, _TURNED)).any():
            # Then it has told us nothing since it first said this, and coming back to the spot proves nothing.
            self._why, self._fresh_at, self._first_pose = self._frozen, self._first_at, np.array([[1e9, 0.0, 0.0]])
            return False
        self._why, self._fresh_at = self._stopped, now
        return True

    def reject(self, why: str) -> None:
        self._why = why

    def why_stale(self, now: float) -> str | None:
        return self._why if now - self._fresh_at > TIMEOUT_S else None
