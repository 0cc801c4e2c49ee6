"""Braking across the trained physics: one real supervisor for each robot of a batch, on flawed hardware."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.bundle import Bundle
from bas_core.estimator import Estimator
from bas_core.signals import Goal, Mode, Rays, RobotState
from bas_go1_bridge.packets import Reading
from bas_go1_bridge.settings import Settings
from bas_go1_bridge.supervisor import Supervisor
from bas_sim import episodes
from bas_sim.arena import Arena
from bas_sim.conditions import Flaws
from bas_tools.benchmark.batches import in_batches

_RUN_UP_S, _SPREAD_S, _WAIT_S = 2.0, 0.5, 1.0  # the commands stop at a random point of the stride
_AFTER_S = 4.0  # for which the robot is then watched
_NEAR, _GAIN = 0.1, 1.5  # m/s from the speed asked for; and 1/s, at which the limit is steered to give it
_AHEAD = np.array([100.0, 0.0, np.nan])


def run(models: Path, speed: float | None, seeds: range, show_progress: bool = False) -> dict[str, Any]:
    """With a `speed`, robots that their load and floor keep from reaching it are left out."""
    rows = np.concatenate(in_batches(partial(run_batch, models, speed), seeds, show_progress))
    if not len(rows):
        return {"episodes": 0}
    speeds, upright, distance, time_s = rows.T
    figures = {
        "mean_speed": speeds.mean(),
        "upright_pct": 100 * upright.mean(),
        "distance_median": np.median(distance),
        "distance_p99": np.percentile(distance, 99),
        "distance_max": distance.max(),
        "seconds_to_stand_median": np.median(time_s),
    }
    return {"episodes": len(rows)} | {name: round(float(value), 2) for name, value in figures.items()}


def run_batch(models: Path, speed: float | None, seeds: range) -> Floats:
    """(episodes, 4) the speed when the commands stopped, whether it stayed up, how far it went on, and for how long."""
    bundle, count, rng = Bundle(models), len(seeds), np.random.default_rng([seeds[0], 3])
    spec, observer, agile = bundle.spec, bundle.observer, bundle.network("agile")
    open_floors = [replace(episode, obstacles=episode.obstacles[:0]) for episode in map(episodes.paper, seeds)]
    robots = Arena(open_floors, go1.BRACED_POSE, rng).robots
    robots.flaws.assign(np.arange(count), Flaws.draw(rng, count))
    estimator = Estimator(observer, bundle.network("estimator"), count)
    supervisors = [_standing(bundle) for _ in seeds]
    clear = Rays(np.full((count, spec.rays.sectors), spec.rays.max_range), np.ones((count, spec.rays.sectors), bool))
    limit = np.full(count, np.inf if speed is None else speed)

    start_s = spec.history_steps * spec.tick_s
    due = start_s + _RUN_UP_S + rng.uniform(0, _SPREAD_S, count)
    cut_at, cut_speed, distance, braked_s = np.full(count, np.inf), *np.zeros((3, count))
    cut_xy = np.zeros((count, 2))
    now = 0.0
    while now < np.where(np.isfinite(cut_at), cut_at + _AFTER_S, due + _WAIT_S).max():
        state, true_speed = robots.sense(), np.linalg.norm(robots.velocity[:, :2], axis=1)
        cut = np.isinf(cut_at) & (now >= due) & (now < due + _WAIT_S)
        if speed is not None:
            cut &= np.abs(true_speed - speed) < _NEAR
            limit += _GAIN * spec.tick_s * (speed - true_speed) * (now > start_s + _RUN_UP_S / 2)
        cut_at[cut], cut_speed[cut], cut_xy[cut] = now, true_speed[cut], robots.position[cut, :2]
        if np.isinf(cut_at).any():
            frame = observer.for_history(state)
            goal = Goal.toward(np.tile(_AHEAD, (count, 1)), robots.pose(), limit)
            targets = observer.targets(agile(observer.for_agile(frame, goal, clear, estimator.update(frame))))
        for i, supervisor in enumerate(supervisors):
            supervisor.take_reading(_reading(state, i, now), now)
            if now < cut_at[i]:
                supervisor.take_command(targets[i], None, now, now)
                if now >= start_s:
                    supervisor.run(now)
            supervisor.command(now)
        sent = [supervisor.sent for supervisor in supervisors]
        robots.drive(
            spec.tick_s,
            np.array([c.targets for c in sent]),
            np.array([c.kp for c in sent]),
            np.array([[c.kd] for c in sent]),
        )
        now += spec.tick_s
        braked_s += spec.tick_s * (now > cut_at) * [supervisor.mode != Mode.STAND for supervisor in supervisors]
        distance = np.maximum(distance, (now > cut_at) * np.linalg.norm(robots.position[:, :2] - cut_xy, axis=1))
    upright = ~robots.fallen & [supervisor.mode == Mode.STAND for supervisor in supervisors]
    return np.column_stack([cut_speed, upright, distance, braked_s])[np.isfinite(cut_at)]


def _standing(bundle: Bundle) -> Supervisor:
    """One that stands at time zero. The episodes begin on their feet, so it is shown a robot that needs no rising."""
    supervisor = Supervisor(bundle.observer, bundle.network("recovery"), Settings(deadman=False))
    parts = ([1.0, 0, 0, 0], np.zeros(3), go1.BRACED_POSE, np.zeros(12), np.zeros(4), go1.BRACED_POSE, 0.0)
    state = RobotState(*(np.array([part]) for part in parts))
    for now in np.arange(-3 - bundle.spec.history_steps * bundle.spec.tick_s, -0.01, 0.05).tolist():
        supervisor.take_reading(_reading(state, 0, now), now)
        supervisor.take_command(go1.BRACED_POSE, None, now, now)
        supervisor.stand(now)
        supervisor.command(now)
    return supervisor


def _reading(state: RobotState, i: int, now: float) -> Reading:
    none = np.zeros(12)
    sensed = (state.quat[i], state.gyro[i], np.zeros(3), state.q[i], state.dq[i], none, 100.0 * state.contacts[i])
    return Reading(round(1000 * now) % 2**32, *sensed, temperature=none, overheated=none, charge=100, remote=bytes(40))
