"""Named recipes for `bas train --preset`, each a few changes to the default settings."""

from bas_core.errors import BadInputError, unknown

# Twice the robots spread Python's overhead wider, and each step is learned from once.
_LIGHT = ("robots=2048", "horizon=16", "epochs=1", "minibatches=12")

PRESETS: dict[str, tuple[str, ...]] = {
    "quick": (
        *(f"{policy}.ppo.{change}" for policy in ("agile", "recovery") for change in _LIGHT),
        "agile.ppo.steps=24e6",
        "agile.obstacle_ramp_steps=6e6",
        "agile.crash_ramp_steps=11e6",
        "world.gait_ramp_steps=9e6",
        "estimator.sample_share=0.04",
        "recovery.ppo.steps=7e6",
        "recovery.imitation_share=0.1",
        "value.steps=3e6",
        "value.horizon=48",
        "value.reuse=4",
        "finetune.steps=1.5e6",
        "finetune.horizon=24",
        "rays.steps=20e3",
    ),
}


def changes_of(preset: str | None) -> tuple[str, ...]:
    if preset is None:
        return ()
    if preset not in PRESETS:
        raise BadInputError(f"--preset: {unknown('preset', preset, PRESETS)}")
    return PRESETS[preset]
