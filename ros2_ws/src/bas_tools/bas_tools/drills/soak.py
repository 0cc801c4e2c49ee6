"""A long run of goals in the real graph, to find false faults, leaks and late ticks."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from bas_bringup.graph import Parameters
from bas_core import frames
from bas_core.signals import GOAL_TOLERANCE
from bas_recorder.folders import empty_folder
from bas_ros.node import BASE
from bas_sim.scene import Obstacle, Physics, Scene
from bas_tools.demo.stack import Stack, simulated

_PILLARS = [(x, y) for x in (3.0, 7.0) for y in (-2.0, 2.0)]
_PLACES = np.array([(x, y) for x in (0.0, 5.0, 10.0) for y in (-4.5, 0.0, 4.5)])
_SCENE = Scene(
    goals=((1000.0, 0.0),),  # never reached, so that the judge never ends the run
    time_limit=3600.0,
    physics=Physics(payload=5.0, friction=0.7),
    obstacles=tuple(Obstacle("cylinder", at, radius=0.4) for at in _PILLARS),
)
_GIVE_UP_S = 15.0  # on one goal
_WARM_SHARE = 0.1  # of the run, after which memory is first read


def run(models: Path, minutes: float, record: Path | None = None, show_progress: bool = False) -> dict[str, Any]:
    rng, goals, reached = np.random.default_rng(0), 0, 0
    recorder: Parameters = {"record": True, "output": str(empty_folder(record))} if record else {}
    warm_mb: dict[str, float] = {}
    with (
        simulated(_SCENE, models, parameters={"recorder": recorder}) as stack,
        tqdm(total=round(60 * minutes), unit="s", disable=not show_progress) as bar,
    ):
        fault, began = stack.await_run(), time.monotonic()
        while not fault and (elapsed_s := time.monotonic() - began) < 60 * minutes:
            bar.update(round(elapsed_s) - bar.n)
            if not warm_mb and elapsed_s > _WARM_SHARE * 60 * minutes:
                warm_mb = _memory_mb(stack)
            places = [place for place in _PLACES if np.linalg.norm(_seen(stack, place)) > 3]
            goals, reached = goals + 1, reached + _visit(stack, places[rng.integers(len(places))])
            fault = stack.why_faulty()
        status, verdict, last_mb = stack.status, stack.verdict, _memory_mb(stack)
        return {
            "minutes": round((time.monotonic() - began) / 60, 1),
            "fault": fault,
            "goals": goals,
            "reached": reached,
            "hit": verdict and verdict.hit,
            "fallen": verdict and verdict.fallen,
            **{name: status and getattr(status, name) for name in ("ticks", "late_ticks", "bad_packets")},
            "memory_mb": {name: [warm_mb.get(name), now_mb] for name, now_mb in last_mb.items()},
        }


def _visit(stack: Stack, place: np.ndarray) -> bool:
    """The goal is given from where the robot truly is, so that the odometry's drift does not add up over the run."""
    stack.send_goal(_seen(stack, place), BASE)

    def arrived() -> bool:
        return bool(np.linalg.norm(_seen(stack, place)) < 1.5 * GOAL_TOLERANCE)

    checked = None

    def over() -> object:
        nonlocal checked
        checked, fresh = stack.verdict, checked is not stack.verdict
        return fresh and (arrived() or stack.why_faulty())

    stack.wait(over, _GIVE_UP_S)
    return arrived()


def _seen(stack: Stack, place: np.ndarray) -> np.ndarray:
    return frames.seen_from(stack.verdict.pose if stack.verdict else np.zeros(3), place)


def _memory_mb(stack: Stack) -> dict[str, float]:
    """Resident, of each node that is still running, with its children."""
    running = [name for name, process in stack.graph.processes.items() if process.poll() is None]
    return {name: round(sum(it.memory_info().rss for it in stack.graph.family(name)) / 1e6, 1) for name in running}
