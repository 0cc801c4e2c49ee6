"""Runs episodes, and keeps what the report needs of each."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bas_core.arrays import Bools, Floats, Ints
from bas_core.signals import COM, Estimate, Parameter
from bas_sim.conditions import Columns
from bas_sim.field import SPRINT_M
from bas_tools.benchmark import failures
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.rollout import Rollout, Trial
from bas_tools.benchmark.sensing import in_odom

ERRORS = ("payload_mae", "friction_mae", "com_mae", "velocity_mae", "estimation_loss")
_MOVING_SPEED, _SETTLING_S = 0.3, 1.0  # estimates are scored above this speed and after this time


@dataclass(frozen=True)
class Results(Columns):
    """One row an episode."""

    outcome: Ints
    peak_speed: Floats
    time_to_goal: Floats
    failure: Ints  # see failures.KINDS
    sprint_s: Floats  # until the trunk crossed x = SPRINT_M, or NaN
    blocked: Bools  # was ever reported
    hopeless: Bools
    blind: Bools
    run_m: Floats
    drift_m: Floats  # of the odometry, at the end
    ticks: Floats
    recovery_ticks: Floats
    slowed_ticks: Floats
    scored_ticks: Floats
    error_sums: Floats  # (N, ERRORS); NaN for what the method does not estimate


def run(trial: Trial, seeds: range, show_progress: bool = False) -> Results:
    return Results.join(in_batches(partial(run_batch, trial), seeds, show_progress))


def run_batch(trial: Trial, seeds: range) -> Results:
    rollout, count = Rollout(trial, seeds), len(seeds)
    arena, robots, judge, pilot = rollout.arena, rollout.arena.robots, rollout.judge, rollout.pilot
    blocked, hopeless, stuck, standing = np.zeros((4, count), bool)
    ticks, recovery_ticks, slowed_ticks, scored_ticks, run_m, drift_m = np.zeros((6, count))
    error_sums, sprint_s = np.zeros((count, len(ERRORS))), np.full(count, np.nan)
    ranges = np.zeros((count, rollout.spec.rays.sectors))
    for thought in rollout:
        running, resting, decision = judge.running, rollout.resting, thought.decision
        scored = running & (judge.speed > _MOVING_SPEED) & (judge.time_s > _SETTLING_S)
        truth = Estimate(arena.true_physics(), robots.velocity_in_base())
        error_sums[scored] += _errors(thought.estimate, truth)[scored]
        scored_ticks += scored
        ticks += running
        recovery_ticks += running & decision.recovering
        slowed_ticks += running & (decision.speed_limit < thought.goal.speed_limit)
        blocked |= pilot.blocked & ~resting
        hopeless |= pilot.hopeless & ~resting
        drift = rollout.fleet.odometry.xy - in_odom(arena, robots.position[:, :2])
        drift_m[running], ranges[running] = np.linalg.norm(drift, axis=1)[running], thought.rays.ranges[running]
        stuck[running], standing[running] = (pilot.blocked & ~resting)[running], resting[running]
        run_m += judge.speed * rollout.spec.tick_s
        sprint_s[np.isnan(sprint_s) & (robots.position[:, 0] >= SPRINT_M)] = judge.time_s
    if not rollout.method.explicit:
        error_sums[:, [name != "velocity_mae" for name in ERRORS]] = np.nan
    judged = judge.outcome, judge.peak_speed, judge.time_to_goal, failures.sort(rollout, ranges, stuck, standing)
    counted = ticks, recovery_ticks, slowed_ticks, scored_ticks, error_sums
    return Results(*judged, sprint_s, blocked, hopeless, rollout.sensing.blind, run_m, drift_m, *counted)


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
