"""Phase 2: the reach-avoid value, on rollouts of the frozen agile policy."""

from collections import deque

import numpy as np
import torch

from bas_core.arrays import Bools
from bas_core.controller import Controller
from bas_core.observations import planar_twist
from bas_core.signals import Decision
from bas_training import reach_avoid
from bas_training.checkpoint import Parts
from bas_training.descent import annealed
from bas_training.networks import Networks
from bas_training.phases.phase import Phase
from bas_training.symmetry import tie_mlp
from bas_training.tasks.agile import AgileTask

_RUNNING = 1.5  # m/s


class Collector:
    """Now and then the recovery policy takes over, with a random twist, or a tailwind speeds the robot up.

    The agile policy slows where it senses danger, so from its rollouts alone the value would learn that slow is
    dangerous. The twist search needs to know what a twist causes. A laden robot, likewise, would only be seen running
    fast where that is safe.
    """

    def __init__(self, task: AgileTask, networks: Networks) -> None:
        self._task, self._settings = task, task.settings.value
        self._controller = Controller(task.observer, networks.running("agile"), networks.running("recovery"))
        self._takeover_left_s, self._twist = np.zeros(task.count), np.zeros((task.count, 3))
        self._tailwind_left_s = np.zeros(task.count)
        self._observation = self._observe()

    def collect(self) -> reach_avoid.Rollout:
        task, observations, ticks = self._task, [self._observation], []
        for _ in range(self._settings.horizon):
            ids = task.now_and_then(self._settings.takeover_interval_s)
            self._takeover_left_s[ids] = task.rng.uniform(0.05, 0.7, len(ids))
            self._twist[ids] = task.rng.uniform((-0.4, -1, -1), 1, (len(ids), 3)) * task.settings.spec.max_twist
            taken = self._takeover_left_s > 0
            decision = Decision(np.zeros(task.count), task.goal.speed_limit, taken, np.zeros_like(taken), self._twist)
            on_policy = ~taken & ~self._blow() & (task.stand_left <= 0)
            speed = np.linalg.norm(task.truth.velocity[:, :2], axis=1)
            distance = np.linalg.norm(task.goal.in_base, axis=1) * (task.goal.speed_limit > 0)
            step = task.step(self._controller.act(task.frame, task.goal, task.rays, task.estimate, decision))
            self._takeover_left_s = (self._takeover_left_s - task.settings.spec.tick_s) * ~step.failed
            self._observation = self._observe()
            observations.append(self._observation)
            ticks.append((reach_avoid.goal_margin(distance, speed), on_policy, step.failed, step.timed_out))
        return reach_avoid.Rollout(np.array(observations), *(np.array(part) for part in zip(*ticks, strict=True)))

    def _blow(self) -> Bools:
        """One tick of tailwind, for robots that run. Returns those that had it."""
        task, tick_s = self._task, self._task.settings.spec.tick_s
        ids = task.now_and_then(self._settings.tailwind_interval_s)
        self._tailwind_left_s[ids] = task.rng.uniform(0.1, 0.4, len(ids))
        velocity = task.robots.velocity[:, :2]
        speed = np.linalg.norm(velocity, axis=1)
        blown = (self._tailwind_left_s > 0) & (speed > _RUNNING) & (speed < task.settings.agile.cruise_speed)
        velocity[blown] *= 1 + self._settings.tailwind * tick_s / speed[blown, None]
        self._tailwind_left_s -= tick_s
        return blown

    def _observe(self) -> np.ndarray:
        task = self._task
        task.sense()
        twist = planar_twist(task.state, task.estimate)
        return task.observer.for_value(twist, task.goal, task.rays, task.estimate).astype(np.float16)


def train_value(phase: Phase) -> None:
    settings, value = phase.settings, phase.settings.value
    networks = phase.networks("agile", "student", "recovery")
    optimizer = torch.optim.AdamW(networks.value.parameters(), weight_decay=value.weight_decay, fused=True)
    tie_mlp(networks.value, networks.observer.value, None)
    network = networks.folded("value")
    parts: Parts = {"value": networks.value, "optimizer": optimizer}
    progress, rng = phase.resume(parts)
    task = AgileTask.at_full_difficulty(settings, rng, networks.estimator)
    collector, replay = Collector(task, networks), deque[reach_avoid.Rollout](maxlen=value.replay)

    def iterate() -> tuple[int, dict[str, float]]:
        replay.append(collector.collect())
        rollouts = [replay[i] for i in rng.choice(len(replay), min(value.reuse, len(replay)), replace=False)]
        optimizer.param_groups[0]["lr"] = value.learning_rate * annealed(progress.steps / value.steps, 0.2)
        loss = reach_avoid.fit(network, optimizer, rollouts, value, settings.workers)
        return value.horizon * task.count * settings.workers, task.statistics() | {"value/loss": loss}

    phase.loop(parts, progress, value.steps, iterate)
