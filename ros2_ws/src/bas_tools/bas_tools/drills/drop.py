"""8 kg fall off a robot that runs at full speed, across the rest of the trained physics."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core.arrays import Floats
from bas_core.signals import Parameter
from bas_sim.scene import Event, Physics, Scene
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.rollout import Rollout, Trial
from bas_tools.options import rounded

_LOAD, _TOLERANCE = 8.0, 1.0  # kg
_DROP_S, _ALLOWED_S, _WATCHED_S = 2.0, 1.0, 1.5
_SCENE = Scene(
    goals=((100.0, 0.0),),
    time_limit=_DROP_S + _WATCHED_S,
    physics=Physics(payload=_LOAD),
    events=(Event(time=_DROP_S, payload=0.0),),
)


def run(models: Path, seeds: range, show_progress: bool = False) -> dict[str, dict[str, Any]]:
    columns = {}
    for name, flawed in (("sound", False), ("flawed", True)):
        rows = np.concatenate(in_batches(partial(run_batch, models, flawed), seeds, show_progress))
        fell, before, after, settled_s = rows.T
        columns[name] = rounded(
            episodes=len(rows),
            fell_pct=100 * fell.mean(),
            error_before_kg=before.mean(),
            error_after_1s_kg=after.mean(),
            within_1kg_after_1s_pct=100 * (after < _TOLERANCE).mean(),
            within_1kg_median_s=np.median(settled_s),
        )
    return columns


def run_batch(models: Path, flawed: bool, seeds: range) -> Floats:
    """(episodes, 4) whether it fell; the error at the drop and a second later; and how long it stayed too large."""
    rollout = Rollout(Trial(models, _SCENE), seeds, onboard=flawed)
    robots, tick_s = rollout.arena.robots, rollout.spec.tick_s
    errors = np.abs([(it.estimate.physics - robots.physics.parameters)[:, Parameter.PAYLOAD] for it in rollout])
    ticks = round((_DROP_S + _WATCHED_S) / tick_s)
    errors = np.pad(errors, ((0, ticks - len(errors)), (0, 0)), constant_values=_LOAD)[round(_DROP_S / tick_s) :]
    wrong_until_s = (1 + np.logical_and.accumulate(errors[1:] >= _TOLERANCE).sum(axis=0)) * tick_s
    return np.column_stack([robots.fallen, errors[0], errors[round(_ALLOWED_S / tick_s)], wrong_until_s])
