"""Foot contacts from sensors that have no unit, and an offset of their own that drifts."""

import numpy as np

from bas_core.arrays import Bools, Floats

_THRESHOLD = 20.0  # counts above the unloaded reading
_WINDOW_S = 0.5  # every foot of a stepping robot is lifted within it
_MOST_RISE = 12.0  # counts a window, so that a foot that did stay down costs little


class ContactDetector:
    """The lowest reading is taken as unloaded. Only a robot that steps can show that it has drifted upwards."""

    def __init__(self) -> None:
        self._unloaded, self._lowest = np.full((2, 4), np.inf)
        self._last: Floats = np.full(4, -np.inf)
        self._window_began = -np.inf
        self.contacts: Bools = np.zeros(4, bool)

    def update(self, force: Floats, stepping: bool, now: float) -> None:
        believed, self._last = np.maximum(force, self._last), force  # one low packet proves nothing
        self._unloaded, self._lowest = np.minimum(self._unloaded, believed), np.minimum(self._lowest, believed)
        if not stepping or now - self._window_began >= _WINDOW_S:
            if stepping:
                self._unloaded = np.minimum(self._unloaded + _MOST_RISE, self._lowest)
            self._window_began, self._lowest = now, believed
        self.contacts = force - self._unloaded > _THRESHOLD
