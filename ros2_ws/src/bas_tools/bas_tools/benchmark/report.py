"""The benchmark's figures, for programs and for people."""

import math
from typing import Any

import numpy as np

from bas_core.arrays import Bools, Floats
from bas_sim import field
from bas_sim.judge import Outcome
from bas_tools.benchmark.failures import KINDS
from bas_tools.benchmark.runner import ERRORS, Results
from bas_tools.options import side_by_side

_Z95 = 1.959964
_LEAST_RUN_M = 2.0  # over which drift is measured
_ROWS = {
    "collision_pct": ("Collision", "%"),
    "reach_pct": ("Reach", "%"),
    "timeout_pct": ("Timeout", "%"),
    "peak_speed": ("Peak speed", "m/s"),
    "time_to_goal": ("Time to goal", "s"),
    "blocked_pct": ("Reported blocked", "%"),
    "hopeless_pct": ("  and would give up", "%"),
    "blind_pct": ("Stopped as blind", "%"),
    "slowed_pct": ("Slowed by the shield", "%"),
    "recovery_pct": ("Recovery policy drove", "%"),
    "payload_mae": ("Payload error", "kg"),
    "friction_mae": ("Friction error", ""),
    "com_mae": ("CoM error", "m"),
    "velocity_mae": ("Velocity error", "m/s"),
    "estimation_loss": ("Estimation loss", ""),
    "odometry_drift_pct": ("Odometry drift", "%"),
    "odometry_drift_p99_pct": ("  99th percentile", "%"),
}


def wilson_interval(hits: int, count: int) -> tuple[float, float]:
    """95% bounds on a share, in per cent. Unlike the normal approximation it holds near 0 and 100."""
    middle = hits + _Z95**2 / 2
    half = _Z95 * math.sqrt(hits * (count - hits) / count + _Z95**2 / 4)
    return max(100 * (middle - half) / (count + _Z95**2), 0.0), min(100 * (middle + half) / (count + _Z95**2), 100.0)


def _mean_interval(totals: Floats, counts: Floats) -> tuple[float, float] | None:
    """95% bounds on the mean of what each episode gives as a total and a count."""
    if np.count_nonzero(counts) < 2 or np.isnan(mean := totals.sum() / counts.sum()):
        return None
    half = _Z95 * (totals - mean * counts).std(ddof=1) * math.sqrt(len(counts)) / counts.sum()
    return float(mean - half), float(mean + half)


def summarise(results: Results) -> dict[str, Any]:
    """A mean over nothing is None."""

    def mean(total: float, count: float) -> float | None:
        return float(total / count) if count and not math.isnan(total) else None

    count, reached = len(results.outcome), results.outcome == Outcome.REACH
    figures: dict[str, Any] = {"episodes": count}
    for outcome in (Outcome.COLLISION, Outcome.REACH, Outcome.TIMEOUT):
        hits, name = int((results.outcome == outcome).sum()), outcome.name.lower()
        figures |= {f"{name}_pct": 100 * hits / count, f"{name}_pct_interval": wilson_interval(hits, count)}
    figures["peak_speed"] = mean(results.peak_speed[reached].sum(), reached.sum())
    figures["time_to_goal"] = mean(results.time_to_goal[reached].sum(), reached.sum())
    figures["peak_speed_interval"] = _mean_interval(results.peak_speed[reached], np.ones(reached.sum()))
    figures["failures"] = {kind: int((results.failure == index).sum()) for index, kind in enumerate(KINDS)}
    figures["slowed_pct"] = mean(100 * results.slowed_ticks.sum(), results.ticks.sum())
    figures["recovery_pct"] = mean(100 * results.recovery_ticks.sum(), results.ticks.sum())
    for name, total in zip(ERRORS, results.error_sums.sum(axis=0), strict=True):
        figures[name] = mean(total, results.scored_ticks.sum())
    losses = results.error_sums[:, ERRORS.index("estimation_loss")]
    figures["estimation_loss_interval"] = _mean_interval(losses, results.scored_ticks)
    figures |= {f"{name}_pct": 100 * float(getattr(results, name).mean()) for name in ("blocked", "hopeless", "blind")}
    far = (results.run_m > _LEAST_RUN_M) & (results.outcome != Outcome.COLLISION)
    drift = 100 * results.drift_m[far] / results.run_m[far]
    figures["odometry_drift_pct"] = mean(drift.sum(), len(drift))
    figures["odometry_drift_p99_pct"] = float(np.percentile(drift, 99)) if len(drift) else None
    return figures


def summarise_field(courses: Results, sprints: Results, seeds: range) -> dict[str, Any]:
    """The courses' figures, and both trials' in all and for each condition."""

    def trials(rows: Bools) -> dict[str, Any]:
        if not rows.any():
            return dict.fromkeys(("safe_pct", "reach_pct", "sprint_time", "sprint_failed"))
        timed = rows & (sprints.outcome != Outcome.COLLISION) & ~np.isnan(sprints.sprint_s)
        return {
            "safe_pct": round(100 * float((courses.outcome[rows] != Outcome.COLLISION).mean()), 2),
            "reach_pct": round(100 * float((courses.outcome[rows] == Outcome.REACH).mean()), 2),
            "sprint_time": round(float(sprints.sprint_s[timed].mean()), 3) if timed.any() else None,
            "sprint_failed": int((rows & ~timed).sum()),
        }

    conditions = np.array([field.condition(seed) for seed in seeds])
    each = {name: trials(conditions == name) for name in field.CONDITIONS}
    overall = trials(np.ones(len(seeds), bool))
    return overall | summarise(courses) | {"conditions": each | {"all": overall}}


def table(figures: dict[str, Any]) -> str:
    lines = [f"{'Episodes':<22}{figures['episodes']:>8}"]
    for key, (label, unit) in _ROWS.items():
        value = "-" if figures[key] is None else f"{figures[key]:.{3 if key in ERRORS else 2}f}"
        interval = figures.get(f"{key}_interval")
        bounds = "  (95%: {:.2f} to {:.2f})".format(*interval) if interval else ""
        lines.append(f"{label:<22}{value:>8} {unit}{bounds}".rstrip())
    if failed := [f"{count} {kind.replace('_', ' ')}" for kind, count in figures["failures"].items() if count]:
        lines.append(f"{'Failures':<22}{', '.join(failed)}")
    if "conditions" in figures:
        lines += ["", side_by_side(figures["conditions"])]
    return "\n".join(lines)
