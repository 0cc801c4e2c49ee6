import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from bas_core import frames
from bas_core.bearing import bearing_of

rng = np.random.default_rng(0)
A, B = (Rotation.from_quat(rng.normal(size=(50, 4))) for _ in range(2))


def wxyz(rotation):
    return np.roll(rotation.as_quat(), 1, axis=-1)


def test_rotations_agree_with_scipy():
    vectors = rng.normal(size=(50, 3))
    assert_allclose(frames.to_world(wxyz(A), vectors), A.apply(vectors), atol=1e-12)
    assert_allclose(frames.to_body(wxyz(A), vectors), A.inv().apply(vectors), atol=1e-12)
    assert_allclose(frames.matrix(frames.multiply(wxyz(A), wxyz(B))), (A * B).as_matrix(), atol=1e-12)
    assert_allclose(frames.matrix(frames.from_rotation_vector(A.as_rotvec())), A.as_matrix(), atol=1e-12)
    assert_allclose(frames.yaw_of(wxyz(A)), A.as_euler("ZYX")[:, 0], atol=1e-9)
    assert_allclose(frames.gravity_in_body(wxyz(A)), A.inv().apply([0, 0, -1]), atol=1e-12)


def test_a_point_to_the_north_is_ahead_of_a_robot_that_faces_north():
    pose = np.array([[1.0, 2.0, np.pi / 2]])
    assert_allclose(frames.seen_from(pose, np.array([[0.0, 5.0]])), [[3.0, 1.0]], atol=1e-12)
    assert_allclose(frames.placed_at(pose, np.array([[3.0, 1.0]])), [[0.0, 5.0]], atol=1e-12)


def test_the_fast_bearing_is_within_a_tenth_of_a_degree():
    points = rng.normal(size=(2000, 2))
    assert_allclose([bearing_of(x, y) for x, y in points], np.arctan2(*points.T[::-1]), atol=np.radians(0.1))
