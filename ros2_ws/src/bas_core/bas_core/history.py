"""The last second of proprioception."""

import numpy as np

from bas_core.arrays import Floats, Ints


class History:
    def __init__(self, count: int, steps: int, width: int) -> None:
        self.steps = steps
        # Each frame is stored twice, `steps` apart, so that the window is always one slice.
        self._frames = np.zeros((count, 2 * steps, width), np.float32)
        self._next = 0
        self._filled = np.zeros(count, np.int64)

    def restart(self, ids: Ints) -> None:
        self._filled[ids] = 0

    def push(self, frame: Floats) -> None:
        """Add (N, width). A robot's first frame also stands in for the past that it does not have."""
        first = self._filled == 0
        self._frames[first] = frame[first, None]
        self._frames[:, self._next] = self._frames[:, self._next + self.steps] = frame
        self._next = (self._next + 1) % self.steps
        self._filled += 1

    @property
    def window(self) -> Floats:
        """(N, steps, width), oldest first: a view that the next `push` spoils."""
        return self._frames[:, self._next : self._next + self.steps]

    @property
    def full(self) -> np.ndarray:
        return self._filled >= self.steps
