"""What passes between the link and the supervisor. Joints are in the order of `go1.JOINT_NAMES`."""

from dataclasses import dataclass

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats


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


@dataclass(frozen=True)
class MotorCommand:
    targets: Floats
    kp: float
    kd: float


DAMPING = MotorCommand(np.zeros(12), 0.0, go1.DAMPING_KD)
