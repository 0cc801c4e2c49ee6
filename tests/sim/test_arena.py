import numpy as np
import pytest

from bas_core import frames, go1
from bas_core.validation import parse
from bas_sim.arena import Arena
from bas_sim.episodes import from_scene
from bas_sim.judge import Judge, Outcome
from bas_sim.robot_model import own_go1
from bas_sim.robots import Robots
from bas_sim.scene import Scene
from bas_sim.world import full_world

STAND = (go1.BRACED_POSE, go1.STAND_KP, go1.STAND_KD)
ROBOT_MASS = 5.204 + 4 * (0.68 + 1.009 + 0.196)


def arena_of(robot_file=None, **scene):
    episode = from_scene(parse(Scene, {"goals": [[5, 0]], "time_limit": 2} | scene, "test"))
    return Arena([episode], go1.BRACED_POSE, np.random.default_rng(0), robot_file)


def play(arena, command=STAND):
    judge = Judge(arena)
    while judge.running[0]:
        arena.update_physics(judge.time_s)
        arena.robots.drive(0.02, *command)
        judge.update(0.02)
    return judge


def test_the_feet_carry_the_payload_that_an_event_sets():
    arena = arena_of(physics={"payload": 10}, events=[{"time": 0.5, "payload": 3}])
    assert play(arena).outcome[0] == Outcome.TIMEOUT
    assert arena.robots.foot_force.sum() == pytest.approx(9.81 * (ROBOT_MASS + 3), rel=0.03)


@pytest.mark.parametrize(("friction", "slides"), [(0.15, True), (0.25, False)])
@pytest.mark.parametrize("patch", [False, True])
def test_it_slides_down_a_slope_only_if_the_friction_is_below_its_tangent(friction, slides, patch):
    floor = {"patches": [{"at": [0, 0], "size": [20, 20], "friction": friction}]}
    arena = arena_of(slope=0.2, **(floor if patch else {"physics": {"friction": friction}}))
    play(arena)
    assert (arena.robots.position[0, 0] < -0.4) == slides


def test_the_imu_pitches_up_on_a_rising_floor():
    gravity = frames.gravity_in_body(arena_of(slope=0.2).robots.sense().quat)
    assert gravity[0, 0] == pytest.approx(-np.sin(0.2))


@pytest.mark.parametrize(
    "obstacle",
    [
        {"shape": "cylinder", "at": [-0.2, 0.45], "radius": 0.03, "height": 0.1},  # only a rear foot can reach it
        {"shape": "box", "at": [0, 0.5], "size": [0.1, 3], "yaw": np.pi / 2},
    ],
)
def test_any_touch_is_a_collision(obstacle):
    arena = arena_of(obstacles=[obstacle], physics={"friction": 0.02, "force": [0, 10]})
    assert play(arena).outcome[0] == Outcome.COLLISION
    assert arena.robots.touched[0].tolist() == [True] + [False] * 5


def test_a_fall_is_a_collision():
    arena = arena_of(physics={"friction": 2, "force": [0, 120]})
    assert play(arena).outcome[0] == Outcome.COLLISION
    assert not arena.robots.touched[0, 0]


def test_reach_needs_every_goal_in_order():
    assert play(arena_of(goals=[[0.3, 0], [0, 0.5]])).outcome[0] == Outcome.REACH
    assert play(arena_of(goals=[[3, 0], [0, 0]])).outcome[0] == Outcome.TIMEOUT


def test_a_motor_gives_no_more_than_its_curve_allows():
    robots = arena_of().robots
    robots.position[0, 2] = 50.0
    fastest = 0.0
    for _ in range(40):
        speed = robots.dq[0, 1]
        robots.drive(0.002, go1.BRACED_POSE, 0.0, 0.0, feed_forward=go1.per_joint(0, 100, 0))
        assert robots.torque[0, 1] == pytest.approx(23.7 * np.clip(2 * (1 - speed / 30.1), 0, 1))
        fastest = max(fastest, speed)
    assert fastest > 20


def test_a_robot_file_keeps_its_own_masses_and_loses_its_own_floor(tmp_path):
    spec = own_go1()
    spec.body("trunk").mass += 4
    spec.worldbody.add_geom(size=(1, 1, 1))
    spec.compile()
    (tmp_path / "go1.xml").write_text(spec.to_xml())
    arena = arena_of(tmp_path / "go1.xml")
    assert play(arena).outcome[0] == Outcome.TIMEOUT
    assert arena.robots.foot_force.sum() == pytest.approx(9.81 * (ROBOT_MASS + 4), rel=0.03)


def test_a_resting_robots_longer_steps_cover_the_same_time():
    robots = Robots(full_world(0), 3, np.random.default_rng(0))
    robots.place(np.arange(3), np.zeros((3, 3)), go1.STANDING_POSE)
    robots.position[:, 2] = 5.0
    for resting in (np.array([True, False, True]), None):
        robots.drive(0.02, go1.STANDING_POSE, 0.0, 0.0, active=np.array([True, True, False]), resting=resting)
    np.testing.assert_allclose(robots.velocity[:, 2], [-9.81 * 0.04, -9.81 * 0.04, 0.0], atol=1e-6)
