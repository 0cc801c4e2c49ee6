"""Named recipes for `bas train --preset`, each a few changes to the default settings."""

import json

from bas_core.errors import BadInputError, unknown
from bas_core.spec import PAPER_RAYS, RaySpec
from bas_core.validation import plain


def rays_as(rays: RaySpec) -> tuple[str, ...]:
    return tuple(f"spec.rays.{name}={json.dumps(value)}" for name, value in plain(rays).items())


PRESETS: dict[str, tuple[str, ...]] = {
    "shipped": (),  # the defaults
    "quick": (
        "agile.ppo.steps=40e6",
        "agile.obstacle_ramp_steps=6e6",
        "agile.crash_ramp_steps=14e6",
        "world.gait_ramp_steps=10e6",
        "recovery.ppo.steps=10e6",
        "recovery.imitation_share=0.08",
        "value.steps=5e6",
        "finetune.steps=1e6",
        "rays.steps=24e3",
    ),
    "paper": (  # its senses, at the budget at which the methods are compared
        *rays_as(PAPER_RAYS),
        "agile.ppo.steps=20e6",
        "agile.obstacle_ramp_steps=5e6",
        "agile.crash_ramp_steps=9e6",
        "world.gait_ramp_steps=8e6",
        "recovery.ppo.steps=10e6",
        "recovery.imitation_share=0.08",
        "value.steps=3e6",
        "finetune.steps=1e6",
        "rays.steps=24e3",
        "lagrangian.rate=10",  # or so short a run ends before the multiplier has passed the others' fixed weight
        "shield.slow_per_kg=0",  # which not every method could use
    ),
}


def changes_of(preset: str | None) -> tuple[str, ...]:
    if preset is None:
        return ()
    if preset not in PRESETS:
        raise BadInputError(f"--preset: {unknown('preset', preset, PRESETS)}")
    return PRESETS[preset]
