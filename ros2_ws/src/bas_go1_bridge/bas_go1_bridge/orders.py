"""The newest joint command from the rest of the graph, and whether it may be followed."""

import math

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.faults import Cause, Trouble
from bas_core.plausible import check_targets

TIMEOUT_S = 0.088  # from the state that a command answers: three lost ticks are ridden out
_OVERDUE_S = 0.035  # since the last one came
_CONTROLLER_SILENT = Trouble(Cause.SILENT, "the controller is silent")


class Orders:
    def __init__(self) -> None:
        self.targets = go1.BRACED_POSE
        self._asked_at = self._came_at = -math.inf
        self._trouble: Trouble | None = None
        self._silence, self._silence_at = _CONTROLLER_SILENT, -math.inf

    def take(self, targets: Floats, trouble: Trouble | None, asked_at: float, now: float) -> None:
        """`asked_at` is the time of the state that it answers. Word of a silent node only explains a time-out."""
        if trouble and trouble.cause is Cause.SILENT:
            self._silence, self._silence_at = trouble, asked_at
        elif asked_at >= self._asked_at:
            self._asked_at, self._came_at, self._trouble = asked_at, now, trouble or check_targets(targets)
            if not self._trouble:
                self.targets = targets

    @property
    def heard(self) -> bool:
        """A tick has been through every node. None takes one before its models are loaded and warmed up."""
        return self._came_at > -math.inf

    def overdue(self, now: float) -> bool:
        return now - self._came_at > _OVERDUE_S

    def trouble(self, now: float) -> Trouble | None:
        if now - self._asked_at <= TIMEOUT_S:
            return self._trouble
        return self._silence if now - self._silence_at <= TIMEOUT_S else _CONTROLLER_SILENT
