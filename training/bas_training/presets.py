"""Named recipes for `bas train --preset`, each a few changes to the default settings."""

from bas_core.errors import BadInputError, unknown

PRESETS: dict[str, tuple[str, ...]] = {
    "quick": (
        "agile.ppo.steps=18e6",
        "agile.obstacle_ramp_steps=5e6",
        "agile.crash_ramp_steps=8e6",
        "world.gait_ramp_steps=7e6",
        "recovery.ppo.steps=5e6",
        "recovery.imitation_share=0.15",
        "value.steps=2.5e6",
        "finetune.steps=1e6",
        "rays.steps=16e3",
    ),
}


def changes_of(preset: str | None) -> tuple[str, ...]:
    if preset is None:
        return ()
    if preset not in PRESETS:
        raise BadInputError(f"--preset: {unknown('preset', preset, PRESETS)}")
    return PRESETS[preset]
