"""A batch of episodes under one method, tick by tick."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.bundle import Bundle
from bas_core.depth import RayPredictor
from bas_core.errors import BadInputError, unknown
from bas_core.methods import METHODS, Method, trained_as
from bas_core.pilot import Pilot
from bas_core.predictors import PREDICTORS
from bas_core.signals import Estimate, Goal, Rays
from bas_core.steering import Steering
from bas_sim import episodes
from bas_sim.arena import Arena
from bas_sim.judge import Judge
from bas_sim.scene import Scene
from bas_tools.benchmark.fleet import Fleet, Thought
from bas_tools.benchmark.sensing import ExactSensing, OnboardSensing, Sensing


@dataclass(frozen=True)
class Trial:
    models: Path
    source: str | Scene  # a suite's name, or a scene
    method: str | None = None  # the bundle's own
    max_speed: float | None = None
    robot_file: Path | None = None
    predictor: str = PREDICTORS[0]
    providers: str = ""
    time_limit_s: float | None = None

    def open(self) -> tuple[Bundle, Method]:
        bundle = Bundle(self.models, self.providers, any_method=True)
        own = bundle.manifest.method
        if (name := self.method or own) not in METHODS:
            raise BadInputError(f"{self.models}: {unknown('method', name, METHODS)}")
        if trained_as(name) != own:
            remedy = f"give --models a bundle from `bas train --method {trained_as(name)}`"
            raise BadInputError(f"--method {name}: {self.models} was trained as {own}; {remedy}")
        return bundle, METHODS[name]

    def episode(self, seed: int) -> episodes.Episode:
        source, own = self.source, {"max_speed": self.max_speed, "time_limit_s": self.time_limit_s}
        episode = episodes.SUITES[source](seed) if isinstance(source, str) else episodes.from_scene(source, seed)
        return replace(episode, **{name: it for name, it in own.items() if it is not None})  # type: ignore[arg-type]


class Rollout:
    def __init__(self, trial: Trial, seeds: range, onboard: bool | None = None) -> None:
        """Unless `onboard` says whether they have only their own flawed senses, the trial's source decides."""
        (bundle, method), count, rng = trial.open(), len(seeds), np.random.default_rng([seeds[0], 2])
        self.bundle, self.method = bundle, method
        self.spec = spec = bundle.spec
        self.arena = arena = Arena([trial.episode(seed) for seed in seeds], go1.BRACED_POSE, rng, trial.robot_file)
        self.sensing: Sensing = ExactSensing(arena)
        if trial.source not in episodes.EXACTLY_SENSED if onboard is None else onboard:
            self.sensing = OnboardSensing(arena, RayPredictor(bundle.network("rays"), trial.predictor), rng)
        shield = bundle.manifest.shield
        if not method.explicit:
            shield = replace(shield, slow_per_kg=0.0)
        if not method.shield:
            shield = replace(shield, threshold=1.0, slow_above=1.0)
        self.pilot = Pilot(spec, shield.blocked_after_s, count, method.detours)
        self._steering = Steering(spec, np.inf, count)
        low, high = bundle.manifest.training.get("latent_bounds", spec.ranges.physics_bounds())
        guesser = (lambda: rng.uniform(low, high, (count, len(low)))) if method.random else None
        self.fleet, self.judge = Fleet(bundle, arena, self.sensing, shield, self.pilot.chart, guesser), Judge(arena)
        self._speed_limit = np.array([episode.max_speed for episode in arena.episodes])
        self._goal_index = self.judge.goal_index.copy()
        self.resting = np.zeros(count, bool)  # told to stand

    def __iter__(self) -> Iterator[Thought]:
        """Yields each tick's thought before the robots act on it, until every episode is over."""
        spec, arena, judge = self.spec, self.arena, self.judge
        while (running := judge.running).any():
            yield (thought := self.fleet.think(running, self._aim))
            arena.update_physics(judge.time_s)
            arena.robots.drive(spec.tick_s, thought.targets, spec.kp, spec.kd, active=running, resting=judge.resting)
            judge.update(spec.tick_s)

    def _aim(self, pose: Floats, twist: Floats, rays: Rays, estimate: Estimate) -> Goal:
        """As on the robot, one that believes it has arrived stands until it is given the next goal."""
        judge, pilot = self.judge, self.pilot
        new = np.flatnonzero(self._goal_index != judge.goal_index)
        pilot.restart(new)
        self.resting[new], self._goal_index[new] = False, judge.goal_index[new]
        self.resting[pilot.arrived | self.sensing.blind | ~judge.running] = True
        target = np.column_stack([self.sensing.place(judge.goal), np.full(len(pose), np.nan)])
        goal = pilot.aim(target, np.where(self.resting, 0.0, self._speed_limit), pose, twist, rays, self.fleet.now)
        return self._steering.carry_out(goal, twist, rays, estimate)
