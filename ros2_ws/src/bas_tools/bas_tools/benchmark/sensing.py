"""How the robots in the benchmark learn where they and the obstacles are."""

from collections import deque
from dataclasses import replace
from typing import Protocol

import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats
from bas_core.depth import Camera, scan_from_depth
from bas_core.estimator import Odometry
from bas_core.memory import ObstacleMemory
from bas_core.signals import Scan
from bas_core.spec import Spec
from bas_sim import depth_camera
from bas_sim.arena import Arena
from bas_sim.conditions import Flaws
from bas_sim.obstacles import exact_scan

_PAPER_FOV, _PAPER_RANGE = np.pi / 2, 6.0


class Sensing(Protocol):
    def locate(self, odometry: Odometry) -> Floats:
        """(N, 3) where each robot believes that it is, in the frame of `place`."""

    def place(self, xy: Floats) -> Floats:
        """(N, 2) points of the world in the frame that the robots navigate in."""

    def look(self, memory: ObstacleMemory, odometry: Odometry, time_s: float, active: Bools) -> None:
        """Give the memory the frames that arrive in this tick."""


class ExactSensing:
    """The paper's: exact ranges within 45 degrees of the nose, and an exact position."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    def locate(self, odometry: Odometry) -> Floats:
        return self._arena.robots.pose()

    def place(self, xy: Floats) -> Floats:
        return xy

    def look(self, memory: ObstacleMemory, odometry: Odometry, time_s: float, active: Bools) -> None:
        pose, fov = self._arena.robots.pose(), np.full(len(active), _PAPER_FOV)
        memory.add(Scan(pose, fov, exact_scan(self._arena.obstacles, pose, fov, _PAPER_RANGE)), time_s)


class OnboardSensing:
    """Nothing that a real robot would not have: flawed hardware, late and noisy depth images, and odometry."""

    def __init__(self, arena: Arena, spec: Spec, rng: np.random.Generator) -> None:
        self._arena, self._spec, self._rng = arena, spec, rng
        count = arena.robots.count
        arena.robots.flaws.assign(np.arange(count), Flaws.draw(rng, count))
        self._start = np.array([episode.start for episode in arena.episodes])
        fovs = np.radians(rng.uniform(69, 102, count))
        self._cameras = [Camera.centred(*depth_camera.IMAGE_SIZE, fov) for fov in fovs]
        errors = np.radians(rng.uniform(-2, 2, count))
        self._as_mounted = [replace(camera, pitch=error) for camera, error in zip(self._cameras, errors, strict=True)]
        self._period_s, self._delay_s = 1 / rng.choice((15, 30), count), rng.uniform(0.04, 0.08, count)
        self._next_frame_s = np.zeros(count)
        self._on_the_way: list[deque[tuple[float, Scan]]] = [deque() for _ in range(count)]

    def locate(self, odometry: Odometry) -> Floats:
        return odometry.pose()

    def place(self, xy: Floats) -> Floats:
        return frames.seen_from(self._start, xy)

    def look(self, memory: ObstacleMemory, odometry: Odometry, time_s: float, active: Bools) -> None:
        robots = self._arena.robots
        for i in np.flatnonzero(active & (self._next_frame_s <= time_s)):
            self._next_frame_s[i] += self._period_s[i]
            image = depth_camera.render(
                self._as_mounted[i], self._arena.obstacles[i], robots.position[i], robots.quat[i]
            )
            image = depth_camera.spoil(image, self._rng)
            scan = scan_from_depth(image, self._cameras[i], odometry.xy[i], odometry.quat[i], self._spec.rays.max_range)
            self._on_the_way[i].append((time_s + self._delay_s[i], scan))
        for robot, queue in enumerate(self._on_the_way):
            while queue and queue[0][0] <= time_s:
                memory.add(queue.popleft()[1], time_s, np.array([robot]))
