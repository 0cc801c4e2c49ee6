"""What the stages hand to one another, each for a batch of N robots."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats

GOAL_TOLERANCE = 0.65  # m; within it, the robot has arrived
SCAN_COLUMNS = 48
SURVEY_SHAPE = (16, SCAN_COLUMNS, 40)  # features, columns and rings of what the ray network reads; see `survey`


class Mode(IntEnum):
    """The supervisor's, numbered as in RobotState.msg."""

    LIMP = 0
    RISING = 1
    STAND = 2
    RUN = 3
    BRAKING = 4
    LOWERING = 5


ON_ITS_FEET = (Mode.STAND, Mode.RUN, Mode.BRAKING)  # in the other modes the estimates and the camera mean little


class Source(IntEnum):
    """Whom the robot follows, numbered as in Shield.msg."""

    NOBODY = 0
    GOAL = 1
    CMD_VEL = 2
    STICKS = 3


class Parameter(IntEnum):
    """Columns of an (N, 5) array of physics."""

    PAYLOAD = 0
    COM_X = 1
    COM_Y = 2
    COM_Z = 3
    FRICTION = 4


COM = slice(Parameter.COM_X, Parameter.COM_Z + 1)


@dataclass(frozen=True)
class RobotState:
    """All that the robot reports, and what it was last told."""

    quat: Floats  # (N, 4) w, x, y, z
    gyro: Floats  # (N, 3) rad/s
    q: Floats  # (N, 12) rad
    dq: Floats  # (N, 12) rad/s
    contacts: Bools  # (N, 4)
    sent_targets: Floats  # (N, 12) rad
    sent_kp: Floats  # (N,)


@dataclass(frozen=True)
class Estimate:
    physics: Floats  # (N, 5), see Parameter
    velocity: Floats  # (N, 3) m/s in the base frame


@dataclass(frozen=True)
class Scan:
    """One camera frame, as the nearest obstacle in each of C columns of the view."""

    pose: Floats  # (N, 3) the camera's x, y and yaw in odom when the picture was taken
    fov: Floats  # (N,) rad; the columns divide it evenly, from right to left
    ranges: Floats  # (N, C) m along the floor; +inf where none was seen
    heights: Floats  # (N, C) m above the camera of the part of it that stays in view longest
    clear: Floats  # (N, C) m up to which the column is known to be empty; 0 where nothing is known
    view: Floats  # (N, C, 4) the lowest and highest slope looked at; and the ends of an unbroken run of readings

    @property
    def bearings(self) -> Floats:
        """(N, C) rad from the middle of the view to that of each column."""
        return self.fov[:, None] * ((np.arange(SCAN_COLUMNS) + 0.5) / SCAN_COLUMNS - 0.5)

    @classmethod
    def of_ranges(cls, pose: Floats, fov: Floats, ranges: Floats) -> "Scan":
        """From a sensor that sees all but the nearest 0.3 m. A range of +inf is clear, and NaN is unknown."""
        unknown, view = np.isnan(ranges), np.empty((*ranges.shape, 4))
        view[:] = -1.0, 1.0, -1.0, 1.0
        heights = np.full(ranges.shape, -0.3)
        return cls(pose, fov, np.where(unknown, np.inf, ranges), heights, np.where(unknown, 0.0, ranges), view)


@dataclass(frozen=True)
class Rays:
    ranges: Floats  # (N, sectors) m from the middle of the trunk
    seen: Bools  # (N, sectors)


@dataclass(frozen=True)
class Goal:
    in_base: Floats  # (N, 2) m
    heading_error: Floats  # (N,) rad; NaN for a goal with no heading
    speed_limit: Floats  # (N,) m/s; 0 stands still, inf is no limit
    walk: Floats | None = None  # (N, 3) a twist for the recovery policy to follow in its place; NaN for none
    end_in_base: Floats | None = None  # (N, 2) the goal itself, where `in_base` may be a waypoint on a detour

    @property
    def end(self) -> Floats:
        return self.in_base if self.end_in_base is None else self.end_in_base

    @classmethod
    def toward(cls, target: Floats, pose: Floats, speed_limit: Floats) -> "Goal":
        """From (N, 3) targets and robot poses in the same frame."""
        offset = frames.relative(pose, target)
        return cls(offset[:, :2], offset[:, 2], speed_limit)

    def as_sent(self) -> "Goal":
        """Rounded as Shield.msg carries it, so that a replay decides on the very same numbers."""
        return Goal(*(part if part is None else part.astype("f4").astype("f8") for part in vars(self).values()))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Decision:
    value: Floats  # (N,)
    speed_limit: Floats  # (N,) for the agile policy; never above the goal's
    recovering: Bools  # (N,) the recovery policy drives, because of the value
    walking: Bools  # (N,) it drives, because the goal asks for it
    twist: Floats  # (N, 3) for the recovery policy; zero where it does not drive
