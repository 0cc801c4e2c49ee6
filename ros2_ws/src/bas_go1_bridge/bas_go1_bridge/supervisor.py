"""The state machine that has the last word on the motors. It has no ROS in it, and is given its clock."""

import math
from enum import IntEnum

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.motors import limit_torque, safe_range
from bas_core.spec import Spec
from bas_go1_bridge.packets import DAMPING, MotorCommand, Reading

_TUCK_S, _PUSH_S = 0.6, 1.4
_LYING_CALF = -2.4  # rad
LINK_TIMEOUT_S = 0.1
COMMAND_TIMEOUT_S = 0.2
_UPRIGHT = math.cos(math.radians(60))


class Mode(IntEnum):
    LIMP = 0
    RISING = 1
    STAND = 2
    RUN = 3


class Supervisor:
    """A request returns None if it is granted, and otherwise the reason why not."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self.mode = Mode.LIMP
        self.reason = "started"  # for the mode
        self.reading: Reading | None = None
        self._since = self._read_at = self._commanded_at = -math.inf
        self._targets = self._rise_from = go1.BRACED_POSE

    def take_reading(self, reading: Reading, now: float) -> bool:
        """False for one that holds NaN or no orientation; it counts as a lost packet."""
        total = reading.gyro.sum() + reading.q.sum() + reading.dq.sum()
        if sound := math.isfinite(total) and bool(abs(reading.quat @ reading.quat - 1) < 0.1):
            self.reading, self._read_at = reading, now
        return sound

    def take_targets(self, targets: Floats, now: float) -> None:
        """Targets that hold NaN or infinity count as none."""
        if np.isfinite(targets).all():
            self._targets, self._commanded_at = safe_range(targets), now

    def stand(self, now: float) -> str | None:
        if self.mode != Mode.LIMP:
            return f"the robot is in `{self.mode.name.lower()}`, not limp"
        if (trouble := self._trouble(now)) or self.reading is None:
            return trouble
        self._rise_from = self.reading.q
        self._enter(Mode.RISING, "asked", now)
        return None

    def run(self, now: float) -> str | None:
        if self.mode != Mode.STAND:
            return f"the robot is in `{self.mode.name.lower()}`; it must stand first"
        if now - self._since < self._spec.history_steps * self._spec.tick_s:
            return "the robot has not yet stood for the length of the estimator's history"
        if now - self._commanded_at > COMMAND_TIMEOUT_S:
            return "no commands are coming: check the camera and the other nodes"
        self._enter(Mode.RUN, "asked", now)
        return None

    def limp(self, now: float) -> None:
        self._enter(Mode.LIMP, "asked", now)

    def command(self, now: float) -> MotorCommand:
        """What the motors must be told now."""
        if self.mode != Mode.LIMP and (trouble := self._trouble(now)):
            self._enter(Mode.LIMP, trouble, now)
        if self.mode == Mode.RISING and now - self._since >= _TUCK_S + _PUSH_S:
            self._enter(Mode.STAND, "risen", now)
        if self.mode == Mode.LIMP or self.reading is None:
            return DAMPING

        targets, kp, kd = go1.BRACED_POSE, go1.STAND_KP, go1.STAND_KD
        if self.mode == Mode.RISING:
            targets = self._rising(now - self._since)
        elif self.mode == Mode.RUN:
            targets, kp, kd = self._targets, self._spec.kp, self._spec.kd
        return MotorCommand(limit_torque(targets, self.reading.q, self.reading.dq, kp, kd), kp, kd)

    def _rising(self, elapsed_s: float) -> Floats:
        """Feet cannot move once they bear the robot, so one that lies first puts them where they will stand."""
        crouch = go1.CROUCHED_POSE if self._rise_from[2::3].mean() < _LYING_CALF else self._rise_from
        tuck, push = (1 - np.cos(np.pi * np.clip([elapsed_s / _TUCK_S, (elapsed_s - _TUCK_S) / _PUSH_S], 0, 1))) / 2
        return self._rise_from + tuck * (crouch - self._rise_from) + push * (go1.BRACED_POSE - crouch)

    def _trouble(self, now: float) -> str | None:
        if self.reading is None or now - self._read_at > LINK_TIMEOUT_S:
            return "no packet from the robot"
        _, x, y, _ = self.reading.quat
        if 1 - 2 * (x * x + y * y) < _UPRIGHT:
            return "the robot is not upright"
        if self.mode == Mode.RUN and now - self._commanded_at > COMMAND_TIMEOUT_S:
            return "the commands stopped"
        return None

    def _enter(self, mode: Mode, reason: str, now: float) -> None:
        self.mode, self.reason, self._since = mode, reason, now
