from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from bas_core import frames, go1
from bas_core.spec import Spec
from bas_go1_bridge.contacts import ContactDetector
from bas_go1_bridge.packets import Reading
from bas_go1_bridge.supervisor import Mode, Supervisor
from bas_sim.arena import Arena
from bas_sim.episodes import from_scene
from bas_sim.scene import Physics, Scene

LEVEL, ON_ITS_BACK = np.array([1.0, 0, 0, 0]), np.array([0.0, 1, 0, 0])
SPRAWL = go1.per_joint(0.4, 1.2, -2.8)


def reading(q=go1.BRACED_POSE, quat=LEVEL, dq=0.0):
    return Reading(0, quat, np.zeros(3), np.zeros(3), q, dq + np.zeros(12), np.zeros(12), np.zeros(4))


def running():
    supervisor = Supervisor(Spec())
    for now, request in ((0.0, supervisor.stand), (2.0, None), (3.0, supervisor.run)):
        supervisor.take_reading(reading(), now)
        supervisor.take_targets(go1.BRACED_POSE, now)
        assert request is None or request(now) is None
        supervisor.command(now)
    assert supervisor.mode == Mode.RUN
    return supervisor


def test_it_starts_damped_and_does_not_stand_without_a_sound_upright_packet():
    supervisor = Supervisor(Spec())
    assert (supervisor.command(0).kp, supervisor.command(0).kd) == (0, 3)
    assert not supervisor.take_reading(reading(quat=np.zeros(4)), 0)
    assert supervisor.stand(0) == "no packet from the robot"
    supervisor.take_reading(reading(quat=ON_ITS_BACK), 0)
    assert supervisor.stand(0) == "the robot is not upright"
    assert "must stand first" in supervisor.run(0)


def test_it_rises_from_the_measured_pose_with_no_jump_and_runs_only_with_commands():
    supervisor, path = Supervisor(Spec()), [SPRAWL]
    supervisor.take_reading(reading(SPRAWL), 0)
    supervisor.stand(0)
    for now in np.arange(0, 3.5, 0.002):
        supervisor.take_reading(reading(path[-1]), now)
        path.append(supervisor.command(now).targets)
    assert max(np.abs(after - before).max() for before, after in pairwise(path)) < 0.004
    np.testing.assert_allclose(path[-1], go1.BRACED_POSE)
    assert "no commands" in supervisor.run(3.5)


@pytest.mark.parametrize("silent", ["robot", "controller", "nan"])
def test_silence_damps_and_nothing_resumes_by_itself(silent):
    supervisor = running()
    if silent != "robot":
        supervisor.take_reading(reading(), 3.3)
    if silent != "controller":
        supervisor.take_targets(go1.BRACED_POSE * (np.nan if silent == "nan" else 1), 3.3)
    assert supervisor.command(3.3).kp == 0
    supervisor.take_reading(reading(), 3.4)
    supervisor.take_targets(go1.BRACED_POSE, 3.4)
    assert supervisor.command(3.4).kp == 0


@pytest.mark.parametrize("seed", range(5))
def test_whatever_comes_in_no_command_asks_for_more_than_the_rated_torque(seed):
    rng, supervisor, modes = np.random.default_rng(seed), running(), set()
    for now in 3.0 + np.cumsum(rng.exponential(0.01, 4000)):
        state = reading(rng.uniform(go1.JOINT_LOW, go1.JOINT_HIGH), dq=rng.normal(0, 10, 12))
        supervisor.take_reading(replace(state, q=state.q * np.nan) if rng.random() < 0.05 else state, now)
        supervisor.take_targets(
            rng.normal(0, 2, 12) * rng.choice([1, 1e9, np.nan, np.inf], p=[0.8, 0.1, 0.05, 0.05]), now
        )
        rng.choice([supervisor.stand, supervisor.run, supervisor.limp], p=[0.4995, 0.4995, 0.001])(now)
        command, last = supervisor.command(now), supervisor.reading
        modes.add(supervisor.mode)
        assert np.isfinite(command.targets).all()
        torque = command.kp * (command.targets - last.q) - command.kd * last.dq
        assert command.kp == 0 or (np.abs(torque) <= go1.RATED_TORQUE + 1e-6).all()
    assert modes == set(Mode)


def test_contacts_are_right_with_offsets_that_drift_and_in_a_long_stand():
    detector, offsets = ContactDetector(), np.array([0, 35, 110, -20])
    for tick in range(30_000):
        loaded = (np.arange(4) + tick // 10) % 2 == 1 if tick < 15_000 else np.ones(4, bool)
        contacts = detector.update(offsets + tick / 1000 * np.array([1, -1, 1, -1]) + 120 * loaded, 0.02)
        assert tick < 20 or (contacts == loaded).all()


@pytest.mark.parametrize("friction", [0.25, 1.5])
@pytest.mark.parametrize(("x", "y"), [(1, 1), (-1, 1), (-1, -1)])
def test_it_rises_and_stays_up_with_the_worst_load_that_was_trained_for(x, y, friction):
    physics = Physics(payload=12.0, friction=friction, com=(0.05 * x, 0.05 * y, 0.15), force=(15.0 * x, 15.0 * y))
    episode = from_scene(Scene(goals=((1.0, 0.0),), physics=physics))
    robots, supervisor = Arena([episode], go1.LYING_POSE, np.random.default_rng(0)).robots, Supervisor(Spec())
    for now in np.arange(0, 6, 0.004):
        supervisor.take_reading(reading(robots.q[0], robots.quat[0].copy(), robots.dq[0]), now)
        if now == 0.4:
            assert supervisor.stand(now) is None
        command = supervisor.command(now)
        robots.drive(0.004, command.targets, command.kp, command.kd)
    assert supervisor.mode == Mode.STAND
    assert robots.position[0, 2] > 0.26 and frames.gravity_in_body(robots.quat)[0, 2] < -np.cos(np.radians(10))
