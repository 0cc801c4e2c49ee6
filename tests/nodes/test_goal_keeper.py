import numpy as np
import pytest

from bas_controller.goal_keeper import GoalKeeper

POSE, ANY_HEADING = np.array([[1.0, 2.0, np.pi / 2]]), np.zeros(4)


@pytest.fixture
def keeper():
    keeper = GoalKeeper(blocked_after_s=1.0, max_distance=100.0)
    keeper.update(POSE, True, 2.0, 0.02)
    return keeper


def test_a_goal_in_base_link_is_fixed_in_odom_on_arrival(keeper):
    assert keeper.offer("base_link", np.array([3.0, 0.0]), np.array([1.0, 0, 0, 0])) is None
    goal = keeper.update(np.array([[1.0, 3.0, 0.0]]), True, 2.0, 0.02)
    np.testing.assert_allclose([*goal.in_base[0], *goal.heading_error], [0, 2, np.pi / 2], atol=1e-9)


def test_an_all_zero_quaternion_is_no_heading(keeper):
    keeper.offer("odom", np.array([3.0, 0.0]), ANY_HEADING)
    assert np.isnan(keeper.update(POSE, True, 2.0, 0.02).heading_error[0])


@pytest.mark.parametrize(
    ("frame", "position", "quat", "said"),
    [
        ("map", [1, 1, 0], ANY_HEADING, "'map'"),
        ("odom", [np.nan, 0, 0], ANY_HEADING, "NaN"),
        ("odom", [0, 0, np.inf], ANY_HEADING, "infinity"),
        ("odom", [0, 0, 0], np.array([np.nan, 0, 0, 0]), "NaN"),
        ("odom", [1, 2002, 0], ANY_HEADING, "2000 m away"),
        ("base_link", [1e308, -1e308, 0], ANY_HEADING, "m away"),
    ],
)
def test_a_bad_goal_is_refused_and_the_last_one_stays(keeper, frame, position, quat, said):
    keeper.offer("odom", np.array([1.0, 5.0, 0.0]), ANY_HEADING)
    assert said in keeper.offer(frame, np.array(position, float), quat)
    np.testing.assert_allclose(keeper.update(POSE, True, 2.0, 0.02).in_base[0], [3, 0], atol=1e-9)


def test_no_goal_survives_leaving_run_or_is_taken_outside_it(keeper):
    keeper.offer("odom", np.ones(2), ANY_HEADING)
    keeper.update(POSE, False, 2.0, 0.02)
    assert "not in `run`" in keeper.offer("odom", np.ones(2), ANY_HEADING)
    assert keeper.update(POSE, True, 2.0, 0.02).speed_limit[0] == 0


@pytest.mark.parametrize(("goal_x", "speed", "blocked"), [(9.0, 0.0, True), (9.0, 0.3, False), (0.2, 0.0, False)])
def test_it_is_blocked_only_with_no_progress_away_from_the_goal(keeper, goal_x, speed, blocked):
    keeper.offer("odom", np.array([goal_x, 0.0]), ANY_HEADING)
    for tick in range(100):
        keeper.update(np.array([[speed * tick * 0.02, 0.0, 0.0]]), True, 2.0, 0.02)
    assert keeper.blocked == blocked
