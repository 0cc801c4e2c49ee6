"""The real processes. They run in lockstep, so that a slow computer changes nothing."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from bas_bringup import SHIPPED_MODELS, graph
from bas_core.signals import Mode
from bas_go1_bridge import guard_main
from bas_sim.scene import Scene
from bas_tools.cli import main
from bas_tools.demo.mishaps import Mishap
from bas_tools.demo.processes import Graph, own_domain
from bas_tools.demo.shared_memory import is_held
from bas_tools.demo.stack import simulated

OPEN_FLOOR = Scene(goals=((30.0, 0.0),), max_speed=2.0)
PATIENCE_S = 60
pytestmark = pytest.mark.xdist_group("kills")


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def marked_processes(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [path.parent.name] * (mark.encode() in path.read_bytes())
        except OSError:
            continue
    return found


def abandoned_memory():
    """Segments with no owner. Other tests may be running, and have theirs."""
    locks = Path("/dev/shm").glob("fastrtps_*_el")
    return {lock for lock in locks if "port" not in lock.name and not is_held(lock) and lock.exists()}


def bas(*arguments):
    done = subprocess.run(
        [Path(sys.executable).with_name("bas"), *arguments, "--timeout", str(PATIENCE_S)],
        capture_output=True,
        text=True,
    )
    return done.returncode, (done.stdout + done.stderr).strip()


@pytest.mark.parametrize(
    ("fault", "said", "damped"),
    [
        ("kill:container", "container ended: Killed", False),
        ("freeze:controller", "silent: the controller is silent", False),
        ("kill:go1_bridge", "go1_bridge ended: Killed", True),
        ("freeze:go1_bridge", "the bridge froze", True),
    ],
)
def test_a_node_lost_in_mid_run_is_a_fault_and_nothing_is_left_behind(
    capsys, monkeypatch, tmp_path, fault, said, damped
):
    monkeypatch.setenv("BAS_TEST_MARK", str(tmp_path))
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    before = abandoned_memory()
    (tmp_path / "scene.yaml").write_text("goals: [[30, 0]]")
    assert main(["demo", "--lockstep", "--json", "--scene", str(tmp_path / "scene.yaml"), "--fault", fault]) == 1
    figures = json.loads((output := capsys.readouterr()).out)
    assert figures["outcome"] == "fault" and said in figures["fault"] and figures["peak_speed"] > 1
    assert figures["damped"] == damped and (damped or not figures["fallen"])
    assert not marked_processes(str(tmp_path)) and not abandoned_memory() - before
    (saved,) = (tmp_path / "bags").iterdir()
    assert saved.name.endswith("fault_silent") and str(saved) in output.err


@pytest.mark.parametrize("victim", ["node", "guard", "signal"])
def test_the_bridge_lays_the_robot_down_and_ends_when_told_to_or_when_it_loses_a_part(victim):
    with simulated(OPEN_FLOOR, SHIPPED_MODELS, lockstep=True) as stack:
        assert stack.await_run() is None
        stack.send_goal([30, 0], "odom")
        assert stack.wait(lambda: stack.verdict and stack.verdict.speed > 1.5, PATIENCE_S)
        bridge = stack.graph.processes["go1_bridge"]
        if victim == "signal":
            bridge.send_signal(signal.SIGTSTP)
        else:
            os.kill(children(bridge.pid)[victim == "guard"], signal.SIGKILL)
        began = stack.verdict.time
        assert stack.wait(lambda: stack.verdict.damped_at.sec, PATIENCE_S)
        assert stack.verdict.time - began > 1.5 and stack.verdict.speed < 0.15
        assert not stack.verdict.fallen
        assert bridge.wait(PATIENCE_S) == (victim != "signal")


def test_an_operators_round_of_commands(tmp_path):
    parameters = {"go1_bridge": {"auto_arm": False}, "sim_go1": {"faults": "dead-foot"}}
    with simulated(OPEN_FLOOR, SHIPPED_MODELS, lockstep=True, parameters=parameters) as stack:
        assert stack.wait(lambda: stack.state.command_latency > 0, 2 * PATIENCE_S)
        answered = stack.state.tick
        assert stack.wait(lambda: stack.state.tick > answered + 75, PATIENCE_S)
        status, output = bas("doctor", "--json")
        results = {name: check["result"] for name, check in json.loads(output).items()}
        assert (status, results.pop("foot sensors"), set(results.values())) == (0, "warning", {"ok"}), output
        assert "dead: RL" in output and stack.status.reason == "started"

        with Graph(graph.in_simulation("")[:1], tmp_path) as rival:  # with a robot of its own
            assert rival.processes["go1_bridge"].wait(PATIENCE_S) == 2 and "another bridge" in rival.why_broken()

        assert bas("run") == (1, "bas: `run` was refused: the robot is limp; it must stand first")
        for verb, mode in [("stand", "stand"), ("run", "run"), ("stop", "stand"), ("lie", "limp"), ("estop", "limp")]:
            assert bas(verb) == (0, mode)
        assert "`estop` is latched" in bas("stand")[1]
        assert bas("clear") == (0, "limp")
        stack.cause("deaf")
        status, output = bas("stand")
        assert status == 1 and "given up" in output and "L1 + L2 + Start" in output
        assert stack.wait(lambda: stack.status.faults, PATIENCE_S) and stack.status.mode == Mode.LIMP


@pytest.mark.parametrize(
    ("beats", "frozen"),
    [([b"s", b""], False), ([b"l", b"s", *[None] * 15], True), ([*[b"s", *[None] * 14] * 3, b""], False)],
)
def test_the_guard_acts_after_15_polls_of_10_ms_in_a_row_and_only_on_a_stiff_robot(monkeypatch, beats, frozen):
    ours, theirs = socket.socketpair()
    waits, beats = [], list(beats)

    def poll(readers, _, __, wait_s):
        waits.append(wait_s)
        if (beat := beats.pop(0)) is not None:
            ours.send(beat) if beat else ours.close()
        return [readers * (beat is not None)]

    monkeypatch.setattr(guard_main.select, "select", poll)
    with ours, theirs:
        assert guard_main.watch(theirs, 15) == frozen
    assert not beats and waits[0] is None and waits[-1] == 0.01 and (waits[1] is None) == frozen


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No_Camera", ("no-camera", 1.0)),
        ("keys:L2 + B@2+5e-1", ("keys:l2+b", 2.0, 0.5)),
        ("Kill:Shield@0", ("kill:shield", 0.0)),
    ],
)
def test_a_fault_as_people_type_it(text, expected):
    assert Mishap.parse(text) == Mishap(*expected)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["demo", "--fault", "blank-camra"], "did you mean 'blank-camera'"),
        (["demo", "--fault", "kill:sheild"], "did you mean 'shield'"),
        (["demo", "--fault", "keys:L3"], "unknown key 'L3'"),
        (["demo", "--fault", "lost@soon"], "lost@1+0.05"),
        (["demo", "--fault", "lost@nan"], "lost@1+0.05"),
        (["demo", "--separate", "--fault", "kill:container"], "there is no container"),
        (["stand", "--namespace", "1 2"], "no ROS namespace"),
        (["drill", "reactions", "estp"], "did you mean 'estop'"),
    ],
)
def test_bad_options_are_refused_in_one_line(refusal, arguments, said):
    assert said in refusal(*arguments)


def test_a_node_ends_with_whatever_started_it():
    starter = "import subprocess, sys; subprocess.Popen(sys.argv[1:]); input()"
    parameters = graph.in_simulation("")[0].parameters
    arguments = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
    command = [sys.executable, "-c", starter, Path(sys.executable).with_name("go1_bridge"), "--ros-args", *arguments]
    with own_domain(), subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as parent:
        assert any("limp: started" in line for line in parent.stderr)
        parent.kill()
        parent.communicate(timeout=PATIENCE_S)  # returns once no process has the pipe open
    assert parent.returncode == -signal.SIGKILL
