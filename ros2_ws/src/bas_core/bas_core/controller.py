"""Joint targets, from whichever policy the shield lets drive."""

import numpy as np

from bas_core.arrays import Bools, Floats
from bas_core.bundle import Network
from bas_core.observations import Observer
from bas_core.signals import Decision, Estimate, Goal, Rays

_RIPPLE, _RIPPLE_SHARE = 0.06, 0.12  # m/s, or less of a low limit: the agile policy's speed peaks so far above its own
_SETTLED = 0.4  # m/s below which the recovery policy finishes a stop, and stands: the agile one would tremble
_REACH, _MOST_KEPT = 0.15, 0.92  # m at which turning counts as speed; and of the last targets, in each tick


class Controller:
    def __init__(self, observer: Observer, agile: Network, recovery: Network) -> None:
        self._observer, self._agile, self._recovery = observer, agile, recovery

    def act(self, frame: Floats, goal: Goal, rays: Rays, estimate: Estimate, decision: Decision) -> Floats:
        """(N, 12) actions; `Observer.targets` turns them into angles."""
        recovering = decision.recovering | decision.walking
        if not np.count_nonzero(halted := decision.speed_limit == 0):
            return self._drive(frame, goal, rays, estimate, decision, recovering)
        speed, layout = np.hypot(*estimate.velocity[:, :2].T), self._observer.frame
        action = self._drive(frame, goal, rays, estimate, decision, recovering | (halted & (speed < _SETTLED)))
        # The stiller a standing robot is, the more slowly its targets follow. Noise and delay would make it tremble.
        motion = (speed**2 + ((_REACH * frame[:, layout["gyro"]]) ** 2).sum(axis=1)) / _SETTLED**2
        kept = (halted & ~decision.twist.any(axis=1)) * np.clip(1 - motion, 0.0, _MOST_KEPT)
        return action + kept[:, None] * (frame[:, layout["last_action"]] - action)

    def _drive(
        self, frame: Floats, goal: Goal, rays: Rays, estimate: Estimate, decision: Decision, recovering: Bools
    ) -> Floats:
        observer, limit = self._observer, decision.speed_limit
        if (count := np.count_nonzero(recovering)) == len(frame):
            return self._recovery(observer.for_recovery(frame, decision.twist))
        goal = Goal(goal.in_base, goal.heading_error, limit - np.minimum(_RIPPLE_SHARE * limit, _RIPPLE))
        action = self._agile(observer.for_agile(frame, goal, rays, estimate))
        if count:
            action[recovering] = self._recovery(observer.for_recovery(frame[recovering], decision.twist[recovering]))
        return action
