"""The way to a goal, for a robot that is a point and goes where it is sent."""

import numpy as np
import pytest

from bas_core import frames
from bas_core.pilot import Pilot
from bas_core.route import route
from bas_core.signals import Rays, Scan
from bas_core.spec import Spec
from bas_sim import obstacles, rooms

FOV, SPEED, TICK_S = np.array([1.5]), 1.5, 0.02
OPEN = Rays(np.full((1, 28), 6.0), np.ones((1, 28), bool))
PEN = [obstacles.wall(*ends) for ends in [((3, -1), (3, 1)), ((3, 1), (5, 1)), ((5, 1), (5, -1)), ((5, -1), (3, -1))]]


def travel(shapes, goal, yaw=0.0, seconds=20.0):
    """Yields the pilot, the pose and the time. It turns at 3 rad/s, and moves as far as it faces the right way."""
    pilot, pose, shapes = Pilot(Spec(), 4.0, 1), np.array([[0.0, 0.0, yaw]]), np.array(shapes)[None]
    for time_s in np.arange(0, seconds, TICK_S):
        pilot.chart.add(Scan.of_ranges(pose, FOV, obstacles.exact_scan(shapes, pose, FOV, 6.0)), time_s)
        x, y = pilot.aim(np.array([[*goal, np.nan]]), np.array([SPEED]), pose, np.ones((1, 3)), OPEN, time_s).in_base[0]
        bearing, step = np.arctan2(y, x), TICK_S * min(SPEED, 3 * np.hypot(x, y))
        pose = frames.compose(pose, np.array([[step * (abs(bearing) < 0.3), 0.0, np.clip(bearing, -0.06, 0.06)]]))
        yield pilot, pose[0], time_s


@pytest.mark.parametrize("seed", range(len(rooms.ROOMS)))
def test_it_finds_the_way_through_rooms_and_does_not_give_up(seed):
    shapes, goal, yaw = rooms.draw_room(np.random.default_rng(seed), seed)
    for pilot, pose, _ in travel(shapes, goal, yaw):
        assert not pilot.hopeless[0]
        if np.linalg.norm(pose[:2] - goal) < 0.3:
            return
    pytest.fail("it never arrived")


def test_before_a_closed_pen_it_is_soon_blocked_and_gives_up_once_it_has_been_round():
    states = [(pilot.blocked[0], pilot.hopeless[0], *pose[:2]) for pilot, pose, _ in travel(PEN, (4.0, 0.0))]
    blocked, hopeless, x, y = np.transpose(states)
    assert 4 < blocked.argmax() * TICK_S < 9 and hopeless[-1] and x[: hopeless.argmax()].max() > 5
    assert np.maximum(np.abs(x - 4), np.abs(y)).min() > 1.2


@pytest.mark.parametrize(("gap", "found"), [(0.4, False), (0.8, True)])
def test_a_route_takes_only_a_gap_that_the_robot_fits_through(gap, found):
    angles = np.linspace(gap / 4, 2 * np.pi - gap / 4, 200) + np.pi / 2
    waypoint, length, leads, _ = route(
        2 * np.column_stack([np.cos(angles), np.sin(angles)]), np.zeros(3), np.array([4.0, 0])
    )
    assert leads == found
    assert waypoint[1] > 1 and 6.5 < length < 9 if found else waypoint == pytest.approx((1.15, 0), abs=0.15)


@pytest.mark.parametrize("seed", range(20))
def test_among_any_points_a_route_is_no_shorter_than_the_straight_line(seed):
    rng = np.random.default_rng(seed)
    pose, points = rng.uniform(-50, 50, 3), rng.normal(0, 4, (rng.integers(400), 2))
    goal = pose[:2] + rng.normal(size=2) * rng.choice((0.1, 4, 100))
    waypoint, length, *_ = route(pose[:2] + points, pose, goal)
    assert np.linalg.norm(waypoint - pose[:2]) < 4.1 and length > np.linalg.norm(goal - pose[:2]) - 1e-6


@pytest.mark.parametrize(("room", "slowly"), [(0.9, True), (6.0, False)])
def test_after_turning_about_with_little_room_it_sets_off_slowly_for_a_while(room, slowly):
    pilot, rays = Pilot(Spec(), 4.0, 1), Rays(np.full((1, 28), room), OPEN.seen)

    def aim(yaw):
        pose = np.array([[0.0, 0.0, yaw]])
        return pilot.aim(np.array([[6.0, 0.0, np.nan]]), np.array([np.inf]), pose, np.zeros((1, 3)), rays, 0.0)

    assert abs([aim(3.0) for _ in range(40)][-1].walk[0, 2]) > 1
    limits = [aim(0.0).speed_limit[0] for _ in range(90)]
    assert (max(limits[:70]) < 1) == slowly and limits[-1] >= 1


@pytest.mark.parametrize(("yaw", "holds_its_place"), [(1.0, True), (0.1, False)])
def test_at_its_goal_it_holds_its_place_only_while_it_has_far_to_turn(yaw, holds_its_place):
    goal = Pilot(Spec(), 4.0, 1).aim(np.array([[-0.1, 0.05, yaw]]), np.ones(1), *np.zeros((2, 1, 3)), OPEN, 0.0)
    assert goal.walk[0, :2].any() == holds_its_place and goal.walk[0, 2] > 0
