"""BAS, the baselines and ablations that the paper compares it with, and what makes each different."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Method:
    """The defaults are BAS."""

    # What the policy and the value get: the physics; a latent of it; a latent of the history, shaped by reward alone;
    # or a constant. A latent has five numbers too, and takes the physics' place in every layout.
    told: Literal["physics", "latent", "history", "nothing"] = "physics"
    # What it is made from while the policy learns: first the truth and then the estimate, or one of them throughout.
    fusion: Literal["ramp", "truth", "estimate"] = "ramp"
    # A new estimator, for a policy that has learned from the truth. It watches that policy drive on the truth; or
    # drives it; or drives a copy, and both learn to give the teacher's actions.
    student: Literal["none", "watches", "drives", "copies"] = "none"
    lagrangian: bool = False  # a multiplier takes the place of the crash's fixed weight
    finetune: bool = True
    shield: bool = True

    # These only run the bundle of another method in another way.
    bundle: str = ""
    detours: bool = True
    random: bool = False  # draws take the place of what the policy and the value are told

    @property
    def explicit(self) -> bool:
        """Its estimate is of the physics, in its units."""
        return self.told == "physics" and self.student != "copies"

    @property
    def phases(self) -> tuple[str, ...]:
        wanted = {"student": self.student != "none", "value": self.shield, "finetune": self.finetune}
        return tuple(name for name in PHASES if wanted.get(name, True))


PHASES = ("agile", "student", "recovery", "value", "finetune", "rays")
_PLAIN = Method(finetune=False)
_RMA = replace(_PLAIN, told="latent", fusion="truth", student="drives")

METHODS = {
    "bas": Method(),
    "bas-implicit": replace(_PLAIN, told="history"),
    "abs": replace(_PLAIN, told="nothing"),
    "rma-ra": _RMA,
    "action-distillation": replace(_PLAIN, fusion="truth", student="copies"),
    "bas-lagrangian": replace(_PLAIN, lagrangian=True, shield=False),
    "rma-lagrangian": replace(_RMA, lagrangian=True, shield=False),
    "bas-agile": Method(bundle="bas", shield=False),
    "bas-random": Method(bundle="bas", random=True),
    "rma-ra-random": replace(_RMA, bundle="rma-ra", random=True),
    "bas-no-finetune": _PLAIN,
    "bas-true-only": replace(_PLAIN, fusion="truth"),
    "bas-estimate-only": replace(_PLAIN, fusion="estimate"),
    "bas-no-joint-train": replace(_PLAIN, fusion="truth", student="watches"),
    "bas-direct": Method(bundle="bas", detours=False),
}


def trained_as(name: str) -> str:
    """The method whose bundle this one runs."""
    return METHODS[name].bundle or name
