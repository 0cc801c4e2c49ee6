"""The recovery task's own terms. Each gives (N,); see RecoveryWeights."""

from dataclasses import dataclass

import numpy as np

from bas_core.arrays import Bools, Floats


@dataclass(frozen=True)
class Tracking:
    speed_error: Floats  # m/s
    turn_error: Floats  # rad/s
    fallen: Bools


def alive(t: Tracking) -> Floats:
    return np.ones(len(t.fallen))


def speed_tracking(t: Tracking) -> Floats:
    return np.exp(-((t.speed_error / 0.45) ** 2))


def turn_tracking(t: Tracking) -> Floats:
    return 1 / (1 + (t.turn_error / 0.6) ** 2)


def speed_error(t: Tracking) -> Floats:
    """Far from the wanted speed `speed_tracking` is flat. This is what makes it set off, and brake hard."""
    return np.minimum(t.speed_error, 1.0 + 0.3 * t.speed_error)


def turn_error(t: Tracking) -> Floats:
    return t.turn_error


def fall(t: Tracking) -> Floats:
    return t.fallen.astype(float)
