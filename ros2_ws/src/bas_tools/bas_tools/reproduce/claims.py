"""The paper's claims, each as two figures of which it says that the first is the smaller."""

import math
from dataclasses import dataclass

from bas_tools.reproduce.results import Results
from bas_tools.reproduce.rows import SECOND_SEED, TIGHT_CLIP, UNREGULARISED

REPRODUCED, CONTRADICTED, WITHIN_NOISE, NOT_RUN = "reproduced", "not reproduced", "within noise", "not run yet"
Figure = tuple[str, str]  # a row, and a key of its figures


@dataclass(frozen=True)
class Claim:
    text: str
    smaller: Figure
    larger: Figure


def _less(text: str, key: str, smaller: str, larger: str) -> Claim:
    return Claim(text, (smaller, key), (larger, key))


_HITS, _REACH, _LOSS = "collision_pct", "reach_pct", "estimation_loss"
_PEER = "bas-no-finetune"  # of the baselines: phase 3 also improves the velocity, which all of them estimate
CLAIMS = (
    _less("Knowing the physics prevents collisions", _HITS, _PEER, "abs"),
    _less("Knowing the physics reaches more goals", _REACH, "abs", _PEER),
    _less("An explicit estimate is safer than a latent shaped by reward", _HITS, _PEER, "bas-implicit"),
    _less("It is safer than RMA's latent", _HITS, _PEER, "rma-ra"),
    _less("It is safer than copying a teacher's actions", _HITS, _PEER, "action-distillation"),
    _less("The shield prevents collisions", _HITS, "bas", "bas-agile"),
    _less("The shield reaches more goals", _REACH, "bas-agile", "bas"),
    _less("The shield is safer than a Lagrangian", _HITS, _PEER, "bas-lagrangian"),
    _less("The shield is faster than a Lagrangian", "peak_speed", "bas-lagrangian", _PEER),
    _less("BAS is safer than RMA with a Lagrangian", _HITS, _PEER, "rma-lagrangian"),
    _less("BAS depends on its estimate", _REACH, "bas-random", "bas"),
    _less("It depends on it more than RMA does on its latent", _REACH, "bas-random", "rma-ra-random"),
    _less("Fusion estimates better than training on the truth", _LOSS, _PEER, "bas-true-only"),
    _less("Fusion reaches more goals than training on the truth", _REACH, "bas-true-only", _PEER),
    _less("Fusion estimates better than training on the estimate", _LOSS, _PEER, "bas-estimate-only"),
    _less("Fusion reaches more goals than training on the estimate", _REACH, "bas-estimate-only", _PEER),
    _less("Joint training estimates better", _LOSS, _PEER, "bas-no-joint-train"),
    _less("Joint training is safer", _HITS, _PEER, "bas-no-joint-train"),
    _less("Fine-tuning estimates better", _LOSS, "bas", _PEER),
    _less("Fine-tuning is safer", _HITS, "bas", _PEER),
    Claim("The danger zone grows with the load", ("bas", "danger_pct_0kg"), ("bas", "danger_pct_12kg")),
    _less("L2 and clipping make the value less steep in the physics", "slope_mean", "bas", UNREGULARISED),
    _less("So does a clip that binds", "slope_mean", TIGHT_CLIP, UNREGULARISED),
)


def measured(results: Results, figure: Figure) -> float | None:
    return results[figure[0]].figures[figure[1]] if figure[0] in results else None


def verdict(results: Results, smaller: Figure, larger: Figure) -> str:
    """A difference must exceed both twice that between two seeds of `bas`, and chance in the episodes."""
    low, high = (measured(results, it) for it in (smaller, larger))
    if low is None or high is None or not {"bas", SECOND_SEED} <= results.keys():
        return NOT_RUN
    gaps = [results["bas"].figures[key] - results[SECOND_SEED].figures[key] for _, key in (smaller, larger)]
    chance = gaps[1] - gaps[0] if smaller[0] == larger[0] else gaps[0]  # within a row, what both share cancels
    noise = max(2 * abs(chance), math.hypot(*(_half_interval(results, it) for it in (smaller, larger))))
    return WITHIN_NOISE if abs(high - low) <= noise else REPRODUCED if high > low else CONTRADICTED


def _half_interval(results: Results, figure: Figure) -> float:
    low, high = results[figure[0]].figures.get(f"{figure[1]}_interval") or (0.0, 0.0)
    return (high - low) / 2
