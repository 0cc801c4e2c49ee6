"""Pictures of a puppet by MuJoCo's ray casting, so that they need no screen, no GPU and no OpenGL."""

import mujoco
import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.camera import Camera
from bas_sim.puppet import OBSTACLE_GROUP, ROBOT_GROUP, Puppet

SIZE = (800, 448)
_FOV, _PITCH, _DISTANCE = 1.0, 0.62, 3.4  # rad, rad and m; high enough to look over an obstacle
_LIGHT = np.array([-0.25, -0.35, 0.9])
_SKY, _HAZE_M = np.array([0.93, 0.95, 0.98], np.float32), 40.0
_SHADOW_CELLS, _SHADOW_M, _SUN_M = 128, 1.2, 20.0


class FilmCamera:
    def __init__(self, puppet: Puppet, yaw: float) -> None:
        """It keeps looking in that direction."""
        self._puppet, camera = puppet, Camera.centred(*SIZE, _FOV)
        # mj_multiRay culls by each body's bounding box as if the body were not turned, and would lose a swinging leg.
        boxes = puppet.model.bvh_aabb
        boxes[:, 3:], boxes[:, :3] = boxes[:, 3:] + np.abs(boxes[:, :3]), 0.0
        left, up = np.meshgrid(*camera.slopes)
        axes = frames.matrix(
            frames.multiply(frames.from_yaw(np.array(yaw)), frames.from_rotation_vector(np.array([0, _PITCH, 0])))
        )
        rays = np.stack([np.ones_like(left), left, up], axis=-1).reshape(-1, 3) @ axes.T
        self._rays, self._offset = rays / np.linalg.norm(rays, axis=1, keepdims=True), -_DISTANCE * axes[:, 0]
        steps = ((np.arange(_SHADOW_CELLS) + 0.5) / _SHADOW_CELLS - 0.5) * _SHADOW_M
        self._sunbeams = np.stack(np.broadcast_arrays(steps[:, None], steps, -_SUN_M), axis=-1).reshape(-1, 3)

    def picture(self, centre: Floats) -> np.ndarray:
        """(height, width, 3) bytes, centred on that (2,) place."""
        eye, model = np.array([*centre, 0.2]) + self._offset, self._puppet.model
        geoms, distances, normals = self._cast(eye, self._rays)
        light = 0.55 + 0.5 * np.maximum(normals @ _LIGHT, 0.0)
        xy = eye[:2] + self._rays[:, :2] * distances[:, None]
        on_floor = (geoms >= 0) & (eye[2] + self._rays[:, 2] * distances < 0.005)
        tiles = np.clip(np.sin(np.pi * xy).prod(axis=1) * 150 / np.abs(distances), -1, 1)  # of 1 m, with soft edges
        light *= 1 + on_floor * (0.035 * tiles - 0.3 * self._shadow(xy))
        haze = np.where(geoms < 0, 1.0, np.minimum(distances / _HAZE_M, 1.0)).astype(np.float32)[:, None]
        colours = model.geom_rgba[geoms, :3] * light.astype(np.float32)[:, None] * (1 - haze) + _SKY * haze
        # The robot shows through whatever stands in front of it.
        behind = np.flatnonzero((model.geom_group[geoms] == OBSTACLE_GROUP) & (distances < _DISTANCE + 0.5))
        hidden, _, normals = self._cast(eye, self._rays[behind], ROBOT_GROUP)
        ghost = (0.3 + 0.2 * np.maximum(normals @ _LIGHT, 0.0))[hidden >= 0, None]
        colours[behind[hidden >= 0]] *= ghost + 0.15
        return (255 * np.minimum(colours, 1.0)).astype(np.uint8).reshape(SIZE[1], SIZE[0], 3)

    def _shadow(self, xy: Floats) -> np.ndarray:
        """Whether the robot is straight above each of (P, 2) points. It shows which feet are on the floor."""
        middle = self._puppet.data.qpos[:2]
        geoms = self._cast(np.array([*middle, _SUN_M]), self._sunbeams, ROBOT_GROUP)[0]
        covered = np.pad(geoms.reshape(_SHADOW_CELLS, -1) >= 0, 1)
        cells = np.clip(((xy - middle) / _SHADOW_M + 0.5) * _SHADOW_CELLS + 1, 0, _SHADOW_CELLS + 1).astype(int)
        return covered[cells[:, 0], cells[:, 1]]

    def _cast(self, origin: Floats, rays: Floats, group: int | None = None) -> tuple[np.ndarray, Floats, Floats]:
        count, puppet = len(rays), self._puppet
        geoms, distances, normals = np.zeros(count, np.int32), np.zeros(count), np.zeros(3 * count)
        groups = None if group is None else (np.arange(mujoco.mjNGROUP) == group).astype(np.uint8)
        mujoco.mj_multiRay(
            puppet.model, puppet.data, origin, rays.ravel(), groups, True, -1, geoms, distances, normals, count, 1e4
        )
        return geoms, distances, normals.reshape(-1, 3)
