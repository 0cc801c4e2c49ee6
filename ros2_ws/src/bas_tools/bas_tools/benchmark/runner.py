"""Runs episodes, and keeps what the report needs of each."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from bas_core import go1
from bas_core.arrays import Bools, Floats, Ints
from bas_core.bundle import Bundle
from bas_core.depth import RayPredictor
from bas_core.pilot import Pilot
from bas_core.predictors import PREDICTORS
from bas_core.signals import COM, Estimate, Goal, Parameter, Rays
from bas_core.steering import Steering
from bas_sim import episodes
from bas_sim.arena import Arena
from bas_sim.conditions import Columns
from bas_sim.field import SPRINT_M
from bas_sim.judge import Judge
from bas_sim.scene import Scene
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.fleet import Fleet
from bas_tools.benchmark.sensing import ExactSensing, OnboardSensing, Sensing, in_odom

ERRORS = ("payload_mae", "friction_mae", "com_mae", "velocity_mae", "estimation_loss")
_MOVING_SPEED, _SETTLING_S = 0.3, 1.0  # estimates are scored above this speed and after this time


@dataclass(frozen=True)
class Trial:
    models: Path
    source: str | Scene  # a suite's name, or a scene
    method: str = "bas"
    max_speed: float | None = None
    robot_file: Path | None = None
    predictor: str = PREDICTORS[0]
    providers: str = ""

    def episode(self, seed: int) -> episodes.Episode:
        source = self.source
        episode = episodes.SUITES[source](seed) if isinstance(source, str) else episodes.from_scene(source, seed)
        return episode if self.max_speed is None else replace(episode, max_speed=self.max_speed)


@dataclass(frozen=True)
class Results(Columns):
    """One row an episode."""

    outcome: Ints
    peak_speed: Floats
    time_to_goal: Floats
    sprint_s: Floats  # until the trunk crossed x = SPRINT_M, or NaN
    blocked: Bools  # was ever reported
    hopeless: Bools
    blind: Bools
    run_m: Floats
    drift_m: Floats  # of the odometry, at the end
    ticks: Floats
    recovery_ticks: Floats
    scored_ticks: Floats
    error_sums: Floats  # (N, ERRORS)


def run(trial: Trial, seeds: range, show_progress: bool = False) -> Results:
    return Results.join(in_batches(partial(run_batch, trial), seeds, show_progress))


def run_batch(trial: Trial, seeds: range) -> Results:
    bundle, count, rng = Bundle(trial.models, trial.providers), len(seeds), np.random.default_rng([seeds[0], 2])
    spec = bundle.spec
    arena = Arena([trial.episode(seed) for seed in seeds], go1.BRACED_POSE, rng, trial.robot_file)
    sensing: Sensing = ExactSensing(arena)
    if trial.source not in episodes.EXACTLY_SENSED:
        sensing = OnboardSensing(arena, RayPredictor(bundle.network("rays"), trial.predictor), rng)
    shield = bundle.manifest.shield
    if trial.method == "bas-agile":
        shield = replace(shield, threshold=1.0, slow_above=1.0)
    pilot, steering = (
        Pilot(spec, shield.blocked_after_s, count, trial.method != "bas-direct"),
        Steering(spec, np.inf, count),
    )
    fleet, robots, judge = Fleet(bundle, arena, sensing, shield, pilot.chart), arena.robots, Judge(arena)
    speed_limit, goal_index = np.array([episode.max_speed for episode in arena.episodes]), judge.goal_index.copy()
    resting, blocked, hopeless = np.zeros((3, count), bool)

    def aim(pose: Floats, twist: Floats, rays: Rays, estimate: Estimate) -> Goal:
        """As on the robot, one that believes it has arrived stands until it is given the next goal."""
        new = np.flatnonzero(goal_index != judge.goal_index)
        pilot.restart(new)
        resting[new], goal_index[new] = False, judge.goal_index[new]
        resting[pilot.arrived | sensing.blind | ~judge.running] = True
        target = np.column_stack([sensing.place(judge.goal), np.full(count, np.nan)])
        goal = pilot.aim(target, np.where(resting, 0.0, speed_limit), pose, twist, rays, fleet.now)
        return steering.carry_out(goal, twist, rays, estimate)

    ticks, recovery_ticks, scored_ticks, run_m, drift_m = np.zeros((5, count))
    error_sums, sprint_s = np.zeros((count, len(ERRORS))), np.full(count, np.nan)
    while (running := judge.running).any():
        targets, estimate, decision = fleet.think(running, aim)
        scored = running & (judge.speed > _MOVING_SPEED) & (judge.time_s > _SETTLING_S)
        error_sums[scored] += _errors(estimate, Estimate(arena.true_physics(), robots.velocity_in_base()))[scored]
        scored_ticks += scored
        ticks += running
        recovery_ticks += running & decision.recovering
        blocked |= pilot.blocked & ~resting
        hopeless |= pilot.hopeless & ~resting
        drift_m[running] = np.linalg.norm(fleet.odometry.xy - in_odom(arena, robots.position[:, :2]), axis=1)[running]

        arena.update_physics(judge.time_s)
        robots.drive(spec.tick_s, targets, spec.kp, spec.kd, active=running, resting=judge.resting)
        judge.update(spec.tick_s)
        run_m += judge.speed * spec.tick_s
        sprint_s[np.isnan(sprint_s) & (robots.position[:, 0] >= SPRINT_M)] = judge.time_s
    judged = judge.outcome, judge.peak_speed, judge.time_to_goal
    return Results(
        *judged,
        sprint_s,
        blocked,
        hopeless,
        sensing.blind,
        run_m,
        drift_m,
        ticks,
        recovery_ticks,
        scored_ticks,
        error_sums,
    )


def _errors(estimate: Estimate, truth: Estimate) -> Floats:
    """(N, ERRORS). Friction is capped at 1: a foot that never slips cannot tell 1.1 from 1.5."""
    cap = np.where(np.arange(len(Parameter)) == Parameter.FRICTION, 1.0, np.inf)
    error = np.abs(np.minimum(estimate.physics, cap) - np.minimum(truth.physics, cap))
    return np.column_stack(
        [
            error[:, Parameter.PAYLOAD],
            error[:, Parameter.FRICTION],
            error[:, COM].mean(axis=1),
            np.abs(estimate.velocity - truth.velocity).mean(axis=1),
            (error**2).mean(axis=1),
        ]
    )
