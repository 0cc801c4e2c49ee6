"""Our own ray casting, against MuJoCo's on the very obstacles that the robot collides with."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from bas_core import frames, go1
from bas_core.camera import Camera
from bas_sim import episodes, gl_depth, obstacles, shots, solids
from bas_sim.arena import Arena
from bas_sim.paper_course import vary_shapes


def arena_of_mixed_shapes(seed):
    rng, episode = np.random.default_rng(seed), episodes.paper(seed)
    episode = replace(episode, obstacles=vary_shapes(rng, episode.obstacles), start=np.array([-50.0, 0.0, 0.0]))
    return Arena([episode], go1.STANDING_POSE, rng)


def cast(arena, origin, directions):
    distances = np.empty((1, len(directions)))
    arena.robots.batch.rays(np.tile(origin, (1, len(directions), 1)), directions[None].copy(), distances)
    return np.where((distances[0] < 0) | (distances[0] > 10), np.inf, distances[0])


@pytest.mark.parametrize("seed", range(4))
def test_each_sector_holds_the_nearest_of_many_rays(seed):
    arena, pose = arena_of_mixed_shapes(seed), np.array([[1.0, 0.0, 1.7 * seed]])
    angles = pose[0, 2] + np.linspace(-np.pi, np.pi, 24 * 600, endpoint=False)
    rays = cast(arena, [1.0, 0.0, 0.2], np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))
    ours = obstacles.nearest_in_sectors(arena.obstacles, pose, np.linspace(-np.pi, np.pi, 25), 10.0)
    np.testing.assert_allclose(ours[0], rays.reshape(24, -1).min(axis=1), atol=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_a_depth_image_is_what_mujoco_sees(seed):
    arena, camera = arena_of_mixed_shapes(seed), Camera.centred(64, 36, 1.5)
    trunk, quat = np.array([0.5, 0.0, 0.3]), frames.from_rotation_vector(np.array([0.1, 0.15, -0.2]))
    v, u = np.mgrid[:36, :64].reshape(2, -1)
    directions = np.column_stack([np.ones(len(u)), (31.5 - u) / camera.fx, (17.5 - v) / camera.fy])
    origin = trunk + frames.to_world(quat, np.array(camera.mount.position))
    expected = cast(arena, origin, frames.to_world(quat, directions))
    image = solids.Stage(solids.on_the_floor(arena.obstacles[0])).render(camera, trunk, quat)[0].ravel()
    np.testing.assert_allclose(np.where(image > 10, np.inf, image), expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_solids_at_any_angle_are_where_mujoco_finds_them(seed):
    shot = shots.draw(np.random.default_rng(seed), strange=True)
    camera = Camera.centred(48, 27, 1.5, shot.camera.mount)
    data = mujoco.MjData(model := gl_depth.staged(shot.solids).compile())
    mujoco.mj_forward(model, data)
    left, up = np.meshgrid(*camera.slopes)
    directions = np.stack([np.ones_like(left), left, up], -1).reshape(-1, 3) @ camera.mount.axes.T
    origin = shot.position + frames.to_world(shot.quat, np.array(camera.mount.position))
    expected = np.array(
        [mujoco.mj_ray(model, data, origin, it, None, 1, -1, None) for it in frames.to_world(shot.quat, directions)]
    )
    image = solids.Stage(shot.solids).render(camera, shot.position, shot.quat)[0].ravel()
    np.testing.assert_allclose(np.minimum(image, 10), np.where(expected < 0, 10, np.minimum(expected, 10)), atol=2e-3)
