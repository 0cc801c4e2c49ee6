"""The recovery policy at zero twist. It needs nothing but the robot's own state, so it works with every node dead."""

import math

import numpy as np

from bas_core.arrays import Floats
from bas_core.bundle import Network
from bas_core.observations import Observer
from bas_core.plausible import check_action
from bas_core.signals import RobotState


class Brake:
    def __init__(self, observer: Observer, recovery: Network) -> None:
        self._observer, self._recovery = observer, recovery
        self._due = -math.inf
        self.targets: Floats | None = None  # None if the policy itself gives nonsense

    def is_due(self, now: float) -> bool:
        return now >= self._due - 0.001

    def step(self, state: RobotState, now: float) -> None:
        observer, tick_s = self._observer, self._observer.spec.tick_s
        self._due = (self._due if now - self._due < tick_s / 2 else now) + tick_s
        action = self._recovery(observer.for_recovery(observer.for_history(state), np.zeros((1, 3))))
        self.targets = None if check_action(action) else observer.targets(action)[0]
