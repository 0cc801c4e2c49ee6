import numpy as np
import pytest

from bas_core.controller import Controller
from bas_core.observations import Observer
from bas_core.signals import Decision, Estimate, Goal, Rays
from bas_core.spec import Spec

OBSERVER = Observer(Spec())
BY_RECOVERY = -1.0


def limits_given(limits, speeds):
    """The limit that the agile policy got for each robot, or BY_RECOVERY."""
    count, limits, no = len(limits), np.array(limits), np.zeros(len(limits), bool)
    controller = Controller(
        OBSERVER, lambda batch: batch[:, OBSERVER.agile["speed_limit"]], lambda batch: 0 * batch[:, :1] + BY_RECOVERY
    )
    ranges = np.full((count, Spec().rays.sectors), 6.0)
    return controller.act(
        np.zeros((count, OBSERVER.frame.size)),
        Goal(np.ones((count, 2)), np.full(count, np.nan), limits),
        Rays(ranges, ranges > 0),
        Estimate(np.zeros((count, 5)), np.array(speeds)[:, None] * (0.6, -0.8, 0.0)),
        Decision(np.zeros(count), limits, no, no, np.zeros((count, 3))),
    )[:, 0]


def test_the_agile_policy_brakes_and_the_recovery_policy_stands():
    assert limits_given([0.0, 0.0, 0.0], [2.0, 0.45, 0.399]) == pytest.approx([0, 0, BY_RECOVERY], abs=0.01)


def test_only_the_targets_of_a_robot_that_stands_still_follow_slowly():
    assert limits_given([0.0, 0.0, 1.0], [0.0, 0.2, 0.0]) == pytest.approx(
        [0.08 * BY_RECOVERY, 0.25 * BY_RECOVERY, 0.94]
    )


def test_the_agile_policy_gets_a_little_less_than_the_limit_and_never_none():
    assert limits_given([0.05, 0.5, 2.0, np.inf], [0.0] * 4) == pytest.approx([0.044, 0.44, 1.94, Spec().top_speed])
