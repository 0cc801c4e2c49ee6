"""Foot contacts from sensors that have no unit, and an offset of their own that drifts."""

import numpy as np

from bas_core.arrays import Bools, Floats

_THRESHOLD = 20.0  # counts above the unloaded reading
_DRIFT = 0.2  # counts a second by which that reading is allowed to rise


class ContactDetector:
    def __init__(self) -> None:
        self._unloaded = np.full(4, np.inf)

    def update(self, force: Floats, elapsed_s: float) -> Bools:
        """The lowest recent reading is taken as unloaded. It does not creep up under a clear load."""
        creep = _DRIFT * elapsed_s * (force - self._unloaded < 2 * _THRESHOLD)
        self._unloaded = np.minimum(self._unloaded + creep, force)
        return force - self._unloaded > _THRESHOLD
