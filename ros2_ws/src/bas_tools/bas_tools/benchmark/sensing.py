"""How the robots in the benchmark learn where they and the obstacles are."""

import math
from collections import deque
from dataclasses import replace
from typing import Protocol

import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats, Ints
from bas_core.camera import Camera, Mount
from bas_core.depth import RayPredictor, why_blind
from bas_core.estimator import Odometry
from bas_core.freshness import TIMEOUT_S
from bas_core.signals import Scan
from bas_sim.arena import Arena
from bas_sim.conditions import Flaws
from bas_sim.depth_camera import IMAGE_SIZE, DepthCamera, Stereo
from bas_sim.obstacles import exact_scan

PAPER_FOV, _PAPER_RANGE = np.pi / 2, 6.0
_MOUNT_ERROR = math.radians(2)


class Sensing(Protocol):
    blind: Bools  # (N,) the real stack would have braked for want of usable frames

    def locate(self, odometry: Odometry) -> Floats:
        """(N, 3) where each robot believes that it is, in the frame of `place`."""

    def place(self, xy: Floats) -> Floats:
        """(N, 2) points of the world in the frame that the robots navigate in."""

    def look(self, odometry: Odometry, time_s: float, active: Bools, excused: Bools) -> tuple[Scan, Ints] | None:
        """The frames that arrive in this tick, and whose they are. The `excused` are nose to nose with an obstacle."""


def in_odom(arena: Arena, xy: Floats) -> Floats:
    """(N, 2) points of the floor in each robot's odom, which is level and starts where the robot did."""
    return frames.turn((xy - arena.starts[:, :2]) * np.cos(arena.robots.physics.slope), -arena.starts[:, 2])


class ExactSensing:
    """The paper's: exact ranges within 45 degrees of the nose, and an exact position."""

    def __init__(self, arena: Arena) -> None:
        self._arena, self.blind = arena, np.zeros(arena.robots.count, bool)

    def locate(self, odometry: Odometry) -> Floats:
        return self._arena.robots.pose()

    def place(self, xy: Floats) -> Floats:
        return xy

    def look(self, odometry: Odometry, time_s: float, active: Bools, excused: Bools) -> tuple[Scan, Ints] | None:
        ids = np.flatnonzero(active)
        pose, fov = self._arena.robots.pose()[ids], np.full(len(ids), PAPER_FOV)
        return Scan.of_ranges(pose, fov, exact_scan(self._arena.obstacles[ids], pose, fov, _PAPER_RANGE)), ids


class OnboardSensing:
    """Nothing that a real robot would not have: flawed hardware, late and faulty depth images, and odometry."""

    def __init__(self, arena: Arena, predictor: RayPredictor, rng: np.random.Generator) -> None:
        self._arena, self._predictor, self._rng = arena, predictor, rng
        count = arena.robots.count
        arena.robots.flaws.assign(np.arange(count), Flaws.draw(rng, count))
        self._cameras = [Camera.centred(*IMAGE_SIZE, fov) for fov in np.radians(rng.uniform(69, 102, count))]
        errors = rng.uniform(-_MOUNT_ERROR, _MOUNT_ERROR, (count, 3))
        errors /= np.maximum(np.linalg.norm(errors, axis=1, keepdims=True) / _MOUNT_ERROR, 1.0)
        self._sensors = [
            DepthCamera(replace(camera, mount=Mount.at(camera.mount.position, *error)), Stereo.draw(rng), obstacles)
            for camera, error, obstacles in zip(self._cameras, errors, arena.obstacles, strict=True)
        ]
        self._period_s, self._delay_s = 1 / rng.choice((15, 30), count), rng.uniform(0.04, 0.08, count)
        (self._next_frame_s, self._usable_at_s), self.blind = np.zeros((2, count)), np.zeros(count, bool)
        self._on_the_way: list[deque[tuple[float, Scan]]] = [deque() for _ in range(count)]

    def locate(self, odometry: Odometry) -> Floats:
        return odometry.pose()

    def place(self, xy: Floats) -> Floats:
        return in_odom(self._arena, xy)

    def look(self, odometry: Odometry, time_s: float, active: Bools, excused: Bools) -> tuple[Scan, Ints] | None:
        robots = self._arena.robots
        for i in np.flatnonzero(active & (self._next_frame_s <= time_s)):
            self._next_frame_s[i] += self._period_s[i]
            image = self._sensors[i].picture(robots.position[i], robots.quat[i], self._rng)
            scan = self._predictor.scan(image, self._cameras[i], odometry.xy[i], odometry.quat[i])
            if excused[i] or not why_blind(image, scan):
                self._on_the_way[i].append((time_s + self._delay_s[i], scan))
                self._usable_at_s[i] = time_s
        self.blind |= active & (time_s - self._usable_at_s > TIMEOUT_S)
        ids = [robot for robot, queue in enumerate(self._on_the_way) if queue and queue[0][0] <= time_s]
        arrived = [vars(self._on_the_way[robot].popleft()[1]).values() for robot in ids]
        return (Scan(*map(np.concatenate, zip(*arrived, strict=True))), np.array(ids)) if ids else None
