"""A flawed camera and drifting odometry, feeding the real obstacle memory. It renders no images."""

import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Floats, Ints
from bas_core.memory import ObstacleMemory
from bas_core.signals import SCAN_COLUMNS, Rays, Scan
from bas_core.spec import Spec
from bas_sim.obstacles import exact_scan

_MAX_DELAY_TICKS = 5
_IDEAL_SHARE = 0.3  # these get exact ranges from the middle of the trunk in every tick, as in the paper


class Senses:
    def __init__(self, spec: Spec, count: int, rng: np.random.Generator) -> None:
        self._spec, self._rng = spec, rng
        self._memory = ObstacleMemory(spec.rays, count)
        self._tick = 0
        self._trail = np.zeros((_MAX_DELAY_TICKS + 1, 2, count, 3))  # true and believed poses, newest first
        self._fov, self._mount_x, self._frame_rate, self._phase, self._noise, self._mount_yaw = np.zeros((6, count))
        self._delay, self._blind_columns = np.zeros((2, count), int)
        self._drift = np.zeros((count, 4))  # share of the distance, then m/s in x and y, and rad/s

    def restart(self, ids: Ints, pose: Floats) -> None:
        """A new camera and an empty memory, for robots that are at these true poses."""
        rng, count = self._rng, len(ids)
        real = rng.random(count) > _IDEAL_SHARE
        self._fov[ids] = np.radians(np.where(real, rng.uniform(69, 102, count), 90))
        self._mount_x[ids] = real * go1.CAMERA_POSITION[0]
        self._mount_yaw[ids] = real * np.radians(rng.uniform(-2, 2, count))
        self._frame_rate[ids] = np.where(real, rng.choice((15, 30), count), self._spec.rate_hz)
        self._delay[ids] = real * rng.integers(1, _MAX_DELAY_TICKS + 1, count)
        self._noise[ids] = real * rng.random(count)
        self._blind_columns[ids] = real * np.maximum(rng.integers(-6, 4, count), 0)
        self._drift[ids] = real[:, None] * rng.normal(0, (0.04, 0.02, 0.02, 0.008), (count, 4))
        self._phase[ids] = 1.0
        self._trail[:, :, ids] = pose
        self._memory.forget(ids)

    def rays(self, obstacles: Floats, pose: Floats) -> Rays:
        """Advance one tick, to these true poses."""
        spec, (last_true, last_believed) = self._spec, self._trail[0]
        self._tick += 1
        step = frames.seen_from(last_true, pose[:, :2]) * (1 + self._drift[:, :1]) + self._drift[:, 1:3] * spec.tick_s
        yaw = last_believed[:, 2] + pose[:, 2] - last_true[:, 2] + self._drift[:, 3] * spec.tick_s
        believed = np.column_stack([frames.placed_at(last_believed, step), yaw])
        self._trail = np.concatenate([[(pose, believed)], self._trail[:-1]])

        self._phase += self._frame_rate * spec.tick_s
        ids = np.flatnonzero(self._phase >= 1 - 1e-9)
        self._phase[ids] -= 1
        true_then, believed_then = self._trail[self._delay[ids], :, ids].transpose(1, 0, 2)
        for camera in (true_then, believed_then):
            camera[:, :2] = frames.placed_at(camera, self._mount_x[ids, None] * (1, 0))
        true_then[:, 2] += self._mount_yaw[ids]
        ranges = exact_scan(obstacles[ids], np.ascontiguousarray(true_then), self._fov[ids], spec.rays.max_range)
        luck = self._rng.random((2, *ranges.shape), np.float32)
        noise = self._noise[ids, None]
        ranges *= 1 + noise * (luck[0] - 0.5) * 0.02 * np.clip(ranges, 2.0, spec.rays.max_range)
        ranges[(luck[1] < 0.04 * noise) | (np.arange(SCAN_COLUMNS)[::-1] < self._blind_columns[ids, None])] = np.nan

        now = self._tick * spec.tick_s
        self._memory.add(Scan.of_ranges(np.ascontiguousarray(believed_then), self._fov[ids], ranges), now, ids)
        return self._memory.rays(believed, now)
