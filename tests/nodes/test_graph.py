"""The real nodes as processes, against the simulated Go1, in lockstep so that a slow computer changes nothing."""

import json
import select
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

from bas_bringup import graph
from bas_core import go1
from bas_sim import wire
from bas_tools.cli import main
from bas_tools.demo.processes import Graph, own_domain


def demo(capsys, *arguments):
    status = main(["demo", "--lockstep", "--json", *map(str, arguments)])
    return status, json.loads(capsys.readouterr().out)


def test_the_graph_reaches_one_goal_after_another(capsys, tmp_path):
    (tmp_path / "scene.yaml").write_text(
        "start: {at: [1, 1], yaw: 1.5708}\ngoals: [[1, 5], [3, 5]]\nphysics: {payload: 5}\nmax_speed: 1.5\n"
        "obstacles: [{shape: cylinder, at: [1.1, 3], radius: 0.3}]"
    )
    status, figures = demo(capsys, "--scene", tmp_path / "scene.yaml")
    assert (status, figures["outcome"]) == (0, "reach")
    assert 1.0 < figures["peak_speed"] < 2.0


def test_the_graph_loads_a_bundle_fresh_from_bas_train(capsys, tmp_path, tiny_run):
    (tmp_path / "scene.yaml").write_text("goals: [[5, 0]]\ntime_limit: 0.5")
    status, figures = demo(capsys, "--scene", tmp_path / "scene.yaml", "--models", tiny_run / "bundle")
    assert (status, figures["outcome"]) == (1, "timeout")
    assert figures["tick_hz"] > 0


def test_a_real_robot_gets_the_cautious_defaults():
    nodes = {node.executable: node.parameters for node in graph.on_robot()}  # only data: nothing is started
    assert nodes["go1_bridge"]["robot_address"] == "192.168.123.10"
    assert "auto_arm" not in nodes["go1_bridge"] and "sim_go1" not in nodes
    assert nodes["shield"]["max_speed"] == 1.0
    assert graph.in_simulation("")[0].parameters["robot_address"] == "127.0.0.1"


@pytest.mark.parametrize(
    ("modules", "forbidden"),
    [
        (
            "bas_go1_bridge.node bas_estimator.node bas_ray_predictor.node bas_controller.shield_node "
            "bas_controller.controller_node bas_bringup.graph",
            "torch mujoco bas_sim bas_training",
        ),
        ("bas_tools.benchmark.runner", "torch rclpy"),
        ("bas_tools.verbs.demo bas_tools.verbs.eval bas_tools.verbs.train", "numpy"),
    ],
)
def test_imports_point_one_way(modules, forbidden):
    code = f"import sys, {', '.join(modules.split())}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not set(forbidden.split()) & set(loaded)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_stiff_robot_is_left_damped_when_the_bridge_ends(tmp_path, ending):
    bridge = graph.in_simulation("", lockstep=True)[0]
    state = np.zeros((), wire.STATE)
    state["quat"][0], state["motors"]["q"] = 1.0, go1.LYING_POSE
    with socket.socket(type=socket.SOCK_DGRAM) as robot, own_domain(), Graph([bridge], tmp_path) as running:
        robot.bind(("127.0.0.1", bridge.parameters["robot_port"]))
        robot.settimeout(60)
        while True:
            packet, peer = robot.recvfrom(2048)
            if wire.decode_command(packet)["kp"].all():
                break
            state["tick_ms"] += 2
            robot.sendto(wire.encode_state(state), peer)
        process = running.processes["go1_bridge"]
        process.send_signal(ending)
        process.send_signal(ending)
        assert process.wait(60) == 0
        while select.select([robot], [], [], 0)[0]:
            packet = robot.recv(2048)
    motors = wire.decode_command(packet)
    assert (motors["mode"] == 0x0A).all() and not motors["kp"].any() and (motors["kd"] == 3 * 16).all()
