"""What running asks of the hardware: on an open floor, across the trained physics, with flawed motors and sensors."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_sim.actuators import available_torque
from bas_sim.robots import CONTACT_FORCE
from bas_sim.scene import Scene
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.rollout import Rollout, Trial
from bas_tools.options import rounded

LIMITS = {"1 m/s": 1.0, "2 m/s": 2.0, "no limit": None}
_SCENE = Scene(goals=((100.0, 0.0),), time_limit=4.0)
_STARTING_S = 1.0  # that the speed and the steps leave out
_LEAST_SWING_TICKS = 3  # a foot that is up for less has only bounced


def run(models: Path, seeds: range, show_progress: bool = False) -> dict[str, dict[str, Any]]:
    columns = {}
    for name, limit in LIMITS.items():
        rows = np.concatenate(in_batches(partial(run_batch, models, limit), seeds, show_progress))
        fell, speed, torque, saturated, joint_speed, action_rate, steps, lift, knee, kneeling = rows.T
        columns[name] = rounded(
            episodes=len(rows),
            fell_pct=100 * fell.mean(),
            speed=speed.mean(),
            torque_rms=np.sqrt(torque.mean()),
            torque_at_limit_pct=100 * saturated.mean(),
            joint_speed_p99_pct=100 * np.percentile(joint_speed, 99),
            action_rate_rms=np.sqrt(action_rate.mean()),
            steps_per_s=steps.mean(),
            foot_lift_median=np.median(lift),
            foot_lift_p1=np.percentile(lift, 1),
            lowest_knee_median=np.median(knee),
            knee_down_pct=100 * kneeling.mean(),
        )
    return columns


def run_batch(models: Path, limit: float | None, seeds: range) -> Floats:
    """(episodes, 10) in the order of `run`. Torque and action rate are mean squares over the joints."""
    rollout = Rollout(Trial(models, _SCENE, max_speed=limit), seeds)
    robots, tick_s, ticks = rollout.arena.robots, rollout.spec.tick_s, []
    for thought in rollout:
        heights = robots.feet[..., 2] - go1.FOOT_RADIUS, robots.knees[..., 2]
        down = robots.foot_force > CONTACT_FORCE
        ticks.append((rollout.judge.speed, robots.torque.copy(), robots.dq, thought.targets, *heights, down))
    speed, torque, dq, targets, feet, knees, down = map(np.array, zip(*ticks, strict=True))
    most = available_torque(torque, dq, go1.RATED_TORQUE, go1.NO_LOAD_SPEED) * robots.flaws.strength
    start = min(round(_STARTING_S / tick_s), len(ticks) - 1)
    steps, lift = swings(feet[start:], down[start:])
    return np.column_stack(
        [
            robots.fallen,
            speed[start:].mean(axis=0),
            (torque**2).mean(axis=(0, 2)),
            (np.abs(torque) > 0.98 * most).mean(axis=(0, 2)),
            (np.abs(dq) / go1.NO_LOAD_SPEED).max(axis=(0, 2)),
            (np.diff(targets, axis=0) ** 2).mean(axis=(0, 2)),
            steps.mean(axis=1) / ((len(ticks) - start) * tick_s),
            lift.min(axis=1),
            knees.min(axis=(0, 2)),
            (knees.min(axis=2) < go1.THIGH_RADIUS).mean(axis=0),
        ]
    )


def swings(heights: Floats, down: np.ndarray) -> tuple[Floats, Floats]:
    """From (T, N, 4) of both: how many steps each foot took, and their mean height."""
    steps, total, top, ticks_up = np.zeros((4, *heights.shape[1:]))
    for height, on_floor in zip(heights, down, strict=True):
        landed = on_floor & (ticks_up >= _LEAST_SWING_TICKS)
        steps, total = steps + landed, total + landed * top
        top, ticks_up = np.maximum(top, height) * ~on_floor, (ticks_up + 1) * ~on_floor
    return steps, total / np.maximum(steps, 1)
