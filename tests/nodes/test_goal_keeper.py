import numpy as np
import pytest
from bas_msgs.action import GoTo

from bas_controller.goal_keeper import Ending, GoalKeeper
from bas_core.pilot import Pilot
from bas_core.signals import Rays
from bas_core.spec import Spec

POSE, ANY_HEADING = np.array([[1.0, 2.0, np.pi / 2]]), np.zeros(4)
OPEN = Rays(np.full((1, 28), 6.0), np.ones((1, 28), bool))


def tick(keeper, pose=POSE, running=True, speed=0.0):
    keeper.locate(pose, running)
    return keeper.aim(np.array([[speed, 0.0, 0.0]]), OPEN)


@pytest.fixture
def keeper():
    keeper = GoalKeeper(Pilot(Spec(), 1.0, 1), max_distance=100.0, max_speed=2.0)
    keeper.endings = []
    keeper.on_end = lambda ending, _: keeper.endings.append(ending)
    tick(keeper)
    return keeper


def test_a_goal_in_base_link_is_fixed_in_odom_on_arrival(keeper):
    assert keeper.offer("base_link", np.array([3.0, 0.0]), np.array([1.0, 0, 0, 0])) is None
    goal = tick(keeper, np.array([[1.0, 3.0, 0.0]]))
    np.testing.assert_allclose([*goal.in_base[0], *goal.heading_error], [0, 2, np.pi / 2], atol=1e-9)


def test_an_all_zero_quaternion_is_no_heading(keeper):
    keeper.offer("odom", np.array([3.0, 0.0]), ANY_HEADING)
    assert np.isnan(tick(keeper).heading_error[0])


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
    np.testing.assert_allclose(tick(keeper).in_base[0], [3, 0], atol=1e-9)


def test_no_goal_survives_leaving_run_or_is_taken_outside_it(keeper):
    keeper.offer("odom", np.ones(2), ANY_HEADING)
    tick(keeper, running=False)
    assert "not in `run`" in keeper.offer("odom", np.ones(2), ANY_HEADING)
    assert tick(keeper).speed_limit[0] == 0


@pytest.mark.parametrize(("goal_x", "speed", "blocked"), [(9.0, 0.0, True), (9.0, 0.3, False), (0.2, 0.0, False)])
def test_it_is_blocked_only_with_no_progress_away_from_the_goal(keeper, goal_x, speed, blocked):
    keeper.offer("odom", np.array([goal_x, 0.0]), ANY_HEADING)
    for step in range(100):
        tick(keeper, np.array([[speed * step * 0.02, 0.0, 0.0]]))
    assert keeper.blocked == blocked


@pytest.mark.parametrize(("asked", "limit"), [(0.0, 2.0), (0.5, 0.5), (9.0, 2.0), (np.inf, 2.0)])
def test_a_goal_may_lower_the_speed_limit_and_never_raise_it(keeper, asked, limit):
    keeper.offer("odom", np.zeros(2), ANY_HEADING, asked)
    assert tick(keeper).speed_limit[0] == limit
    assert all("max_speed" in keeper.offer("odom", np.zeros(2), ANY_HEADING, bad) for bad in (-1.0, np.nan))


@pytest.mark.parametrize(
    ("ahead", "yaw", "speed", "reached"),
    [(0.2, 0.1, 0.0, True), (0.2, 0.1, 1.0, False), (0.2, 1.0, 0.0, False), (0.6, 0.0, 0.0, False)],
)
def test_it_is_reached_at_once_only_when_near_aligned_and_at_rest(keeper, ahead, yaw, speed, reached):
    keeper.offer("base_link", np.array([ahead, 0.0]), np.array([np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]))
    for _ in range(25):
        tick(keeper, speed=speed)
    assert (Ending.REACHED in keeper.endings) == reached == (keeper.goal_id == 0)


def test_the_endings_are_the_actions_codes():
    assert all(getattr(GoTo.Result, ending.name) == ending for ending in Ending)
