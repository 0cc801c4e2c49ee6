"""The benchmark's figures, for programs and for people."""

import math
from typing import Any

from bas_sim.judge import Outcome
from bas_tools.benchmark.runner import ERRORS, Results

_Z95 = 1.959964
_ROWS = {
    "collision_pct": ("Collision", "%"),
    "reach_pct": ("Reach", "%"),
    "timeout_pct": ("Timeout", "%"),
    "peak_speed": ("Peak speed", "m/s"),
    "time_to_goal": ("Time to goal", "s"),
    "recovery_pct": ("Recovery policy drove", "%"),
    "payload_mae": ("Payload error", "kg"),
    "friction_mae": ("Friction error", ""),
    "com_mae": ("CoM error", "m"),
    "velocity_mae": ("Velocity error", "m/s"),
    "estimation_loss": ("Estimation loss", ""),
}


def wilson_interval(hits: int, count: int) -> tuple[float, float]:
    """95% bounds on a share, in per cent. Unlike the normal approximation it holds near 0 and 100."""
    middle = hits + _Z95**2 / 2
    half = _Z95 * math.sqrt(hits * (count - hits) / count + _Z95**2 / 4)
    return max(100 * (middle - half) / (count + _Z95**2), 0.0), min(100 * (middle + half) / (count + _Z95**2), 100.0)


def summarise(results: Results) -> dict[str, Any]:
    """A mean over nothing is None."""

    def mean(total: float, count: float) -> float | None:
        return float(total / count) if count else None

    count, reached = len(results.outcome), results.outcome == Outcome.REACH
    figures: dict[str, Any] = {"episodes": count}
    for outcome in (Outcome.COLLISION, Outcome.REACH, Outcome.TIMEOUT):
        hits, name = int((results.outcome == outcome).sum()), outcome.name.lower()
        figures |= {f"{name}_pct": 100 * hits / count, f"{name}_pct_interval": wilson_interval(hits, count)}
    figures["peak_speed"] = mean(results.peak_speed[reached].sum(), reached.sum())
    figures["time_to_goal"] = mean(results.time_to_goal[reached].sum(), reached.sum())
    figures["recovery_pct"] = mean(100 * results.recovery_ticks.sum(), results.ticks.sum())
    for name, total in zip(ERRORS, results.error_sums.sum(axis=0), strict=True):
        figures[name] = mean(total, results.scored_ticks.sum())
    return figures


def table(figures: dict[str, Any]) -> str:
    lines = [f"{'Episodes':<22}{figures['episodes']:>8}"]
    for key, (label, unit) in _ROWS.items():
        value = "-" if figures[key] is None else f"{figures[key]:.{3 if key in ERRORS else 2}f}"
        interval = figures.get(f"{key}_interval")
        bounds = "  (95%: {:.2f} to {:.2f})".format(*interval) if interval else ""
        lines.append(f"{label:<22}{value:>8} {unit}{bounds}".rstrip())
    return "\n".join(lines)
