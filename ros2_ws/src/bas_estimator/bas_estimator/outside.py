"""Odometry from another source, as a correction to our own, which carries it from one message to the next."""

import math

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.faults import Cause, Trouble
from bas_core.freshness import TIMEOUT_S, Freshness
from bas_core.plausible import check_pose

_JUMP = np.array([0.25, 0.25, 0.25])  # m, m and rad by which one message may disagree with our own step


class OutsideOdometry:
    """Only its steps are used, so `odom` still starts at the robot, and a jump never gets into it."""

    def __init__(self) -> None:
        self.freshness = Freshness(
            "no outside odometry has come", "the outside odometry stopped", "the outside odometry repeats one pose"
        )
        self._last: tuple[Floats, Floats] | None = None  # its pose and ours, at one moment
        self._corrected: Floats = np.zeros((1, 3))  # where the robot was in `odom` at that moment
        self._jump, self._jumped_at = "", -math.inf

    def take(self, theirs: Floats, ours: Floats, now: float) -> None:
        """Two (1, 3) planar poses of one moment, each in its own frame."""
        if check_pose(theirs):
            self.freshness.reject("the outside odometry holds NaN or an absurd number")
            return
        self.freshness.take(theirs.tobytes(), ours, now)
        if self.freshness.repeating:
            return
        corrected = self.correct(ours)
        if self._last:
            claimed = frames.compose(self._corrected, frames.relative(self._last[0], theirs))
            gap = frames.relative(corrected, claimed)[0]
            if (np.abs(gap) < _JUMP).all():
                corrected = claimed
            else:
                self._jump = f"the outside odometry jumped by {math.hypot(*gap[:2]):.2f} m and {abs(gap[2]):.2f} rad"
                self._jumped_at = now
        self._last, self._corrected = (theirs, ours), corrected

    def correct(self, ours: Floats) -> Floats:
        """(1, 3) the pose in `odom` for one of our own."""
        return frames.compose(self._corrected, frames.relative(self._last[1], ours)) if self._last else ours

    def trouble(self, now: float) -> Trouble | None:
        why = self._jump if now - self._jumped_at < TIMEOUT_S else self.freshness.why_stale(now)
        return Trouble(Cause.ODOMETRY, why) if why else None
