"""Foot contacts from sensors that have no unit, and an offset of their own that drifts."""

import numpy as np

from bas_core.arrays import Bools, Floats

_THRESHOLD = 20.0  # counts above the unloaded reading
_DRIFT = 0.2  # counts a second by which that reading is allowed to rise


class ContactDetector:
    def __init__(self) -> None:
        self._unloaded, self._updated_at = np.full(4, np.inf), np.inf
        self.contacts: Bools = np.zeros(4, bool)

    def update(self, force: Floats, now: float) -> None:
        """The lowest recent reading is taken as unloaded. It does not creep up under a clear load."""
        elapsed_s, self._updated_at = max(now - self._updated_at, 0.0), now
        creep = _DRIFT * elapsed_s * (force - self._unloaded < 2 * _THRESHOLD)
        self._unloaded = np.minimum(self._unloaded + creep, force)
        self.contacts = force - self._unloaded > _THRESHOLD
