"""The limits on what is sent to a motor. The bridge applies them, and so does every simulation."""

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats, clamp


def safe_range(targets: Floats) -> Floats:
    """(..., 12) targets inside both the SDK's limits and the joints' ranges."""
    return clamp(targets, go1.TARGET_LOW, go1.TARGET_HIGH)


def limit_torque(targets: Floats, q: Floats, dq: Floats, kp: Floats | float, kd: Floats | float) -> Floats:
    """(..., 12) the nearest targets at which kp (target - q) - kd dq is within the rated torque."""
    stiffness = np.maximum(kp, go1.KP_STEP)
    torque_free = q + kd * dq / stiffness
    reach = go1.RATED_TORQUE / stiffness
    return clamp(targets, torque_free - reach, torque_free + reach)
