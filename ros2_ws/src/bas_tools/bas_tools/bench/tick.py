"""The stages of one robot's tick, on a run of the `onboard` suite, beside the published design's tick."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.bundle import Bundle
from bas_core.controller import Controller
from bas_core.depth import RayPredictor
from bas_core.estimator import Estimator, Odometry
from bas_core.memory import ObstacleMemory
from bas_core.observations import planar_twist
from bas_core.pilot import Pilot
from bas_core.shield import CANDIDATES, Shield
from bas_core.signals import RobotState, Scan
from bas_core.steering import Steering
from bas_sim import episodes
from bas_sim.arena import Arena
from bas_tools.bench.timing import Figures, Job, has_torch, in_turns, products
from bas_tools.benchmark.sensing import OnboardSensing

_SEEDS, _TICKS, _ROUNDS = range(4), 150, 3
_ONE, _NO_LIMIT = np.ones(1, bool), np.array([np.inf])


@dataclass(frozen=True)
class _Sensed:
    state: RobotState
    scan: Scan | None


class _Robot:
    """It calls the stages as the nodes do, and leaves out their messages."""

    def __init__(self, bundle: Bundle, goal: Floats, searching: bool) -> None:
        self._spec, self._observer = spec, observer = bundle.spec, bundle.observer
        shield = replace(bundle.manifest.shield, threshold=-1.0) if searching else bundle.manifest.shield
        self._estimator, self.odometry = Estimator(observer, bundle.network("estimator"), 1), Odometry(1)
        self._memory, self._pilot = ObstacleMemory(spec.rays, 1), Pilot(spec, shield.blocked_after_s, 1)
        self._steering, self._shield = Steering(spec, np.inf, 1), Shield(observer, bundle.network("value"), shield, 1)
        self._controller = Controller(observer, bundle.network("agile"), bundle.network("recovery"))
        self._target, self.now, self.targets = np.array([[*goal, np.nan]]), 0.0, go1.BRACED_POSE

    def stages(self, sensed: _Sensed) -> Iterator[str]:
        """Yields each one's name when it is done."""
        self.now, state = self.now + self._spec.tick_s, sensed.state
        estimate = self._estimator.update(frame := self._observer.for_history(state))
        self.odometry.update(state, estimate.velocity, self._spec.tick_s)
        pose, twist = self.odometry.pose(), planar_twist(state, estimate)
        yield "estimator"
        if sensed.scan:
            self._memory.add(sensed.scan, self.now)
            self._pilot.chart.add(sensed.scan, self.now)
        rays = self._memory.rays(pose, self.now)
        yield "memory"
        goal = self._pilot.aim(self._target, _NO_LIMIT, pose, twist, rays, self.now)
        goal = self._steering.carry_out(goal, twist, rays, estimate)
        yield "pilot"
        decision = self._shield.decide(twist, goal, rays, estimate)
        yield "shield"
        self.targets = self._observer.targets(self._controller.act(frame, goal, rays, estimate, decision))
        yield "policy"


def run(bundle: Bundle) -> Figures:
    """Means over the ticks, since only some bring a frame or a new route; each tick counts with its median round."""
    runs, others = [_record(bundle, seed) for seed in _SEEDS], _others(bundle)
    laps: dict[str, list[float]] = defaultdict(list)
    for _ in range(_ROUNDS):
        for goal, ticks in runs:
            for kind in ("usual", "worst"):
                robot = _Robot(bundle, goal, searching=kind == "worst")
                for sensed in ticks:
                    began = time.perf_counter()
                    for stage in robot.stages(sensed):
                        laps[f"{kind}_{stage}"].append(1000 * (time.perf_counter() - began))
                        began = time.perf_counter()
            for name, median in in_turns(others, 1).items():
                laps[name].append(median)
    each = {name: np.median(np.reshape(it, (_ROUNDS, -1)), axis=0) for name, it in laps.items()}
    ms = {name: float(it.mean()) for name, it in each.items()}
    figures = {f"{name.removeprefix('usual_')}_ms": it for name, it in ms.items() if name.startswith("usual_")}
    figures["shield_searching_ms"] = ms["worst_shield"]
    for kind in ("usual", "worst"):
        figures[f"tick_{kind}_ms"] = sum(it for name, it in ms.items() if name.startswith(f"{kind}_"))
    figures["tick_slowest_ms"] = np.sum([it for name, it in each.items() if name.startswith("worst_")], axis=0).max()
    figures |= {name: ms[name] for name in others}
    if "published_worst_ms" in figures:
        figures["tick_speedup"] = figures["published_worst_ms"] / figures["tick_worst_ms"]
    return figures


def _record(bundle: Bundle, seed: int) -> tuple[Floats, list[_Sensed]]:
    episode, rng, spec = episodes.onboard(seed), np.random.default_rng(seed), bundle.spec
    arena, robot, ticks = Arena([episode], go1.BRACED_POSE, rng), _Robot(bundle, episode.goals[0], False), []
    sensing = OnboardSensing(arena, RayPredictor(bundle.network("rays")), rng)
    for _ in range(_TICKS):
        arrived = sensing.look(robot.odometry, robot.now, _ONE, ~_ONE)
        ticks.append(_Sensed(arena.robots.sense(), arrived[0] if arrived else None))
        list(robot.stages(ticks[-1]))
        arena.robots.drive(spec.tick_s, robot.targets, spec.kp, spec.kd)
    return episode.goals[0], ticks


def _others(bundle: Bundle) -> dict[str, list[Job]]:
    jobs = {"tick_matmul_ms": products(*_shapes(bundle))} if "settings" in bundle.manifest.training else {}
    if has_torch():
        from bas_tools.bench import published

        tick = published.Tick()
        jobs |= {"published_usual_ms": partial(tick, False), "published_worst_ms": partial(tick, True)}
    return {name: [job] * 30 for name, job in jobs.items()}


def _shapes(bundle: Bundle) -> list[tuple[int, int, int]]:
    """Of the matrix products in the worst tick."""
    observer, settings = bundle.observer, bundle.manifest.training["settings"]
    estimator, value = settings["estimator"], (observer.value.size, *settings["value"]["hidden"], 1)
    patch, features = estimator["patch_steps"], estimator["encoder"][-1]
    networks = [
        (bundle.spec.history_steps // patch, (patch * observer.frame.size, *estimator["encoder"])),
        (1, (2 * features, *estimator["head"], 5)),
        (1, (4 * features, *estimator["head"], 3)),
        (1, value),
        (CANDIDATES, value),
        (1, (observer.recovery.size, *settings["recovery"]["ppo"]["actor"], observer.action.size)),
    ]
    return [(rows, *pair) for rows, widths in networks for pair in pairwise(widths)]
