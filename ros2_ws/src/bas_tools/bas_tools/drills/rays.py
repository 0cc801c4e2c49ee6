"""The ray predictors side by side, on cameras, mounts and shapes that training never shows."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core.arrays import Floats, Ints
from bas_core.bundle import Bundle
from bas_core.depth import RayPredictor
from bas_core.point_cloud import REACH
from bas_core.predictors import PREDICTORS
from bas_core.signals import Scan
from bas_sim import gl_depth, shots
from bas_tools.benchmark.batches import in_batches

_ERROR_WITHIN, _MISS_WITHIN = 3.0, 2.0  # m
_TOLERANCE = 0.25  # m by which a ray may be too long and still have found its obstacle, or too short and be no phantom
_MOST_LOST = 0.25  # of an obstacle's rays


def run(models: Path, by_mujoco: bool, seeds: range, show_progress: bool = False) -> dict[str, dict[str, Any]]:
    """Figures for each predictor."""
    parts = in_batches(partial(_tally, models, by_mujoco), seeds, show_progress)
    return {name: _figures(sum((part[name] for part in parts), Counter())) for name in PREDICTORS}


def _tally(models: Path, by_mujoco: bool, seeds: range) -> dict[str, Counter[str]]:
    network = Bundle(models).network("rays")
    tallies = {name: Counter[str]() for name in PREDICTORS}
    for seed in seeds:
        shot = shots.draw(rng := np.random.default_rng([seed, 6]), strange=True)
        exact = gl_depth.render(shot.solids, shot.camera, shot.position, shot.quat) if by_mujoco else shot.exact()
        image, truth = shot.image(*exact, rng), shot.truth()
        for name, tally in tallies.items():
            scan = RayPredictor(network, name).scan(image, shot.camera, np.zeros(2), shot.believed_quat)
            tally.update(score(scan, *truth, shot.names))
    return tallies


def score(scan: Scan, truth: Floats, things: Ints, names: tuple[str, ...]) -> Counter[str]:
    """Sums for one picture. A thing's edge may fall either side of a column's, so its neighbours may find it too."""
    ranges, tally = np.minimum(scan.ranges[0], REACH), Counter[str]()
    for thing in np.unique(things[truth < _MISS_WITHIN]):
        lost = (_or_neighbours(ranges) > truth + _TOLERANCE)[(things == thing) & (truth < _MISS_WITHIN)]
        tally.update({f"count {names[thing]}": 1, f"missed {names[thing]}": int(lost.mean() > _MOST_LOST)})
    near = (truth < _ERROR_WITHIN) & np.array([name != shots.BLACK_THING for name in (*names, "")])[things]
    unknown = np.isinf(scan.ranges[0]) & (scan.clear[0] < truth - _TOLERANCE)
    phantoms = (ranges < _ERROR_WITHIN) & (ranges < _or_neighbours(truth) - _TOLERANCE)
    sums = {"rays": len(ranges), "near": near.sum(), "unknown": (near & unknown).sum(), "phantoms": phantoms.sum()}
    tally.update({name: int(it) for name, it in sums.items()})
    tally["error_mm"] += round(1000 * np.abs(ranges - truth)[near & ~unknown].sum())
    return tally


def _or_neighbours(ranges: Floats) -> Floats:
    return np.lib.stride_tricks.sliding_window_view(np.pad(ranges, 1, "edge"), 3).min(axis=1)


def _figures(tally: Counter[str]) -> dict[str, Any]:
    def percent(part: int, whole: int) -> float | None:
        return round(100 * part / whole, 2) if whole else None

    kinds = sorted(key.split()[1] for key in tally if key.startswith("count "))
    count, missed = (
        sum(tally[f"{it} {kind}"] for kind in kinds if kind != shots.BLACK_THING) for it in ("count", "missed")
    )
    figures = {
        "obstacles": count,
        "missed_pct": percent(missed, count),
        "error_cm": percent(tally["error_mm"], 1000 * (tally["near"] - tally["unknown"])),
        "unknown_pct": percent(tally["unknown"], tally["near"]),
        "phantom_pct": percent(tally["phantoms"], tally["rays"]),
    }
    return figures | {f"missed {kind}": f"{tally[f'missed {kind}']}/{tally[f'count {kind}']}" for kind in kinds}
