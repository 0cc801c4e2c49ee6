"""The nodes' stages, one recorded tick after another.

The loop is open: the robot's states, its place and its goal are the recorded ones, whatever the bundle would have done.
"""

import math
from dataclasses import dataclass

import numpy as np

from bas_core.arrays import Floats
from bas_core.bundle import Bundle
from bas_core.controller import Controller
from bas_core.estimator import Estimator
from bas_core.memory import ObstacleMemory
from bas_core.observations import planar_twist
from bas_core.plausible import check_pose
from bas_core.shield import Shield
from bas_core.signals import ON_ITS_FEET, Decision, Estimate, Mode, Rays
from bas_core.tick_clock import TickClock
from bas_ros import unpack
from bas_tools.replay.recording import Tick


@dataclass(frozen=True)
class Answer:
    """What is None could not be worked out, or not yet: a bag that begins in mid-run must first fill the history."""

    estimate: Estimate | None = None
    decision: Decision | None = None
    targets: Floats | None = None


class Rerun:
    def __init__(self, bundle: Bundle) -> None:
        self._spec, self._observer, settings = bundle.spec, bundle.observer, bundle.manifest.shield
        self._estimator = Estimator(bundle.observer, bundle.network("estimator"), 1)
        self._shield = Shield(bundle.observer, bundle.network("value"), settings, 1)
        self._controller = Controller(bundle.observer, bundle.network("agile"), bundle.network("recovery"))
        self._memory = ObstacleMemory(self._spec.rays, 1)
        self._ticks, self._whole = TickClock(self._spec.tick_s), 0
        self._memory_whole_s = self._spec.rays.memory_s + settings.slow_for_s
        self._warm_up = self._spec.history_steps + math.ceil(settings.slow_for_s / self._spec.tick_s)

    def answer(self, tick: Tick, rebuild_rays: bool) -> Answer:
        state = unpack.state(tick.robot_state)
        if not np.isfinite(frame := self._observer.for_history(state)).all():
            return Answer()
        elapsed_s = self._ticks.advance(tick.robot_state.tick)
        estimate = self._estimator.update(frame, elapsed_s)
        known = estimate if self._estimator.history.full[0] else None
        # What the bag lacks the nodes may have had, so their state is known again only after a warm-up.
        self._whole = self._whole * (elapsed_s == self._spec.tick_s) + 1
        if not (tick.estimate and tick.rays and tick.shield):
            self._whole = 0
            return Answer(known)
        rays = self._rebuilt(tick) if rebuild_rays else unpack.rays(tick.rays)
        if tick.shield.trouble.cause or rays is None:
            return Answer(known)
        goal = unpack.goal(tick.shield)
        decision = self._shield.decide(planar_twist(state, estimate), goal, rays, estimate)
        if self._whole < self._warm_up or (rebuild_rays and self._ticks.now < self._memory_whole_s):
            return Answer(known)
        if tick.robot_state.mode != Mode.RUN:
            return Answer(estimate, decision)
        action = self._controller.act(frame, goal, rays, estimate, decision)
        return Answer(estimate, decision, self._observer.targets(action)[0])

    def _rebuilt(self, tick: Tick) -> Rays | None:
        if check_pose(pose := unpack.planar_pose(tick.estimate.pose)):
            return None
        self._memory_whole_s *= tick.robot_state.mode in ON_ITS_FEET  # the nodes' memory is empty too
        return self._memory.tick(tick.robot_state.mode, unpack.scans(tick.rays), pose, self._ticks.now)
