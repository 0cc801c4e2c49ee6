"""The motors: their PD loop, torque-speed curve and friction."""

import numba
import numpy as np

from bas_core import go1
from bas_core.arrays import Bools, Floats, Ints

_RATED, _NO_LOAD_SPEED = go1.RATED_TORQUE, go1.NO_LOAD_SPEED
_FADE = 1 - go1.FULL_TORQUE_SPEED_SHARE
_STICKING_SPEED = 0.5  # rad/s; friction fades in up to it, which keeps training's explicit step stable

# The second axis of a command array, (N, 4, 12).
TARGET, KP, KD, FEED_FORWARD = range(4)


@numba.njit(cache=True, fastmath=True, inline="always")
def available_torque(wanted: Floats, dq: Floats, rated: Floats, no_load_speed: Floats) -> Floats:
    """The torque-speed curve, for numbers or arrays. It limits only a motor that drives, and not one that brakes."""
    return rated * np.minimum(np.maximum((1 - np.abs(dq) / no_load_speed) / _FADE, wanted * dq <= 0), 1.0)


@numba.njit(cache=True, fastmath=True)
def apply_torques(
    commands: Floats,
    earlier_commands: Floats,
    step: int,
    steps: Ints,
    duration_s: float,
    delay_s: Floats,
    strength: Floats,
    friction: Floats,
    offset: Floats,
    qpos: Floats,
    qvel: Floats,
    qpos_index: Ints,
    qvel_index: Ints,
    torque: Floats,
    applied: Floats,
) -> Bools:
    """For one of the `steps` into which each robot divides a command's duration. Returns those that have one left.

    It writes each motor's `torque`, and that less friction to `applied`. Until its delay is over, a robot obeys the
    earlier command.
    """
    moving = steps > step
    for i in range(len(commands)):
        if not moving[i]:
            continue
        command = earlier_commands[i] if delay_s[i] > (step + 0.5) * duration_s / steps[i] else commands[i]
        for j in range(12):
            q, dq = qpos[i, qpos_index[j]] + offset[i, j], qvel[i, qvel_index[j]]
            wanted = command[KP, j] * (command[TARGET, j] - q) - command[KD, j] * dq + command[FEED_FORWARD, j]
            limit = available_torque(wanted, dq, _RATED[j], _NO_LOAD_SPEED[j])
            torque[i, j] = strength[i, j] * min(max(wanted, -limit), limit)
            drag = friction[i, j] * min(max(dq / _STICKING_SPEED, -1.0), 1.0)
            applied[i, qvel_index[j]] = torque[i, j] - drag
    return moving
