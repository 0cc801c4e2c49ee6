"""What makes a gait fit for a real robot, whatever the task. Each term gives (N,); see GaitWeights."""

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_training.tasks.motion import Motion


def _squares(x: Floats) -> Floats:
    return np.einsum("ni,ni->n", x, x)


def _short_of(wanted: float, x: Floats) -> Floats:
    return np.maximum(wanted - x, 0.0)


def torque(m: Motion) -> Floats:
    return _squares(m.torque)


def action_rate(m: Motion) -> Floats:
    return _squares(m.action_change)


def rocking(m: Motion) -> Floats:
    return _squares(m.angular_velocity[:, :2])


def bouncing(m: Motion) -> Floats:
    return m.velocity[:, 2] ** 2


def tilt(m: Motion) -> Floats:
    return _squares(m.rotation[:, 2, :2])


def crouching(m: Motion) -> Floats:
    return _short_of(0.28, m.position[:, 2])


def splay(m: Motion) -> Floats:
    return _squares(m.q[:, ::3])


def out_of_range(m: Motion) -> Floats:
    near_stop = _short_of(0.05, np.minimum(m.q - go1.JOINT_LOW, go1.JOINT_HIGH - m.q))
    return (m.excess + 5 * near_stop).sum(1)


def low_knees(m: Motion) -> Floats:
    return _short_of(0.07, m.knees[..., 2]).sum(1)


def crossed_legs(m: Motion) -> Floats:
    """Legs pass through each other in training, and trip on a real robot."""
    one, other = [0, 2, 0, 1], [1, 3, 2, 3]  # left and right, then front and rear
    shins = (m.knees + m.feet) / 2
    total = np.zeros(len(shins))
    for a, b in ((m.feet, m.feet), (shins, m.feet), (m.knees, m.feet), (m.knees, shins), (shins, shins)):
        gap = a[:, one] - b[:, other]
        total += _short_of(0.08, np.sqrt(np.einsum("nli,nli->nl", gap, gap))).sum(1)
    return total


def dragging(m: Motion) -> Floats:
    """A foot that moves should be 6 cm up. This covers slipping too."""
    lowness = np.minimum(_short_of(1.0, (m.feet[..., 2] - go1.FOOT_RADIUS) / 0.06), 1.0)
    return (lowness * np.hypot(m.foot_velocity[..., 0], m.foot_velocity[..., 1])).sum(1)


def air_time(m: Motion) -> Floats:
    return ((np.minimum(m.landed_after, 0.22) - 0.11) * (m.landed_after > 0)).sum(1) * ~m.resting


def low_steps(m: Motion) -> Floats:
    """Shuffling keeps the speed steadiest, and trips on the first cable."""
    return (_short_of(0.06, m.step_height) * (m.landed_after > 0)).sum(1) * ~m.resting


def off_trot(m: Motion) -> Floats:
    hanging = (m.air_time > 0.45).sum(1)
    return ((m.contacts[:, [0, 1]] != m.contacts[:, [3, 2]]).sum(1) + 4 * hanging).astype(float)


def fidgeting(m: Motion) -> Floats:
    return np.abs(m.dq).sum(1) * m.resting


def lifted_at_rest(m: Motion) -> Floats:
    return (~m.contacts).sum(1) * m.resting.astype(float)


def pose_at_rest(m: Motion) -> Floats:
    return np.abs(m.q - go1.STANDING_POSE).sum(1) * m.resting
