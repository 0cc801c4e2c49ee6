"""The benchmark runs first. Its robot's states are then fed to the nodes and to training."""

import json
import shutil
from collections import defaultdict

import numpy as np
import pytest
import rclpy
from bas_msgs import msg
from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor

from bas_controller.controller_node import ControllerNode
from bas_controller.shield_node import ShieldNode
from bas_core.bundle import Bundle
from bas_core.estimator import Odometry
from bas_core.memory import ObstacleMemory
from bas_core.methods import PHASES
from bas_core.validation import parse
from bas_estimator.node import EstimatorNode
from bas_ros import messages
from bas_sim.robots import Robots
from bas_sim.scene import Scene
from bas_tools.benchmark.rollout import Trial
from bas_tools.benchmark.runner import run_batch
from bas_tools.demo.processes import own_domain
from bas_training.phases.phase import Phase
from bas_training.settings import Settings
from bas_training.tasks.agile import AgileTask

GOAL, LIMIT, STANDING_TICKS = [4.0, 1.0], 2.0, 50
SCENE = {
    "goals": [GOAL],
    "max_speed": LIMIT,
    "time_limit": 0.2,
    "obstacles": [{"shape": "cylinder", "at": [2, 0.3], "radius": 0.4}],
}


def record(monkeypatch, owner, method):
    results, original = [], getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *arguments: results.append(original(*arguments)) or results[-1])
    return results


@pytest.fixture
def last_inputs(monkeypatch):
    """What each ONNX model was last given."""
    inputs, original = defaultdict(list), Bundle.network

    def network(bundle, name):
        run = original(bundle, name)
        return lambda batch: inputs.update({name: batch.copy()}) or run(batch)

    monkeypatch.setattr(Bundle, "network", network)
    return inputs


@pytest.fixture
def models(tiny_run, tmp_path):
    """The tiny bundle, with a shield that lets the agile policy drive."""
    path = shutil.copytree(tiny_run / "bundle", tmp_path / "bundle") / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["shield"].update(threshold=1.0, slow_above=1.0)
    path.write_text(json.dumps(manifest))
    return path.parent


@pytest.fixture
def benchmark(monkeypatch, models, last_inputs):
    with monkeypatch.context() as patch:
        states, rays = record(patch, Robots, "sense"), record(patch, ObstacleMemory, "rays")
        poses = record(patch, Odometry, "pose")
        run_batch(Trial(models, parse(Scene, SCENE, "test"), predictor="geometric"), range(1))
    expected = dict(last_inputs)
    last_inputs.clear()
    assert rays[-1].ranges.min() < 2
    return states, rays[-1], poses[-1], expected


def test_the_nodes_build_the_benchmarks_observations(benchmark, models, last_inputs):
    states, rays, _, expected = benchmark
    with own_domain():
        rclpy.init(args=["--ros-args", "-p", f"models:={models}", "-p", f"max_speed:={LIMIT}"])
    try:
        driver, executor, heard = rclpy.create_node("driver"), SingleThreadedExecutor(), []
        for node in (driver, EstimatorNode(), ShieldNode(), ControllerNode()):
            executor.add_node(node)
        topics = {"robot_state": msg.RobotState, "rays": msg.Rays, "goal_pose": PoseStamped}
        state_out, rays_out, goal_out = (driver.create_publisher(kind, topic, 10) for topic, kind in topics.items())
        driver.create_subscription(msg.Estimate, "estimate", heard.append, 10)
        driver.create_subscription(msg.JointCommand, "joint_command", heard.append, 10)

        def spin_until(done):
            for _ in range(3000):
                if done():
                    return
                executor.spin_once(0.01)
            raise TimeoutError

        spin_until(lambda: [out.get_subscription_count() for out in (state_out, rays_out, goal_out)] == [3, 2, 1])
        for tick, state in enumerate(states, start=1):
            message, running = messages.blank_state(), tick > STANDING_TICKS
            messages.fill_state(message, state, tick, tick)
            message.mode = msg.RobotState.RUN if running else msg.RobotState.STAND
            state_out.publish(message)
            sight = messages.rays_message([], message.header.stamp, None, message)
            sight.ranges, sight.seen = rays.ranges[0].tolist(), rays.seen[0].tolist()
            rays_out.publish(sight)
            answer = msg.JointCommand if running else msg.Estimate
            spin_until(lambda: any(isinstance(m, answer) and m.tick == tick for m in heard))  # noqa: B023
            if tick == STANDING_TICKS + 1:
                goal = PoseStamped()
                goal.header.frame_id, goal.pose.orientation.w = "odom", 0.0
                goal.pose.position.x, goal.pose.position.y = GOAL
                goal_out.publish(goal)
    finally:
        for node in executor.get_nodes():
            node.destroy_node()
        rclpy.shutdown()
    for name in ("estimator", "value", "agile"):
        np.testing.assert_allclose(last_inputs[name], expected[name], atol=1e-4, err_msg=name)


def test_training_builds_the_benchmarks_observation(benchmark, tiny_run):
    states, rays, pose, expected = benchmark
    estimator = Phase("test", tiny_run, Settings()).networks(*PHASES).estimator
    task = AgileTask(Settings(), 1, np.random.default_rng(0), estimator, steps_done=10**12)
    less_the_ripple = LIMIT - 0.06
    task._target[:], task._speed_limit[:], task._steered[:] = [*GOAL, np.nan], less_the_ripple, False
    task.robots.sense, task.robots.pose, task._senses.rays = iter(states).__next__, lambda: pose, lambda *_: rays
    for _ in states:
        observation, _ = task.observe()
    np.testing.assert_allclose(observation, expected["agile"], atol=1e-4)
    np.testing.assert_array_equal(task.estimator.history.window, expected["estimator"])
