"""Joint targets, from whichever policy the shield lets drive."""

import numpy as np

from bas_core.arrays import Floats
from bas_core.bundle import Network
from bas_core.observations import Observer
from bas_core.signals import Decision, Estimate, Goal, Rays

_RIPPLE, _RIPPLE_SHARE = 0.06, 0.12  # m/s, or less of a low limit: the agile policy's speed peaks so far above its own
_SETTLED = 0.4  # m/s below which the recovery policy finishes a stop, and stands: the agile one would tremble


class Controller:
    def __init__(self, observer: Observer, agile: Network, recovery: Network) -> None:
        self._observer, self._agile, self._recovery = observer, agile, recovery

    def act(self, frame: Floats, goal: Goal, rays: Rays, estimate: Estimate, decision: Decision) -> Floats:
        """(N, 12) actions; `Observer.targets` turns them into angles."""
        observer, recovering, limit = self._observer, decision.recovering | decision.walking, decision.speed_limit
        if np.count_nonzero(halted := limit == 0):
            recovering |= halted & (np.hypot(*estimate.velocity[:, :2].T) < _SETTLED)
        if (count := np.count_nonzero(recovering)) == len(frame):
            return self._recovery(observer.for_recovery(frame, decision.twist))
        goal = Goal(goal.in_base, goal.heading_error, limit - np.minimum(_RIPPLE_SHARE * limit, _RIPPLE))
        action = self._agile(observer.for_agile(frame, goal, rays, estimate))
        if count:
            action[recovering] = self._recovery(observer.for_recovery(frame[recovering], decision.twist[recovering]))
        return action
