from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from bas_core import frames
from bas_core.estimator import Odometry
from bas_core.history import History


def test_the_history_is_oldest_first_and_a_restart_forgets():
    history = History(2, 4, 1)
    for value in range(6):
        if value == 4:
            history.restart(np.array([1]))
        history.push(np.full((2, 1), value))
    assert_array_equal(history.window[..., 0], [[2, 3, 4, 5], [4, 4, 4, 5]])
    assert_array_equal(history.full, [True, False])


def test_odometry_starts_at_zero_and_follows_an_arc_across_the_imus_wrap():
    odometry, forward = Odometry(1), np.array([[1.0, 0.0, 0.0]])
    for tick, turned in enumerate(np.linspace(0, np.pi / 2, 101)):
        quat = frames.from_yaw(np.array([2.9 + turned])) * (-1) ** tick
        odometry.update(
            SimpleNamespace(quat=quat, q=np.full((1, 12), 0.3 * np.sin(tick / 3))), forward if tick else None, 0.02
        )
    radius = 2.0 / (np.pi / 2)
    assert_allclose(odometry.pose()[0], [radius, radius, np.pi / 2], atol=0.015)


def test_odometry_does_not_depend_on_when_it_began_to_watch_a_rising_robot():
    ends = []
    for first in range(0, 30, 3):
        odometry = Odometry(1)
        for tick in range(first, 100):
            bent = 0.013 * min(tick, 40) + 0.02 * max(tick - 70, 0)
            state = SimpleNamespace(quat=np.array([[1.0, 0, 0, 0]]), q=np.full((1, 12), bent + 0.005 * (tick > 70)))
            odometry.update(state, np.array([[1.0, 0.0, 0.0]]) if tick > 70 else None, 0.02)
        ends.append(odometry.xy[0, 0])
    assert_allclose(ends, 0.02 * 25.5)  # from the fourth tick of motion, when the joints have moved 0.08 rad
