"""What the stages hand to one another, each for a batch of N robots."""

from dataclasses import dataclass
from enum import IntEnum

from bas_core import frames
from bas_core.arrays import Bools, Floats

GOAL_TOLERANCE = 0.65  # m; within it, the robot has arrived


class Mode(IntEnum):
    """The supervisor's, numbered as in RobotState.msg."""

    LIMP = 0
    RISING = 1
    STAND = 2
    RUN = 3
    BRAKING = 4
    LOWERING = 5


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
    ranges: Floats  # (N, C) m along the floor; +inf is clear, NaN is unknown


@dataclass(frozen=True)
class Rays:
    ranges: Floats  # (N, sectors) m from the middle of the trunk
    seen: Bools  # (N, sectors)


@dataclass(frozen=True)
class Goal:
    in_base: Floats  # (N, 2) m
    heading_error: Floats  # (N,) rad; NaN for a goal with no heading
    speed_limit: Floats  # (N,) m/s; 0 stands still, inf is no limit

    @classmethod
    def toward(cls, target: Floats, pose: Floats, speed_limit: Floats) -> "Goal":
        """From (N, 3) targets and robot poses in the same frame."""
        offset = frames.relative(pose, target)
        return cls(offset[:, :2], offset[:, 2], speed_limit)
