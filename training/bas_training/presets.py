"""Named recipes for `bas train --preset`, each a few changes to the default settings."""

from bas_core.errors import BadInputError, unknown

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
}


def changes_of(preset: str | None) -> tuple[str, ...]:
    if preset is None:
        return ()
    if preset not in PRESETS:
        raise BadInputError(f"--preset: {unknown('preset', preset, PRESETS)}")
    return PRESETS[preset]
