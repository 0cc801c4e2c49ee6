"""A minute of standing in `run` with nothing to do, across the trained physics.

The flawed robots' joint speeds are as noisy as in a run. The bridge would report quieter ones.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core.arrays import Floats
from bas_sim.conditions import Flaws
from bas_sim.scene import Scene
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.rollout import Rollout, Trial
from bas_tools.drills.gait import swings
from bas_tools.options import rounded

_SETTLING_S = 2.0


def run(models: Path, seeds: range, show_progress: bool = False, seconds: float = 60.0) -> dict[str, dict[str, Any]]:
    columns = {}
    for name, flawed in (("sound", False), ("flawed", True)):
        rows = np.concatenate(in_batches(partial(run_batch, models, flawed, seconds), seeds, show_progress))
        figures = {"episodes": len(rows), "fell_pct": 100 * rows[:, 0].mean()}
        for figure, values in zip(("creep_m", "tremble", "steps"), rows[:, 1:].T, strict=True):
            figures |= {f"{figure}_median": np.median(values), f"{figure}_p95": np.percentile(values, 95)}
        columns[name] = rounded(**figures, creep_m_max=rows[:, 1].max())
    return columns


def run_batch(models: Path, flawed: bool, seconds: float, seeds: range) -> Floats:
    """(episodes, 4) whether it fell; how far its trunk moved; its joints' RMS speed; and its steps."""
    scene = Scene(goals=((100.0, 0.0),), time_limit=_SETTLING_S + seconds, max_speed=0.0)
    rollout, count = Rollout(Trial(models, scene), seeds, onboard=False), len(seeds)
    robots = rollout.arena.robots
    if flawed:
        robots.flaws.assign(np.arange(count), Flaws.draw(robots.rng, count))
    ticks = [(robots.position[:, :2].copy(), (robots.dq**2).mean(axis=1), robots.feet[..., 2]) for _ in rollout]
    start = min(round(_SETTLING_S / rollout.spec.tick_s), len(ticks) - 1)
    xy, squares, feet = map(np.array, zip(*ticks[start:], strict=True))
    steps, _ = swings(feet, feet < np.median(feet, axis=0) + 0.01)
    creep = np.linalg.norm(xy - xy[0], axis=2).max(axis=0)
    return np.column_stack([robots.fallen, creep, np.sqrt(squares.mean(axis=0)), steps.sum(axis=1)])
