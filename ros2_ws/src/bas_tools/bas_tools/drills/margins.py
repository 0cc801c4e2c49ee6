"""Where the shield steps in. A robot is carried at a steady speed through a `paper` course, straight for its goal.

The states are the same for every load and floor, so only what the shield makes of the physics differs.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core.arrays import Floats
from bas_core.bundle import Bundle
from bas_core.memory import ObstacleMemory
from bas_core.shield import weighed
from bas_core.signals import Estimate, Goal, Parameter, Scan
from bas_sim import episodes, obstacles
from bas_sim.conditions import Physics
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.sensing import PAPER_FOV
from bas_tools.options import rounded

CONDITIONS = {"plain": (0.0, 1.0), "6 kg": (6.0, 1.0), "12 kg": (12.0, 1.0), "wet": (0.0, 0.5), "soapy": (0.0, 0.25)}
_SPEED = 3.0  # m/s
_RUN_UP_M, _WAY_M = 3.0, 7.0  # before the course's start, and beyond it
_NOSE_M = 0.3  # from the middle of the trunk


def run(models: Path, seeds: range, show_progress: bool = False) -> dict[str, dict[str, Any]]:
    rows = np.concatenate(in_batches(partial(run_batch, models), seeds, show_progress))
    return {
        name: rounded(
            courses=len(rows),
            slows_at_m=rows[:, 0, column].mean() if len(rows) else None,
            takes_over_at_m=rows[:, 1, column].mean() if len(rows) else None,
        )
        for column, name in enumerate(CONDITIONS)
    }


def run_batch(models: Path, seeds: range) -> Floats:
    """(courses, 2, CONDITIONS) m before the hit at which it slows, and takes over; for courses that block the way."""
    bundle, count, courses = Bundle(models), len(seeds), [episodes.paper(seed) for seed in seeds]
    spec, shield, value = bundle.spec, bundle.manifest.shield, bundle.network("value")
    shapes, goals = np.array([it.obstacles for it in courses]), np.array([it.goals[0] for it in courses])
    heading, fov = np.arctan2(goals[:, 1], goals[:, 0]), np.full(count, PAPER_FOV)
    target, twist = np.column_stack([goals, np.full(count, np.nan)]), np.tile([_SPEED, 0.0, 0.0], (count, 1))
    physics = np.tile(Physics.nominal(count).parameters, (len(CONDITIONS), 1, 1))
    physics[..., [Parameter.PAYLOAD, Parameter.FRICTION]] = np.array(list(CONDITIONS.values()))[:, None]
    memory, hit_at = ObstacleMemory(spec.rays, count), np.full(count, np.inf)
    stepped_in_at = np.full((count, 2, len(CONDITIONS)), np.inf)
    for tick, along in enumerate(np.arange(-_RUN_UP_M, _WAY_M, _SPEED * spec.tick_s)):
        pose = np.column_stack([along * np.cos(heading), along * np.sin(heading), heading])
        hit_at[np.isinf(hit_at) & (obstacles.clearance(shapes, pose[:, None])[:, 0] < _NOSE_M)] = along
        ranges = obstacles.exact_scan(shapes, pose, fov, spec.rays.max_range)
        memory.add(Scan.of_ranges(pose, fov, ranges), tick * spec.tick_s)
        rays, goal = memory.rays(pose, tick * spec.tick_s), Goal.toward(target, pose, np.full(count, np.inf))
        values = np.hstack([value(bundle.observer.for_value(twist, goal, rays, Estimate(it, twist))) for it in physics])
        stakes = weighed(values, physics[..., Parameter.PAYLOAD].T, shield.slow_per_kg)
        above = np.stack([stakes > shield.slow_above, values > shield.threshold], axis=1)
        stepped_in_at[above & np.isinf(stepped_in_at)] = along
    blocked = np.isfinite(hit_at)
    return np.maximum(hit_at[blocked, None, None] - stepped_in_at[blocked], 0.0)
