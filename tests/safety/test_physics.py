"""The bridge's own motions, on simulated robots."""

import itertools
import json

import numpy as np
import pytest
from test_supervisor import BUNDLE, RECOVERY, reading

from bas_core import frames, go1
from bas_core.estimator import Estimator, Odometry
from bas_core.signals import Goal, Mode, Rays
from bas_go1_bridge.settings import Settings
from bas_go1_bridge.supervisor import Supervisor
from bas_sim.arena import Arena
from bas_sim.episodes import from_scene
from bas_sim.scene import Physics, Scene
from bas_tools.cli import main


class Loaded:
    def __init__(self, **physics):
        episode = from_scene(Scene(goals=((1.0, 0.0),), physics=Physics(**physics)))
        self.robots = Arena([episode], go1.LYING_POSE, np.random.default_rng(0)).robots
        self.supervisor, self.now = Supervisor(BUNDLE.observer, RECOVERY, Settings(deadman=False)), 0.0

    def step(self, seconds=0.01, dq_noise=0.0):
        robots, self.now = self.robots, self.now + seconds
        sensed = {"quat": robots.quat[0].copy(), "gyro": robots.angular_velocity[0].copy(), "q": robots.q[0]}
        dq = robots.dq[0] + robots.rng.uniform(-dq_noise, dq_noise, 12)
        force = 5 * robots.foot_force[0]
        self.supervisor.take_reading(reading(self.now, **sensed, dq=dq, foot_force=force), self.now)
        command = self.supervisor.command(self.now)
        robots.drive(seconds, command.targets, command.kp, command.kd)

    def stand(self):
        self.supervisor.take_command(go1.BRACED_POSE, None, self.now, self.now)
        while self.supervisor.mode != Mode.STAND:
            assert self.now < 8
            self.supervisor.stand(self.now)
            self.step()
        return self

    @property
    def tilt_deg(self):
        return np.degrees(np.arccos(-frames.gravity_in_body(self.robots.quat)[0, 2]))


@pytest.mark.parametrize(("x", "y", "friction"), [*itertools.product([1, -1], [1, -1], [0.25, 1.5])])
def test_it_rises_stays_up_and_lies_down_with_the_worst_load_that_was_trained_for(x, y, friction):
    robot = Loaded(payload=12.0, friction=friction, com=(0.05 * x, 0.05 * y, 0.15), force=(15.0 * x, 15.0 * y)).stand()
    for _ in range(200):
        robot.step()
    assert robot.robots.position[0, 2] > 0.26 and robot.tilt_deg < 10
    robot.supervisor.lie(robot.now)
    for _ in range(300):
        robot.step()
        assert robot.robots.velocity[0, 2] > -0.5
    assert robot.supervisor.mode == Mode.LIMP and not robot.supervisor.faults and robot.tilt_deg < 15


@pytest.mark.parametrize("mode", [Mode.STAND, Mode.RUN])
def test_ten_minutes_on_its_feet_with_a_noisy_dq(mode):
    robot, observer = Loaded(payload=4.0, friction=0.8).stand(), BUNDLE.observer
    supervisor, agile = robot.supervisor, BUNDLE.network("agile")
    estimator, odometry = Estimator(observer, BUNDLE.network("estimator"), 1), Odometry(1)
    no_goal, clear = (
        Goal(np.zeros((1, 2)), np.array([np.nan]), np.zeros(1)),
        Rays(np.full((1, 28), 6), np.ones((1, 28))),
    )
    log = []
    for tick in range(30_000):
        robot.step(0.02, dq_noise=1.5)
        frame = observer.for_history(state := supervisor.state())
        estimate = estimator.update(frame)
        odometry.update(state, estimate.velocity if supervisor.mode == Mode.RUN else None, 0.02)
        if mode == Mode.RUN and tick > 50:
            targets = observer.targets(agile(observer.for_agile(frame, no_goal, clear, estimate)))[0]
            supervisor.take_command(targets, None, robot.now, robot.now)
            assert supervisor.run(robot.now) is None
        log.append([*robot.robots.pose()[0], *odometry.xy[0], estimate.physics[0, 0], np.abs(robot.robots.dq).max()])
    log = np.array(log[200:])
    assert np.ptp(log[:, :5], axis=0).max() < 0.05 and np.abs(log[:, 5] - 4).max() < 3 and log[:, 6].mean() < 0.05


def test_robots_of_every_load_and_floor_brake_from_full_speed_and_stay_upright(capsys):
    assert main(["drill", "braking", "--episodes", "100", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["episodes"] == 100 and figures["mean_speed"] > 2.5
    assert figures["upright_pct"] >= 99 and 0.5 < figures["distance_median"] < 1.5
