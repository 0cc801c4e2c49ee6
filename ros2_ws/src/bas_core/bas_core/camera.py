"""A depth camera's geometry. Its axes are the robot's: forward, left and up."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Floats

MOST_PIXELS = 2**24
_OPTICAL_TO_FORWARD = np.array([0.5, 0.5, -0.5, 0.5])  # REP 103's optical frame looks along z, with x to the right
_LEAST_ASIDE, _LEAST_DOWN = 0.15, 0.12  # rad that the view must reach to either side of the nose, and below it


@dataclass(frozen=True)
class Mount:
    position: tuple[float, ...] = go1.CAMERA_POSITION  # m in the base frame
    quat: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)

    @classmethod
    def at(cls, position: tuple[float, ...], roll: float = 0.0, pitch: float = 0.0, yaw: float = 0.0) -> "Mount":
        """The angles are as in a URDF, so a positive pitch looks down."""
        about_x, about_y, about_z = frames.from_rotation_vector(np.diag([roll, pitch, yaw]).astype(float))
        return cls(position, tuple(frames.multiply(about_z, frames.multiply(about_y, about_x)).tolist()))

    @classmethod
    def of_optical_frame(cls, position: Floats, quat: Floats) -> "Mount":
        return cls(tuple(position.tolist()), tuple(frames.multiply(quat, _OPTICAL_TO_FORWARD).tolist()))

    @property
    def optical_quat(self) -> Floats:
        return frames.multiply(np.array(self.quat), _OPTICAL_TO_FORWARD * (1, -1, -1, -1))

    @cached_property
    def axes(self) -> Floats:
        """(3, 3) takes the camera's vectors to the base frame."""
        return frames.matrix(np.array(self.quat))

    def __str__(self) -> str:
        (x, y, z), down = self.position, -math.degrees(math.asin(np.clip(self.axes[2, 0], -1, 1)))
        return f"at ({x:.2f}, {y:.2f}, {z:.2f}) m, pitched {round(down)} degrees down"


@dataclass(frozen=True)
class Camera:
    """A pinhole, in pixels."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    mount: Mount = Mount()

    @classmethod
    def centred(cls, width: int, height: int, fov: float, mount: Mount = Mount()) -> "Camera":
        focal = width / 2 / math.tan(fov / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2, mount)

    @cached_property
    def slopes(self) -> tuple[Floats, Floats]:
        """How far left each pixel column looks, and how far up each row, per metre of depth."""
        left, up = (self.cx - np.arange(self.width)) / self.fx, (self.cy - np.arange(self.height)) / self.fy
        return left.astype(np.float32), up.astype(np.float32)

    @cached_property
    def _borders(self) -> tuple[Floats, Floats]:
        """The bearings and elevations, in the base frame, of the middles of the picture's four sides."""
        left, up = (self.cx + 0.5) / self.fx, (self.cy + 0.5) / self.fy
        sides = [(1, left, 0), (1, left - self.width / self.fx, 0), (1, 0, up), (1, 0, up - self.height / self.fy)]
        x, y, z = self.mount.axes @ np.transpose(sides)
        return np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))

    @cached_property
    def fov(self) -> float:
        """rad, seen from above."""
        return float(np.ptp(self._borders[0]))

    @cached_property
    def heading(self) -> float:
        """rad from the nose to the middle of the view."""
        return float(self._borders[0].min() + self.fov / 2)

    @cached_property
    def why_unfit(self) -> str | None:
        """Why a robot could not run by this camera."""
        bearings, elevations = self._borders
        if self.mount.axes[2, 0] > 0.99:
            return "it looks straight up; is the image's frame not an optical one?"
        if not elevations.max() > 0:
            return "it looks too far down to see the horizon"
        if not elevations.min() < -_LEAST_DOWN:
            return "it looks too far up to see the floor"
        if not (self.mount.axes[0, 0] > 0 and bearings.min() < -_LEAST_ASIDE and bearings.max() > _LEAST_ASIDE):
            return "it does not look ahead"
        return None
