"""cmd_vel across the trained physics, with only what a real robot senses: on an open floor, and straight at a wall."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Floats
from bas_core.bundle import Bundle
from bas_core.depth import RayPredictor
from bas_core.signals import Estimate, Goal, Rays
from bas_core.steering import SURE_SWERVE, Steering, within_swerve
from bas_sim import episodes, obstacles
from bas_sim.arena import Arena
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.fleet import Fleet
from bas_tools.benchmark.sensing import OnboardSensing
from bas_tools.options import rounded

_SPEED_TOLERANCE, _TURN_TOLERANCE = 0.2, 0.3  # m/s and rad/s
_LOWEST, _HIGHEST = (-0.6, -0.5, -1.5), (2.0, 0.5, 1.5)  # of the twists that are drawn
_SETTLE_S, _HOLD_S, _SILENCE_S, _STOP_S = 2.0, 2.0, 0.3, 2.5
_WALL_M, _WALL_S = (4.0, 8.0), 10.0
_STILL = 0.1  # m/s


def run(models: Path, wall: bool, seeds: range, show_progress: bool = False) -> dict[str, Any]:
    rows = np.concatenate(in_batches(partial(ram if wall else track, models), seeds, show_progress))
    figures = {"episodes": len(rows), "fell_pct": 100 * rows[:, 0].mean()}
    if wall:
        _, hit, nearest = rows.T
        figures |= {"touched_pct": 100 * hit.mean(), "within_1m_pct": 100 * (nearest < 1).mean()}
        figures |= {"nearest_median": np.median(nearest)}
    else:
        _, speed_error, turn_error, stopped, coasted = rows.T
        tracked = (speed_error < _SPEED_TOLERANCE) & (turn_error < _TURN_TOLERANCE)
        figures |= {"tracked_pct": 100 * tracked.mean(), "stopped_pct": 100 * stopped.mean()}
        for name, values in {"speed_error": speed_error, "turn_error": turn_error, "coasted": coasted}.items():
            figures |= {f"{name}_median": np.median(values), f"{name}_p99": np.percentile(values, 99)}
            figures |= {f"{name}_max": values.max()}
    return rounded(**figures)


class _Driven:
    def __init__(self, models: Path, seeds: range, walls: list[Floats]) -> None:
        self._bundle, self.rng = Bundle(models), np.random.default_rng([seeds[0], 4])
        floors = [replace(episodes.paper(seed), obstacles=wall) for seed, wall in zip(seeds, walls, strict=True)]
        arena, spec = Arena(floors, go1.BRACED_POSE, self.rng), self._bundle.spec
        sensing = OnboardSensing(arena, RayPredictor(self._bundle.network("rays")), self.rng)
        self._fleet = Fleet(self._bundle, arena, sensing, self._bundle.manifest.shield)
        self.robots, self.steering = arena.robots, Steering(spec, np.inf, len(seeds))

    def drive(self, asked: Floats, seconds: float) -> Floats:
        """(ticks + 1, N, 3) the true poses."""
        spec, robots, poses = self._bundle.spec, self.robots, [self.robots.pose()]

        def aim(_: Floats, twist: Floats, rays: Rays, estimate: Estimate) -> Goal:
            return self.steering.goal(asked, twist, rays, estimate)

        for _ in range(round(seconds / spec.tick_s)):
            robots.drive(spec.tick_s, self._fleet.think(~robots.fallen, aim).targets, spec.kp, spec.kd)
            poses.append(robots.pose())
        return np.array(poses)


def track(models: Path, seeds: range) -> Floats:
    """(episodes, 5) whether it fell; the errors of its mean speed and yaw rate; whether it stopped, and how far on."""
    count = len(seeds)
    driven = _Driven(models, seeds, [np.zeros((0, obstacles.COLUMNS))] * count)
    drawn = driven.rng.uniform(_LOWEST, _HIGHEST, (count, 3)) * (driven.rng.random((count, 3)) < (0.85, 0.3, 0.7))
    asked = within_swerve(driven.steering.limited(drawn), SURE_SWERVE)
    driven.drive(asked, _SETTLE_S)
    poses = driven.drive(asked, _HOLD_S)
    steps = frames.relative(poses[:-1].reshape(-1, 3), poses[1:].reshape(-1, 3)).reshape(-1, count, 3)
    error = steps.sum(axis=0) / _HOLD_S - asked
    driven.drive(asked, _SILENCE_S)
    driven.drive(np.zeros_like(asked), _STOP_S)
    last = driven.drive(np.zeros_like(asked), 0.5)[[0, -1], :, :2]
    stopped = np.linalg.norm(last[1] - last[0], axis=1) < 0.5 * _STILL
    coasted = np.linalg.norm(last[1] - poses[-1, :, :2], axis=1)
    errors = np.linalg.norm(error[:, :2], axis=1), np.abs(error[:, 2])
    return np.column_stack([driven.robots.fallen, *errors, stopped, coasted])


def ram(models: Path, seeds: range) -> Floats:
    """(episodes, 3) whether it fell; whether it touched the wall; and how near the middle of its trunk came."""
    distances = np.array([np.random.default_rng([seed, 5]).uniform(*_WALL_M) for seed in seeds])
    driven = _Driven(models, seeds, [obstacles.box((at + 0.1, 0.0), (0.2, 60.0))[None] for at in distances])
    poses = driven.drive(driven.steering.limited(np.tile([np.inf, 0.0, 0.0], (len(seeds), 1))), _WALL_S)
    return np.column_stack([driven.robots.fallen, driven.robots.hit, distances - poses[..., 0].max(axis=0)])
