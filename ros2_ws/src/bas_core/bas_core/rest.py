"""Whether a robot's legs are at rest, by their angles alone: a joint's reported speed is too noisy to tell."""

import numpy as np

from bas_core.arrays import Bools, Floats

AT_REST_S = 0.25
_MOVED = 0.08  # rad


class Rest:
    def __init__(self, count: int) -> None:
        self._rested_q = np.full((count, 12), np.inf)
        self.moved_at = np.full(count, -np.inf)

    def restart(self, q: Floats) -> None:
        """They are known to be at rest in this pose."""
        self._rested_q[:], self.moved_at[:] = q, -np.inf

    def update(self, q: Floats, now: float) -> Bools:
        """(N,) whether no joint has moved for AT_REST_S."""
        if np.count_nonzero(far := np.abs(q - self._rested_q) > _MOVED):
            moved = np.logical_or.reduce(far, axis=1, keepdims=True)
            np.copyto(self._rested_q, q, where=moved)
            np.copyto(self.moved_at, now, where=moved[:, 0])
        return now - self.moved_at >= AT_REST_S
