"""What is compared, and what the paper reports for it."""

from dataclasses import dataclass

from bas_core.methods import METHODS, trained_as
from bas_core.spec import RaySpec
from bas_training.presets import PRESETS, rays_as
from bas_training.settings import FIRST_TRAINING_SEED

VARIANTS = {
    "second-seed": (f"seed={FIRST_TRAINING_SEED + 1}",),
    "memory": rays_as(RaySpec()),
    "unregularised": ("agile.ppo.l2=0", "agile.ppo.weight_clip=1e9"),
    "tight-clip": ("agile.ppo.weight_clip=0.1",),  # no weight reaches the default in so few steps
}


@dataclass(frozen=True)
class Row:
    method: str
    variant: str = ""

    @property
    def name(self) -> str:
        return f"{self.method}+{self.variant}" if self.variant else self.method

    @property
    def run(self) -> str:
        """The training run whose bundle it is scored with."""
        return Row(trained_as(self.method), self.variant).name

    @property
    def changes(self) -> list[str]:
        return [*PRESETS["paper"], f"method={trained_as(self.method)}", *VARIANTS.get(self.variant, ())]

    def same_in(self, phase: str, other: "Row") -> bool:
        """Whether that phase of their runs is the same work."""
        mine, theirs = (METHODS[trained_as(it.method)] for it in (self, other))
        parts = ("told", "fusion", "lagrangian", *(("student",) if phase != "agile" else ()))
        same = self.variant == other.variant and all(getattr(mine, it) == getattr(theirs, it) for it in parts)
        return phase in mine.phases and phase in theirs.phases and (same or phase in COMMON)


COMMON = ("recovery", "rays")  # phases that no method changes

# The paper's Tables 1 and 2: collision, reach and timeout in %, peak m/s, and the estimation loss.
KEYS = ("collision_pct", "reach_pct", "timeout_pct", "peak_speed", "estimation_loss")
PAPER: dict[str, tuple[float | None, ...]] = {
    "bas": (1.11, 93.84, 5.06, 2.70, 0.323),
    "bas-implicit": (5.64, 90.50, 3.86, 2.65, None),
    "abs": (14.84, 63.83, 21.33, 2.65, None),
    "rma-ra": (12.51, 80.12, 7.37, 2.70, None),
    "action-distillation": (15.72, 68.99, 15.29, 2.63, None),
    "bas-lagrangian": (3.20, 90.40, 6.40, 2.51, None),
    "rma-lagrangian": (13.69, 76.33, 9.98, 2.48, None),
    "bas-agile": (10.35, 89.00, 0.65, 2.75, None),
    "bas-random": (100.0, 0.0, 0.0, None, None),
    "rma-ra-random": (19.37, 74.59, 6.04, 2.49, None),
    "bas-no-finetune": (3.10, 92.48, 4.42, 2.69, 0.570),
    "bas-true-only": (3.71, 91.10, 5.19, 2.66, 1.955),
    "bas-estimate-only": (16.31, 52.30, 31.39, 2.63, 5.008),
    "bas-no-joint-train": (6.21, 88.20, 1.89, 2.69, 1.511),
}
TABLE_1, TABLE_2 = list(PAPER)[:10], ["bas", *list(PAPER)[10:]]
OURS = [
    Row("bas", "second-seed"),
    Row("bas", "memory"),
    Row("bas-direct", "memory"),  # the memory without the detours that it allows
    Row("bas", "unregularised"),
    Row("bas", "tight-clip"),
]
SECOND_SEED, _, _, UNREGULARISED, TIGHT_CLIP = (row.name for row in OURS)
THEORY = ("bas", SECOND_SEED, UNREGULARISED, TIGHT_CLIP)  # the rows whose value is probed
ROWS = {row.name: row for row in (*map(Row, PAPER), *OURS)}
