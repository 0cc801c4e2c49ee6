"""The `paper` suite under speed limits, each with the time that it needs."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core.arrays import Floats
from bas_sim.judge import Outcome
from bas_sim.scene import SECONDS_PER_GOAL
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.rollout import Rollout, Trial
from bas_tools.options import rounded

LIMITS = (0.5, 1.0, 2.0)
_LONGEST_WAY_M = 9.0
_STARTING_S, _BRAKING_M = 1.5, 1.5  # between which the robot cruises


def run(models: Path, seeds: range, show_progress: bool = False) -> dict[str, dict[str, Any]]:
    columns = {}
    for limit in LIMITS:
        rows = np.concatenate(in_batches(partial(run_batch, models, limit), seeds, show_progress))
        outcome, peak, cruising, over = rows.T
        columns[f"{limit:g} m/s"] = rounded(
            episodes=len(rows),
            collision_pct=100 * (outcome == Outcome.COLLISION).mean(),
            reach_pct=100 * (outcome == Outcome.REACH).mean(),
            cruising_speed=cruising.mean(),
            peak_speed=peak.mean(),
            peak_speed_p99=np.percentile(peak, 99),
            ticks_10pct_over_pct=100 * over.mean(),
        )
    return columns


def run_batch(models: Path, limit: float, seeds: range) -> Floats:
    """(episodes, 4) the outcome, the peak and the cruising speed, and the share of ticks more than 10% too fast."""
    trial = Trial(models, "paper", max_speed=limit, time_limit_s=SECONDS_PER_GOAL + _LONGEST_WAY_M / limit)
    rollout = Rollout(trial, seeds)
    judge, (ticks, too_fast, cruised, speeds) = rollout.judge, np.zeros((4, len(seeds)))
    for thought in rollout:
        cruising = judge.running & (judge.time_s > _STARTING_S) & (np.hypot(*thought.goal.end.T) > _BRAKING_M)
        ticks += judge.running
        too_fast += judge.speed > 1.1 * limit
        cruised += cruising
        speeds += cruising * judge.speed
    return np.column_stack([judge.outcome, judge.peak_speed, speeds / np.maximum(cruised, 1), too_fast / ticks])
