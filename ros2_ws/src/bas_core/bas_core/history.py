"""The last second of proprioception."""

import numpy as np

from bas_core.arrays import Floats, Ints


class History:
    def __init__(self, count: int, steps: int, width: int) -> None:
        self.steps = steps
        # Each frame is stored twice, `steps` apart, so that the window is always one slice.
        self._frames = np.zeros((2 * steps, count, width), np.float32)
        self._next, self._restarted = 0, True
        self._filled = np.zeros(count, np.int64)

    def restart(self, ids: Ints) -> None:
        self._filled[ids], self._restarted = 0, True

    def push(self, frame: Floats) -> None:
        """Add (N, width). A robot's first frame also stands in for the past that it does not have."""
        if self._restarted:
            first, self._restarted = self._filled == 0, False
            self._frames[:, first] = frame[first]
        self._frames[self._next :: self.steps] = frame
        self._next = (self._next + 1) % self.steps
        self._filled += 1

    @property
    def window(self) -> Floats:
        """(N, steps, width), oldest first: a view that the next `push` spoils."""
        return self._frames[self._next : self._next + self.steps].swapaxes(0, 1)

    @property
    def full(self) -> np.ndarray:
        return self._filled >= self.steps
