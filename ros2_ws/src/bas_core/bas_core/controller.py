"""Joint targets, from whichever policy the shield lets drive."""

import numpy as np

from bas_core.arrays import Floats
from bas_core.bundle import Network
from bas_core.observations import Observer
from bas_core.signals import Decision, Estimate, Goal, Rays


class Controller:
    def __init__(self, observer: Observer, agile: Network, recovery: Network) -> None:
        self._observer, self._agile, self._recovery = observer, agile, recovery

    def act(self, frame: Floats, goal: Goal, rays: Rays, estimate: Estimate, decision: Decision) -> Floats:
        """(N, 12) actions; `Observer.targets` turns them into angles."""
        observer, recovering = self._observer, decision.recovering | decision.walking
        if (count := np.count_nonzero(recovering)) == len(frame):
            return self._recovery(observer.for_recovery(frame, decision.twist))
        goal = Goal(goal.in_base, goal.heading_error, decision.speed_limit)
        action = self._agile(observer.for_agile(frame, goal, rays, estimate))
        if count:
            action[recovering] = self._recovery(observer.for_recovery(frame[recovering], decision.twist[recovering]))
        return action
