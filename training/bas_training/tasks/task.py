"""What the agile and the recovery task share: flawed robots in changing physics, and the gait's rewards."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Bools, Floats, Ints
from bas_core.layout import Layout, Term
from bas_core.observations import Observer
from bas_core.signals import Parameter
from bas_sim.conditions import Flaws, Physics
from bas_sim.robots import Robots
from bas_sim.world import fast_world, full_world
from bas_training.settings import Settings
from bas_training.tasks import gait_rewards
from bas_training.tasks.motion import Motion

_REWARD_SCALE = 0.02  # keeps returns near 1 to 10

# What only the critic is told.
HIDDEN_TERMS = (
    Term("height", 1, 0.28, 0.05),
    Term("side_load", 2, 0.0, 1.5, (1, -1)),
    Term("strength", 1, 1.0, 0.1),
    Term("delay", 1, 0.01, 0.01),
)


@dataclass(frozen=True)
class Step:
    reward: Floats
    failed: Bools
    timed_out: Bools


def draw_physics(rng: np.random.Generator, count: int, settings: Settings) -> Physics:
    physics = Physics.draw(rng, count, settings.spec.ranges)
    low, high = settings.spec.ranges.friction
    slippery = rng.random(count) < settings.world.slippery_share
    physics.parameters[slippery, Parameter.FRICTION] = rng.uniform(low, low + (high - low) / 4, slippery.sum())
    # No steeper than half of what the floor's friction can hold.
    grip = np.arctan(physics.parameters[:, Parameter.FRICTION] / 2)
    angle = np.minimum(np.radians(settings.world.max_slope_deg) * np.sqrt(rng.random(count)), grip)
    angle *= rng.random(count) < settings.world.slope_share
    direction = rng.uniform(-np.pi, np.pi, count)
    physics.slope[:] = angle[:, None] * np.column_stack([np.cos(direction), np.sin(direction)])
    return physics


class Task(ABC):
    def __init__(
        self, settings: Settings, count: int, rng: np.random.Generator, steps_done: int = 0, exact: bool = False
    ) -> None:
        """`exact` physics is the benchmark's, which takes four times as long."""
        self.settings, self.count, self.rng = settings, count, rng
        self.steps_done = steps_done  # over all workers; it drives the curricula
        self.observer = Observer(settings.spec)
        self.actor_layout, self.critic_layout = self.layouts(self.observer)
        self.robots = Robots(full_world(0) if exact else fast_world(), count, rng)
        self.motion = Motion(self.robots)
        self.stand_left = np.zeros(count, int)  # ticks that a robot is still held in the bridge's `stand`
        self._statistics: dict[str, list[float]] = defaultdict(list)

    @staticmethod
    @abstractmethod
    def layouts(observer: Observer) -> tuple[Layout, Layout]:
        """The actor's and the critic's."""

    @abstractmethod
    def observe(self) -> tuple[Floats, Floats]:
        """The actor's and the critic's input. Call it once before each `step`."""

    @abstractmethod
    def step(self, action: Floats) -> Step:
        """One tick. Robots whose episodes end start new ones."""

    def ramp(self, steps: int) -> float:
        return min(self.steps_done / steps, 1.0)

    def now_and_then(self, interval_s: float) -> Ints:
        """The robots to which an event with this mean interval happens in this tick."""
        return np.flatnonzero(self.rng.random(self.count) < self.settings.spec.tick_s / interval_s)

    def respawn(self, ids: Ints, disorder: float) -> None:
        """New robots, standing, their joints up to `disorder` rad off and their trunks a third of that."""
        rng, count = self.rng, len(ids)
        self.robots.set_physics(ids, draw_physics(rng, count, self.settings))
        flaws, strong = Flaws.draw(rng, count), rng.random(count) < self.settings.world.strong_share
        flaws.strength[strong] = 2 - flaws.strength[strong]
        self.robots.flaws.assign(ids, flaws)
        pose = rng.uniform(-np.pi, np.pi, (count, 3)) * (0, 0, 1)
        size = disorder * rng.random((count, 1))
        q = np.where(self.stand_left[ids, None] > 0, go1.BRACED_POSE, go1.STANDING_POSE)
        q += size * rng.uniform(-1, 1, (count, 12)) * go1.per_joint(0.4, 1, 1)
        self.robots.place(ids, pose, q, tilt=size / 3 * rng.uniform(-1, 1, (count, 3)))
        self.motion.restart(ids)

    def move(self, action: Floats) -> None:
        spec, world = self.settings.spec, self.settings.world
        pushed = self.now_and_then(world.push_interval_s)
        self.robots.velocity[pushed, :2] += world.push_speed * self.rng.uniform(-1, 1, (len(pushed), 2))
        if len(changed := self.now_and_then(world.physics_interval_s)):
            physics = draw_physics(self.rng, len(changed), self.settings)
            self.robots.set_physics(changed, physics)
        targets = self.observer.targets(action)
        modes = ((go1.BRACED_POSE, targets), (go1.STAND_KP, spec.kp), (go1.STAND_KD, spec.kd))
        sent, kp, kd = (np.where(self.stand_left[:, None] > 0, stand, run) for stand, run in modes)
        self.robots.drive(spec.tick_s, sent, kp, kd)
        self.stand_left -= 1
        self.motion.update(action, np.abs(spec.default_pose + spec.action_scale * action - targets), spec.tick_s)

    def reward(self, terms: ModuleType, weights: dict[str, float], subject: Any, gait_share: float = 1.0) -> Floats:
        """The weighted sum of the task's own terms, each called on `subject`, and the gait's."""
        parts = {name: weight * getattr(terms, name)(subject) for name, weight in weights.items()}
        for name, weight in vars(self.settings.gait).items():
            parts[name] = gait_share * weight * getattr(gait_rewards, name)(self.motion)
        table = np.array(list(parts.values()))
        for name, mean in zip(parts, table.mean(axis=1, keepdims=True), strict=True):
            self.note(f"reward/{name}", mean)
        return _REWARD_SCALE * table.sum(axis=0)

    def hidden(self) -> dict[str, Floats]:
        """The parts of HIDDEN_TERMS."""
        robots = self.robots
        mass = robots.model.body_mass.sum() + robots.physics.parameters[:, [Parameter.PAYLOAD]]
        load = robots.physics.force / mass - 9.81 * robots.physics.slope
        return {
            "height": robots.position[:, 2],
            "side_load": frames.turn(load, -frames.yaw_of(robots.quat)),
            "strength": robots.flaws.strength.mean(1),
            "delay": robots.flaws.delay_s,
        }

    def note(self, name: str, values: np.ndarray) -> None:
        self._statistics[name].extend(values.tolist())

    def statistics(self) -> dict[str, float]:
        """The mean of what was noted since the last call."""
        noted, self._statistics = self._statistics, defaultdict(list)
        return {name: float(np.mean(values)) for name, values in noted.items() if values}
