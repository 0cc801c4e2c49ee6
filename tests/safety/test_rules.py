"""Each row of the table in docs/faults.md, judged on the packets that the simulated robot receives."""

import math
import re
import signal

import numpy as np
import pytest
from bas_msgs.msg import JointCommand

from bas_core import frames
from bas_core.interrupts import Interrupts
from bas_core.signals import Mode

TICK_S = 0.02


@pytest.mark.parametrize("keys", ["L2+B", "L2+B+R1+L1+UP"])
def test_the_remotes_emergency_stop_damps_and_cannot_be_cleared_while_held(running, keys):
    running.inject(f"keys:{keys}")
    running.damps_within(0.01)
    assert "L2 + B" in running.request("clear")


def test_an_emergency_stop_from_ros_damps_and_the_diagnostics_say_which_when_and_what_to_do(running):
    began = running.now
    assert running.request("estop") is None
    running.damps_within(0.01 - (running.now - began))
    status = running.diagnostics["supervisor"]
    assert status.level == b"\x02"
    assert re.fullmatch(
        r"fault `estop` at \d\d:\d\d:\d\d: an emergency stop .*; make sure .*`bas clear`", status.message
    )
    assert "`estop` is latched" in running.request("stand")


@pytest.mark.parametrize("fault", ["lost", "late", "repeated", "corrupt", "short", "frozen-tick", "nan"])
def test_60_ms_without_a_new_valid_packet_damps_and_latches(running, fault):
    running.inject(fault, 0.2)
    running.wait(0.056)
    assert not running.packets[-1].damped
    running.damps_within(0.1 - 0.056)
    assert running.faults[0] == "link"


def test_a_fall_damps(running):
    running.inject("topple")
    running.until(lambda: frames.gravity_in_body(running.robots.quat)[0, 2] > -0.5)
    running.damps_within(0.1)
    assert running.faults == ["fallen"]


def test_an_overheated_motor_damps_and_is_named(running):
    running.inject("overheated")
    running.damps_within(0.1)
    assert "RL_calf_joint reports overheating" in running.request("clear")


@pytest.mark.parametrize(("fault", "damped"), [("limp-on-silence", True), ("noisy-dq", False)])
def test_with_no_bridge_and_no_guard_the_firmware_goes_limp_or_holds(start, fault, damped):
    rig = start(faults=fault)
    rig.stand()
    for _ in range(750):
        rig.step(bridge_alive=False)
    assert (rig.robots.position[0, 2] < 0.2) == damped


@pytest.mark.parametrize("event", ["keys:", "no-remote", "keys:R1+B", "stop"])
def test_the_dead_man_key_and_stop_brake_without_latching_and_drop_the_goal(start, event):
    rig = start(deadman=True, faults="keys:R1").set_off()
    rig.request("stop") if event == "stop" else rig.inject(event, 3.0)
    rig.brakes_within(TICK_S - 0.004)
    rig.inject("no-remote", 0.002)
    rig.press("R1")
    assert rig.packets[-1].standing and not rig.faults
    assert rig.request("run") is None
    rig.wait(1.0)
    assert rig.speed < 0.1


@pytest.mark.parametrize("tapping", [False, True])
def test_r1_from_a_remote_that_never_changes_stops_counting(start, tapping):
    rig = start(deadman=True, deadman_timeout=1.5, faults="keys:R1")
    rig.stand()
    rig.set_off(speed=0.5)
    if tapping:
        for keys in ("R1+L1", "R1", "R1+L1"):
            rig.press(keys, 0.8)
        assert rig.supervisor.mode == Mode.RUN
    else:
        rig.brakes_within(1.5)
        assert "radio may be lost" in rig.request("run")


@pytest.mark.parametrize("node", ["estimator", "ray predictor", "shield", "controller"])
def test_a_silent_node_brakes_and_is_named_and_its_return_resumes_nothing(running, node):
    running.frozen.add(running.nodes[node])
    running.brakes_within(0.1)
    assert f"the {node} is silent" in running.request("clear")
    running.frozen.remove(running.nodes[node])
    running.wait(1.5)
    assert running.packets[-1].standing and "`silent` is latched" in running.request("run")
    assert running.request("clear") is None and running.request("run") is None
    running.wait(1.0)
    assert running.speed < 0.1


def test_it_brakes_with_every_other_node_dead(running):
    for node in running.nodes.values():
        running.frozen.add(node)
    running.brakes_within(0.1)


@pytest.mark.parametrize(
    ("network", "wrong", "said"),
    [
        ("agile", math.nan, "policy's output"),
        ("agile", math.inf, "policy's output"),
        ("estimator", math.nan, "estimated velocity"),
        ("estimator", 50.0, "estimated velocity"),
        ("value", math.nan, "value"),
        ("value", -7.0, "value"),
    ],
)
def test_one_impossible_number_from_a_network_brakes_and_poisons_nothing(running, network, wrong, said):
    spoilt = []
    running.tamper[network] = lambda output: spoilt.append(True) or np.full_like(output, wrong)
    running.until(lambda: spoilt)
    running.tamper.clear()
    running.brakes_within(TICK_S)
    assert running.faults == ["impossible"] and said in running.diagnostics["supervisor"].message
    assert running.latest["estimate"].pose.position.x == pytest.approx(running.robots.position[0, 0], abs=0.3)
    assert running.request("clear") is None
    running.set_off()


@pytest.mark.parametrize("wrong", [math.nan, 9.0])
def test_an_impossible_joint_command_brakes_and_never_reaches_the_wire(running, wrong):
    running.frozen.add(running.nodes["controller"])
    tick = running.latest["shield"].tick + 1
    running.until(lambda: running.latest["shield"].tick == tick)
    targets = np.array([0.0, 0.8, -1.5] * 3 + [0.0, wrong, -1.5], np.float32)
    running.listener.create_publisher(JointCommand, "joint_command", 10).publish(
        JointCommand(tick=tick, targets=targets)
    )
    running.brakes_within(TICK_S)
    assert running.faults == ["impossible"] and max(packet.motors["q"].max() for packet in running.packets) < 2.97


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("no-camera", "depth images stopped"),
        ("frozen-camera", "repeats one picture"),
        ("blank-camera", "100% of it holds no reading"),
        ("no-odometry", "odometry stopped"),
        ("frozen-odometry", "repeats one pose"),
        ("odometry-jump", "jumped by 1.0"),
    ],
)
def test_lost_depth_or_outside_odometry_brakes(start, fault, said):
    rig = start(odometry_topic="sim/odom" * ("odometry" in fault)).set_off()
    rig.inject(fault)
    rig.brakes_within(0.25)
    assert rig.faults == ["odometry" if "odometry" in fault else "blind"]
    assert said in rig.diagnostics["supervisor"].message
    assert rig.latest["estimate"].pose.position.x == pytest.approx(rig.robots.position[0, 0], abs=0.3)


@pytest.mark.parametrize(("fault", "said"), [("flat-battery", "battery is at 5%"), ("hot-motor", "is at 80 °C")])
def test_a_low_battery_or_a_hot_motor_lays_it_down(running, fault, said):
    running.inject(fault)
    running.lies_down_within(4.0)
    assert said in running.request("clear") and said in running.request("stand")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("moving", [False, True])
def test_a_signal_lays_it_down_even_when_it_comes_twice_at_once(start, monkeypatch, number, moving):
    rig = start()
    rig.set_off() if moving else rig.stand()
    with monkeypatch.context() as patch:
        patch.setattr("time.monotonic", lambda: rig.now)
        Interrupts.take(number)
        rig.wait(0.05)
        Interrupts.take(number)
    rig.lies_down_within(4.0 - 0.05)
    assert "ending" in rig.request("stand")


def test_a_second_ctrl_c_damps_and_no_other_pair_of_signals_does(running, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: running.now)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGTERM):
        Interrupts.take(number)
        running.wait(0.3)
    assert not running.packets[-1].damped
    Interrupts.take(signal.SIGINT)
    running.damps_within(0.01)


def test_late_ticks_bad_packets_and_a_shove_are_ridden_out_and_counted(running):
    for fault in ("lost", "repeated", "corrupt", "short", "frozen-tick", "nan"):
        running.inject(fault, 0.002)
        running.wait(0.1)
    running.frozen.add(running.nodes["shield"])
    running.wait(0.04)
    running.frozen.remove(running.nodes["shield"])
    running.wait(0.6)
    counts = {pair.key: pair.value for pair in running.diagnostics["supervisor"].values}
    assert counts["bad_packets"] == "5" and counts["late_ticks"] in ("1", "2")
    running.inject("flaky")
    running.inject("shove")
    running.wait(1.5)
    assert not running.faults and running.speed > 1.5 and not running.robots.fallen[0]


def test_each_request_is_a_chord_on_the_remote(start):
    rig = start(deadman=True)
    rig.wait(1.5)
    rig.press("L1+UP", 0.2)  # a slip of the thumb
    rig.press("")
    assert all(packet.damped for packet in rig.packets)
    rig.press("L1+UP")
    rig.until(lambda: rig.supervisor.mode == Mode.STAND)
    rig.press("L1+RIGHT")
    assert "R1" in {pair.key: pair.value for pair in rig.diagnostics["supervisor"].values}["last_refusal"]
    steps = [("R1", Mode.STAND), ("R1+L1+RIGHT", Mode.RUN), ("R1+B", Mode.STAND), ("L1+DOWN", Mode.LOWERING)]
    for keys, mode in [*steps, ("L2+B", Mode.LIMP), ("L1+UP", Mode.LIMP)]:
        rig.press(keys, 0.8)
        assert rig.supervisor.mode == mode, keys
    assert rig.faults == ["estop"]
    rig.press("L1+LEFT")
    assert not rig.faults and rig.packets[-1].damped
