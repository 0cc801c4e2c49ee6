import numpy as np
from numpy.testing import assert_array_equal

from bas_core.signals import Parameter
from bas_sim import episodes
from bas_sim.scene import Physics, Scene


def test_the_paper_suite_keeps_to_its_protocol():
    drawn = [episodes.paper(seed) for seed in range(500)]
    centres, goals = np.array([e.obstacles[:, :2] for e in drawn]), np.array([e.goals for e in drawn])
    assert centres.shape == (500, 8, 2)
    assert 1.5 <= centres[..., 0].min() < 1.55 and 6.95 < centres[..., 0].max() <= 7
    assert np.linalg.norm(centres - goals, axis=-1).min() >= 0.755
    assert (np.abs(centres[..., 1][centres[..., 0] < 1.51]) > 0.7).all()  # the way in starts at y = 0
    physics = np.concatenate([e.physics.parameters for e in drawn])
    np.testing.assert_allclose(physics.min(axis=0), [-2, -0.05, -0.05, -0.05, 0.25], rtol=0.1)
    np.testing.assert_allclose(physics.max(axis=0), [12, 0.05, 0.05, 0.15, 1.5], rtol=0.1)


def test_the_demos_seed_is_that_episode_of_the_suite():
    suite, demo = episodes.paper(7), episodes.from_scene(episodes.paper_scene(7))
    assert_array_equal(demo.obstacles, suite.obstacles)
    assert_array_equal(demo.goals, suite.goals)
    assert_array_equal(demo.physics.parameters, suite.physics.parameters)
    assert_array_equal(demo.physics.force, suite.physics.force)


def test_what_a_scene_leaves_out_is_drawn_for_the_benchmark_and_nominal_for_the_demo():
    scene = Scene(goals=((1.0, 0.0),), physics=Physics(friction=0.4))
    drawn = np.concatenate([episodes.from_scene(scene, seed).physics.parameters for seed in range(20)])
    assert (drawn[:, Parameter.FRICTION] == 0.4).all() and drawn[:, Parameter.PAYLOAD].std() > 2
    assert_array_equal(episodes.from_scene(scene).physics.parameters, [[0, 0, 0, 0, 0.4]])
