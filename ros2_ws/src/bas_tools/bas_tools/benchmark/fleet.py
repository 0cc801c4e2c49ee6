"""The stages of the stack, driving every robot of an arena."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bas_core import go1
from bas_core.arrays import Bools, Floats
from bas_core.bundle import Bundle, Network, ShieldSettings
from bas_core.controller import Controller
from bas_core.depth import nose_to_nose
from bas_core.estimator import Estimator, Odometry
from bas_core.memory import ObstacleMemory
from bas_core.observations import planar_twist
from bas_core.shield import Shield
from bas_core.signals import Decision, Estimate, Goal, Rays
from bas_sim.arena import Arena
from bas_tools.benchmark.sensing import Sensing


@dataclass(frozen=True)
class Thought:
    """What the stages made of one tick."""

    estimate: Estimate
    twist: Floats
    rays: Rays
    goal: Goal
    decision: Decision
    targets: Floats  # (N, 12) for the joints


class Fleet:
    def __init__(
        self,
        bundle: Bundle,
        arena: Arena,
        sensing: Sensing,
        shield: ShieldSettings,
        chart: ObstacleMemory | None = None,
        guesser: Callable[[], Floats] | None = None,
    ) -> None:
        """As on the robot, it first stands, and looks, until the history is full.

        `chart` gets every scan too. With a `guesser`, its draws take the place of the estimated physics.
        """
        self._robots, self._sensing, self._guesser = arena.robots, sensing, guesser
        self._spec, self._observer = spec, observer = bundle.spec, bundle.observer
        count = arena.robots.count
        self._active: Bools = np.ones(count, bool)
        self._estimator = Estimator(observer, _for_some(self._active, bundle.network("estimator")), count)
        self.odometry = Odometry(count)
        self._memory, self._chart, self.now = ObstacleMemory(spec.rays, count), chart, 0.0
        self._excused: Bools = np.zeros(count, bool)
        self._shield = Shield(observer, bundle.network("value"), shield, count)
        self._controller = Controller(
            observer, _for_some(self._active, bundle.network("agile")), bundle.network("recovery")
        )
        for _ in range(spec.history_steps):
            arena.update_physics(-1.0)
            self._robots.drive(spec.tick_s, go1.BRACED_POSE, go1.STAND_KP, go1.STAND_KD, resting=self._active)
            state = self._robots.sense()
            self._estimator.history.push(observer.for_history(state))
            self.odometry.update(state, None, spec.tick_s)
            self._look(self._active)

    def think(self, active: Bools, aim: Callable[[Floats, Floats, Rays, Estimate], Goal]) -> Thought:
        """`aim` gets the (N, 3) poses and twists as believed, and the rest."""
        spec, observer, state = self._spec, self._observer, self._robots.sense()
        frame, self._active[:] = observer.for_history(state), active
        estimate = self._estimator.update(frame)
        if self._guesser:
            estimate = replace(estimate, physics=self._guesser())
        self.odometry.update(state, estimate.velocity, spec.tick_s)
        self._look(active)
        pose, twist = self._sensing.locate(self.odometry), planar_twist(state, estimate)
        rays = self._memory.rays(pose, self.now)
        self._excused = nose_to_nose(rays, spec.rays)
        goal = aim(pose, twist, rays, estimate)
        decision = self._shield.decide(twist, goal, rays, estimate)
        targets = observer.targets(self._controller.act(frame, goal, rays, estimate, decision))
        return Thought(estimate, twist, rays, goal, decision, targets)

    def _look(self, active: Bools) -> None:
        if arrived := self._sensing.look(self.odometry, self.now, active, self._excused):
            for memory in filter(None, (self._memory, self._chart)):
                memory.add(arrived[0], self.now, arrived[1])
        self.now += self._spec.tick_s


def _for_some(active: Bools, network: Network) -> Network:
    """The others, whose episodes are over, get zeros."""

    def run(batch: Floats) -> Floats:
        answers = network(batch[active])
        everyones = np.zeros((len(batch), answers.shape[1]), np.float32)
        everyones[active] = answers
        return everyones

    return run
