"""The real nodes as processes, against the simulated Go1, in lockstep so that a slow computer changes nothing."""

import json
import pkgutil
import subprocess
import sys

import pytest

from bas_bringup import graph
from bas_go1_bridge.settings import Settings
from bas_tools import verbs
from bas_tools.cli import main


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
    assert not {"auto_arm", "deadman"} & set(nodes["go1_bridge"]) and "sim_go1" not in nodes
    assert Settings().deadman
    assert nodes["shield"]["max_speed"] == 1.0
    assert graph.in_simulation("")[0].parameters["robot_address"] == "127.0.0.1"


@pytest.mark.parametrize(
    ("modules", "forbidden"),
    [
        (
            "bas_go1_bridge.node bas_bringup.container bas_bringup.arguments bas_recorder.node bas_monitor.node",
            "torch mujoco bas_sim bas_training",
        ),
        ("bas_go1_bridge.main", "rclpy numba"),
        ("bas_tools.benchmark.runner", "torch rclpy"),
        (" ".join(f"bas_tools.verbs.{verb.name}" for verb in pkgutil.iter_modules(verbs.__path__)), "numpy"),
    ],
)
def test_imports_point_one_way(modules, forbidden):
    code = f"import sys, {', '.join(modules.split())}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not set(forbidden.split()) & set(loaded)
