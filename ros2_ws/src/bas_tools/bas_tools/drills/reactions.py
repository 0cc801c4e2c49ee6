"""How long each fault takes to be answered, in the real graph and in real time."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bas_msgs.msg import JointCommand, Shield

from bas_bringup.graph import CONTAINED, Parameters
from bas_core import frames
from bas_core.errors import BadInputError
from bas_core.signals import Mode
from bas_ros import unpack
from bas_ros.node import BASE, QUEUE
from bas_sim.scene import Scene
from bas_tools.demo.mishaps import Mishap
from bas_tools.demo.stack import Stack, simulated

_SCENE = Scene(goals=((1000.0, 0.0),), time_limit=3600.0, max_speed=2.0)
_RUN_UP_S, _TICK_S = 1.5, 0.02
_REQUESTS = ("estop", "stop")
_FORGERIES: dict[str, tuple[Any, str, dict[str, Any]]] = {
    "nan-command": (JointCommand, "joint_command", {"targets": [math.nan] * 12}),
    "nan-value": (Shield, "shield", {"value": math.nan}),
}


@dataclass(frozen=True)
class Case:
    event: str  # a `Mishap`'s name, or one of _REQUESTS or _FORGERIES
    response: str  # "damp" and "lie" end when the robot gets a damping packet; "brake" when the bridge begins to
    limit_ms: int

    @property
    def compose(self) -> bool:
        """A forger needs the hops between processes to get in first."""
        return not (self.event in _FORGERIES or Mishap(self.event).singles_out)

    @property
    def parameters(self) -> dict[str, Parameters]:
        if "odometry" in self.event:
            return {"estimator": {"odometry_topic": "sim/odom"}}
        if self.event in ("keys:", "no-remote"):
            return {"go1_bridge": {"deadman": True}, "sim_go1": {"faults": "keys:R1"}}
        return {}


CASES = (
    *(Case(event, "damp", 10) for event in ("keys:L2+B", "estop")),
    *(Case(event, "damp", 100) for event in ("lost", "late", "corrupt", "frozen-tick", "overheated", "topple")),
    *(Case(f"{action}:go1_bridge", "damp", 200) for action in ("kill", "freeze")),
    # Holding no keys is letting go of R1.
    *(Case(event, "brake", 20) for event in ("keys:", "no-remote", "stop", *_FORGERIES)),
    *(Case(f"{action}:{node}", "brake", 100) for node in ("container", *CONTAINED) for action in ("kill", "freeze")),
    *(Case(event, "brake", 250) for event in ("no-camera", "frozen-camera", "blank-camera")),
    *(Case(event, "brake", 250) for event in ("no-odometry", "frozen-odometry", "odometry-jump")),
    *(Case(event, "lie", 4000) for event in ("flat-battery", "hot-motor")),
    *(Case(f"{action}:go1_bridge", "lie", 4000) for action in ("interrupt", "terminate")),
)


def run(models: Path, repeats: int, only: list[str]) -> Iterator[dict[str, Any]]:
    """One row for each case. Every trial has a graph of its own."""
    for case in CASES:
        if only and case.event.lower() not in only:
            continue
        trials = [_trial(case, models) for _ in range(repeats)]
        times_ms = [1000 * seconds for seconds, _ in trials]
        missed = not all(0 <= time_ms < math.inf for time_ms in times_ms)
        yield {
            "event": case.event,
            "response": case.response,
            "median_ms": None if missed else round(float(np.median(times_ms)), 1),
            "worst_ms": None if missed else round(max(times_ms), 1),
            "limit_ms": case.limit_ms,
            "falls": sum(fell for _, fell in trials) if case.response == "brake" else None,
        }


def _trial(case: Case, models: Path) -> tuple[float, bool]:
    """The seconds from the event to the response, and whether the robot fell."""
    with simulated(_SCENE, models, parameters=case.parameters, compose=case.compose) as stack:
        if why := stack.await_run():
            raise BadInputError(f"the graph did not start: {why}")
        stack.finds("estop", 10.0)
        stack.finds("stop", 10.0)
        forgery = _Forgery(stack, case.event) if case.event in _FORGERIES else None
        stack.send_goal(np.array([50.0, 0.0]), BASE)
        stack.pause(_RUN_UP_S + np.random.default_rng().uniform(0, 0.1))
        if stack.why_faulty():
            return math.nan, False
        began = forgery.send() if forgery else _cause(stack, case.event)
        stack.wait(lambda: _answered_at(stack, case), 5.0)
        answered = _answered_at(stack, case) or math.inf
        if case.response == "brake":
            stack.await_rest()
        return answered - began, bool(stack.verdict and stack.verdict.fallen)


def _cause(stack: Stack, event: str) -> float:
    """Returns the wall time at which it began."""
    began = time.time()
    if event in _REQUESTS:
        stack.call(event, 5.0)
        return began
    began = stack.cause(event)
    if event == "topple":  # it counts from the last state in which the tilt was under 60 degrees
        stack.wait(lambda: frames.gravity_in_body(unpack.state(stack.state).quat)[0, 2] > -0.5, 2.0)
        return unpack.seconds(stack.state.header.stamp) - _TICK_S
    return began


def _answered_at(stack: Stack, case: Case) -> float:
    """0 while it has not been."""
    if case.response != "brake":
        return unpack.seconds(stack.verdict.damped_at) if stack.verdict else 0.0
    return unpack.seconds(stack.status.since) if stack.status and stack.status.mode == Mode.BRAKING else 0.0


class _Forgery:
    """Answers a tick before the node whose job it is."""

    def __init__(self, stack: Stack, event: str) -> None:
        self._stack, (self._kind, topic, self._fields) = stack, _FORGERIES[event]
        self._publisher = stack.create_publisher(self._kind, topic, QUEUE)

    def send(self) -> float:
        stack, state = self._stack, self._stack.state
        stack.wait(lambda: stack.state is not state, 1.0)
        began = time.time()
        self._publisher.publish(self._kind(tick=stack.state.tick, **self._fields))
        return began
