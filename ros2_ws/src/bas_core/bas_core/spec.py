"""What a set of networks assumes about the robot and its senses. Training fixes it; the bundle carries it."""

from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass

from bas_core import go1
from bas_core.arrays import Floats

STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("the lower bound must come first")
    return bounds


Range = Annotated[tuple[float, float], AfterValidator(_ordered)]
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, config=STRICT)
class Ranges:
    """The physics that is trained and tested on. The defaults are the paper's Table 3."""

    payload: Range = (-2.0, 12.0)  # kg
    com_xy: Range = (-0.05, 0.05)  # m
    com_z: Range = (-0.05, 0.15)
    friction: Range = (0.25, 1.5)
    force: Range = (-15.0, 15.0)  # N, in x and in y

    def physics_bounds(self) -> Floats:
        """(2, 5) lowest and highest payload, CoM shift x, y, z and friction."""
        return np.array([self.payload, self.com_xy, self.com_xy, self.com_z, self.friction]).T


@dataclass(frozen=True, config=STRICT)
class RaySpec:
    """The sectors around the robot, and how long the memory keeps things."""

    # Edges of the left half, from the middle outwards; the right half mirrors it. Narrow ahead, where
    # gaps must be judged from afar. A first edge above 0 puts one sector astride the middle.
    edges_deg: tuple[NonNegativeFloat, ...] = (
        0,
        7.5,
        15,
        22.5,
        30,
        37.5,
        45,
        52.5,
        60,
        75,
        90,
        105,
        120,
        150,
        180,
    )
    min_range: PositiveFloat = 0.1
    max_range: PositiveFloat = 6.0
    memory_s: NonNegativeFloat = 4.0  # 0 keeps the newest frame alone
    keep_within: NonNegativeFloat = 1.0  # m; age alone never removes what is nearer

    def __post_init__(self) -> None:
        if len(self.edges_deg) < 2 or (np.diff(self.edges_deg) <= 0).any() or self.edges_deg[-1] > 180:
            raise ValueError("edges_deg must be two or more rising angles, up to 180")

    @cached_property
    def edges(self) -> Floats:
        """(sectors + 1,) rad, from right to left."""
        half = np.radians(self.edges_deg)
        return np.unique(np.concatenate([-half, half]))

    @cached_property
    def middles(self) -> Floats:
        return (self.edges[:-1] + self.edges[1:]) / 2

    @cached_property
    def sectors(self) -> int:
        return len(self.edges) - 1


PAPER_RAYS = RaySpec(edges_deg=(4.5, 13.5, 22.5, 31.5, 40.5, 49.5), memory_s=0.0, keep_within=0.0)


@dataclass(frozen=True, config=STRICT)
class Spec:
    rate_hz: Annotated[int, Field(ge=50, le=50)] = 50
    kp: Annotated[float, Field(gt=0, le=100, multiple_of=go1.KP_STEP)] = 30.0
    kd: Annotated[float, Field(gt=0, le=5, multiple_of=go1.KD_STEP)] = 0.625
    action_scale: PositiveFloat = 0.25
    joint_names: tuple[str, ...] = go1.JOINT_NAMES
    default_pose: Annotated[tuple[float, ...], Field(min_length=12, max_length=12)] = tuple(go1.STANDING_POSE.tolist())
    history_steps: PositiveInt = 50
    goal_radius: PositiveFloat = 5.0  # m; a goal further off is shown at this distance
    top_speed: PositiveFloat = 4.5  # m/s; the speed limit that stands for "none"
    max_twist: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (1.5, 0.5, 3.0)  # of the recovery policy
    rays: RaySpec = RaySpec()
    ranges: Ranges = Ranges()

    def __post_init__(self) -> None:
        if self.joint_names != go1.JOINT_NAMES:
            raise ValueError(f"the joint order must be {', '.join(go1.JOINT_NAMES)}")

    @property
    def tick_s(self) -> float:
        return 1 / self.rate_hz
