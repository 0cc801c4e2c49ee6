"""Whom the robot follows, and how fast: without a robot."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bas_controller.goal_keeper import GoalKeeper
from bas_controller.helm import Helm
from bas_core.faults import Trouble
from bas_core.headroom import Headroom
from bas_core.pilot import Pilot
from bas_core.signals import Estimate, Goal, Rays, Source
from bas_core.spec import Spec
from bas_core.steering import Steering
from bas_sim import obstacles
from bas_tools.teleop.keys import Keyboard

SPEC, STILL, CENTRED = Spec(), np.zeros((1, 3)), np.zeros(3)
QUICK = settings(max_examples=150, derandomize=True, deadline=None)


def rays_among(*shapes):
    ranges = obstacles.nearest_in_sectors(np.reshape(shapes, (1, -1, 7)), STILL, SPEC.rays.edges, 6.0)
    return Rays(np.minimum(ranges, 6.0), np.ones(ranges.shape, bool))


OPEN = rays_among()


def floor(friction):
    return Estimate(np.array([[0, 0, 0, 0, friction]]), STILL)


def new_helm():
    helm = Helm(GoalKeeper(Pilot(SPEC, 4.0, 1), 100.0, 1.0), SPEC, max_speed=1.0, timeout_s=0.3)
    tick(helm)
    return helm


def tick(helm, running=True, sticks=CENTRED):
    return helm.begin_tick(STILL, running, sticks, 0.02) or helm.aim(STILL, OPEN, floor(1.0))


def offer(helm):
    return helm.offer("odom", np.array([5.0, 0.0]), np.zeros(4))


def test_an_idle_joysticks_stream_of_zeros_lets_goals_be_and_a_moving_one_refuses_them():
    helm = new_helm()
    helm.steer(STILL)
    assert offer(helm) is None
    for _ in range(50):
        helm.steer(STILL)
        tick(helm, sticks=np.array([0.1, -0.1, 0.05]))
    assert helm.source is Source.GOAL
    helm.steer(np.array([[0.0, 0.0, 0.5]]))
    tick(helm)
    assert helm.goals.goal_id == 0 and offer(helm) == "the robot is following cmd_vel"


number = st.floats() | st.floats(-3, 3)
events = st.one_of(
    st.tuples(st.just("cmd_vel"), st.tuples(number, number, number)),
    st.tuples(st.just("sticks"), st.tuples(*[st.floats(-1, 1)] * 3)),
    st.tuples(st.sampled_from(["goal", "tick", "leave run"]), st.none()),
)


@QUICK
@given(st.lists(events, max_size=25))
def test_whatever_comes_the_order_is_within_the_limits_and_nothing_outlasts_a_stop_or_a_silence(sequence):
    helm = new_helm()
    for kind, numbers in sequence:
        if kind == "cmd_vel":
            helm.steer(np.array([numbers]))
        elif kind == "goal":
            offer(helm)
        elif kind == "leave run":
            tick(helm, running=False)
            assert helm.goals.goal_id == 0
        goal = tick(helm, sticks=np.array(numbers) if kind == "sticks" else CENTRED)
        assert 0 <= goal.speed_limit[0] <= 1.1 and np.isfinite(goal.in_base).all()
        assert np.hypot(*helm.asked[0, :2]) <= 1 + 1e-9 and helm.asked[0, 0] >= -0.35 - 1e-6
        assert helm.goals.goal_id == 0 or not helm.asked.any()
    for _ in range(16):
        goal = tick(helm)
    assert helm.source is Source.GOAL or (goal.speed_limit[0] == 0 and (goal.walk is None or not goal.walk.any()))


def test_run_stays_refused_between_the_messages_of_a_slow_publisher_and_not_after_a_zero():
    helm = new_helm()
    helm.steer(np.array([[0.5, 0.0, 0.0]]))
    assert all(isinstance(tick(helm, running=False), Trouble) for _ in range(100))
    helm.steer(STILL)
    assert not isinstance(tick(helm, running=False), Trouble)


@pytest.mark.parametrize(
    ("asked", "allowed"),
    [
        ((-2, 0, 0), (-0.35, 0, 0)),
        ((0, -2, 0), (0, -0.35, 0)),
        ((1, 0.5, 0), (1, 0.5, 0)),
        ((3, 0.3, 0), (1.395, 0.1395, 0)),
    ],
)
def test_it_goes_slowly_where_the_camera_does_not_look_and_walks_what_it_cannot_run(asked, allowed):
    np.testing.assert_allclose(Steering(SPEC, 3.0, 1).limited(np.array([asked], float))[0], allowed, atol=1e-6)


@pytest.mark.parametrize(("then", "shapes"), [(0.3, [obstacles.box((0.7, 0), (0.2, 9))]), (-0.2, [])])
def test_what_it_added_while_stuck_drives_it_neither_into_a_wall_nor_the_wrong_way(then, shapes):
    steering = Steering(SPEC, 3.0, 1)
    for _ in range(100):
        stuck = steering.goal(np.array([[0.3, 0.0, 0.2]]), STILL, OPEN, floor(1.0))
    after = steering.goal(np.array([[then, 0.0, 0.2]]), STILL, rays_among(*shapes), floor(1.0))
    assert stuck.walk[0, 0] > 0.6 and after.walk[0, 0] <= 0


def test_a_twist_that_is_too_fast_keeps_its_curve():
    np.testing.assert_allclose(
        Steering(SPEC, 1.0, 1).limited(np.array([[2.0, 0.0, 1.0]])), [[1.0, 0.0, 0.5]], atol=1e-6
    )
    assert not Steering(SPEC, 0.0, 1).limited(np.array([[2.0, 0.0, 1.0]])).any()


@pytest.mark.parametrize(("friction", "share"), [(0.25, 0.6**0.5), (1.0, 1.0)])
def test_a_sharp_curve_is_taken_more_slowly_on_a_slippery_floor(friction, share):
    steering, asked = Steering(SPEC, 3.0, 1), np.array([[1.0, 0.0, 2.0]])
    for _ in range(100):
        goal = steering.goal(asked, np.full((1, 3), 9.0), OPEN, floor(friction))  # so far off that nothing is trimmed
    np.testing.assert_allclose(goal.walk, share * asked)


@pytest.mark.parametrize(
    ("shapes", "twist", "least", "most"),
    [
        ([], (3, 0, 0), 1, 1),
        ([obstacles.box((2.1, 0), (0.2, 9))], (3, 0, 0), 0.4, 0.6),  # 1.35 m free: 1.48 m/s
        ([obstacles.box((0.7, 0), (0.2, 9))], (1, 0, 0), 0, 0),
        ([obstacles.box((0.7, 0), (0.2, 9))], (-0.5, 0, 0), 1, 1),
        ([obstacles.box((0.7, 0), (0.2, 9))], (0, 0, 1), 1, 1),
        ([obstacles.box((-0.7, 0), (0.2, 9))], (-0.5, 0, 0), 0, 0),
        ([obstacles.box((0, side), (9, 0.1)) for side in (-0.5, 0.5)], (0.8, 0, 0), 1, 1),
        ([obstacles.box((0, 0.5), (9, 0.1))], (0, 0.5, 0), 0, 0),
        ([obstacles.cylinder((0.15, 0.3), 0.02)], (0, 0, 1), 0, 0),
        ([obstacles.cylinder((0.22, 0.32), 0.02)], (0, 0, -1), 1, 1),
    ],
)
def test_a_twist_is_cut_to_the_room_that_there_is(shapes, twist, least, most):
    allowed = Headroom(SPEC.rays).allow(np.array([twist], float), rays_among(*shapes), np.ones(1))
    assert least <= np.linalg.norm(allowed) / np.linalg.norm(twist) <= most


def test_it_slows_earlier_on_a_slippery_floor():
    wall = rays_among(obstacles.box((2.1, 0), (0.2, 9)))
    speed = Headroom(SPEC.rays).allow(np.array([[3.0, 0, 0]]), wall, np.array([0.25]))[0, 0]
    assert 0.3 * speed + speed**2 / (2 * 0.5) == pytest.approx(1.35, abs=0.02)


@pytest.mark.parametrize(
    ("text", "twist"),
    [("w", (0.5, 0, 0)), ("WW", (0.5, 0, 0)), ("\033[D", (0, 0, 1)), ("\033OB", (-0.5, 0, 0)), ("e", (0.5, 0, -1))]
    + [(stop, (0, 0, 0)) for stop in (" ", "\033", "\033[1;5A", "\033[3~", "pasted words", "w" * 20, "é")],
)
def test_a_key_moves_it_and_any_other_stops_it(text, twist):
    keyboard = Keyboard(0.5, 1.0)
    keyboard.press("z", 0.0)
    keyboard.press(text, 0.1)
    assert keyboard.twist(0.2) == twist


def test_a_key_counts_through_the_wait_for_its_first_repeat_and_little_after_its_last():
    keyboard = Keyboard(0.5, 1.0)
    keyboard.press("w", 0.0)
    assert keyboard.twist(0.65)
    keyboard.press("w", 0.66)
    assert keyboard.twist(0.8) and keyboard.twist(0.9) is None


@QUICK
@given(st.lists(st.text() | st.sampled_from("w+-")))
def test_no_typing_keeps_it_moving_or_takes_its_speed_out_of_range(texts):
    keyboard = Keyboard(0.5, 1.0)
    for text in texts:
        keyboard.press(text, 0.0)
    assert 0.1 <= keyboard.speed <= 3 and keyboard.twist(0.7) is None


def test_after_a_pause_it_is_as_cautious_as_at_first_whatever_grip_it_had():
    used, new, curve = Steering(SPEC, 3.0, 1), Steering(SPEC, 3.0, 1), np.array([[2.0, 0.0, 1.2]])
    for _ in range(200):
        gripping = used.goal(curve, curve, OPEN, floor(1.0))
    used.carry_out(Goal(np.zeros((1, 2)), np.array([np.nan]), np.zeros(1)), STILL, OPEN, floor(1.0))
    again, first = (it.goal(curve, STILL, OPEN, floor(1.0)).speed_limit for it in (used, new))
    assert again == first < gripping.speed_limit
