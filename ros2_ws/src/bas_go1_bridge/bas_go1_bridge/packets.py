"""What passes between the link and the supervisor. Joints are in the order of `go1.JOINT_NAMES`."""

from dataclasses import dataclass

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.motors import limit_torque, safe_range


@dataclass(frozen=True)
class Reading:
    tick_ms: int  # the robot's own clock
    quat: Floats  # w, x, y, z
    gyro: Floats
    acceleration: Floats
    q: Floats
    dq: Floats
    torque: Floats
    foot_force: Floats
    temperature: Floats  # °C, of each motor
    overheated: np.ndarray  # each motor's own verdict
    charge: int  # % left in the battery; 0 if it is not reported
    remote: bytes  # the remote's 40 bytes


@dataclass(frozen=True)
class MotorCommand:
    targets: Floats
    kp: Floats  # one for each joint
    kd: float

    @classmethod
    def limited(cls, targets: Floats, kp: float, kd: float, reading: Reading) -> "MotorCommand":
        """The nearest command whose targets are in the safe range, and whose spring asks no more than the rated torque.

        A joint that is itself far outside the range cannot have both by its target alone, and gets a lower Kp.
        """
        q, dq = reading.q, reading.dq
        targets = safe_range(targets)
        if np.count_nonzero(np.abs(kp * (targets - q) - kd * dq) <= go1.RATED_TORQUE) == len(q):
            return cls(targets, np.full(len(q), kp), kd)
        targets = safe_range(limit_torque(targets, q, dq, kp, kd))
        spring = kp * (targets - q)
        room = np.maximum(go1.RATED_TORQUE + np.sign(spring) * kd * dq, 0.0) + 1e-9
        return cls(targets, kp * (room / np.maximum(np.abs(spring), room)), kd)

    @property
    def stiff(self) -> bool:
        return bool(np.count_nonzero(self.kp))

    def targets_at(self, kp: float, q: Floats) -> Floats:
        """The targets that would give the same spring torque with this gain."""
        return q + (self.targets - q) * (self.kp / kp)


DAMPING = MotorCommand(go1.LYING_POSE, np.zeros(12), go1.DAMPING_KD)
