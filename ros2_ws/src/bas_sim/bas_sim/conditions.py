"""What differs from one simulated robot to the next: its physics, and the flaws of its hardware."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from bas_core import go1
from bas_core.arrays import Bools, Floats, Ints
from bas_core.spec import Ranges


class Columns:
    """A dataclass of arrays with one row a robot."""

    def assign(self: Any, ids: Ints, rows: Any) -> None:
        for field in fields(self):
            getattr(self, field.name)[ids] = getattr(rows, field.name)

    def rows(self: Any, ids: Ints | Bools) -> Any:
        return type(self)(*(getattr(self, field.name)[ids] for field in fields(self)))

    @classmethod
    def join(cls: Any, parts: list[Any]) -> Any:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class Physics(Columns):
    parameters: Floats  # (N, 5), see bas_core.signals.Parameter
    force: Floats  # (N, 2) N on the trunk, along the floor's x and y
    slope: Floats  # (N, 2) rad by which the floor rises along x and y

    @classmethod
    def nominal(cls, count: int) -> "Physics":
        return cls(np.tile([0.0, 0.0, 0.0, 0.0, 1.0], (count, 1)), np.zeros((count, 2)), np.zeros((count, 2)))

    @classmethod
    def draw(cls, rng: np.random.Generator, count: int, ranges: Ranges) -> "Physics":
        low, high = ranges.physics_bounds()
        return cls(rng.uniform(low, high, (count, 5)), rng.uniform(*ranges.force, (count, 2)), np.zeros((count, 2)))


@dataclass(frozen=True)
class Flaws(Columns):
    strength: Floats  # (N, 12) share of the commanded torque that a motor gives
    joint_friction: Floats  # (N, 12) N m
    delay_s: Floats  # (N,) from a command to the motors
    joint_offset: Floats  # (N, 12) rad that the encoders read too much
    noise: Floats  # (N,) share of the full sensor noise
    foot_stuck: Floats  # (N, 4) what a broken foot sensor always reads, 0 or 1; NaN for a sound one
    yaw_drift: Floats  # (N,) rad/s by which the IMU's heading runs away

    @classmethod
    def none(cls, count: int) -> "Flaws":
        joints = (count, 12)
        return cls(
            strength=np.ones(joints),
            joint_friction=np.zeros(joints),
            delay_s=np.zeros(count),
            joint_offset=np.zeros(joints),
            noise=np.zeros(count),
            foot_stuck=np.full((count, 4), np.nan),
            yaw_drift=np.zeros(count),
        )

    @classmethod
    def draw(cls, rng: np.random.Generator, count: int) -> "Flaws":
        def severity() -> Floats:
            """(count, 1) from 0 to 1. Exactly 0 is common, so that a sound robot is no corner case."""
            return np.maximum(rng.uniform(-0.4, 1.0, (count, 1)), 0.0)

        def spread(low: float) -> Floats:
            return rng.uniform(low, 1.0, (count, 12))

        return cls(
            strength=1 - 0.15 * severity() * spread(0.7),
            joint_friction=go1.MAX_JOINT_FRICTION * severity() * spread(0.5),
            delay_s=np.clip(rng.uniform(-0.004, 0.021, count), 0.0, 0.02),
            joint_offset=0.05 * severity() * spread(-1.0),
            noise=severity()[:, 0],
            foot_stuck=np.where(rng.random((count, 4)) < 0.04, rng.integers(0, 2, (count, 4)), np.nan),
            yaw_drift=rng.uniform(-0.003, 0.003, count),
        )
