import numpy as np
import pytest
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


@pytest.mark.parametrize(
    ("function", "widths"),
    [
        *((it, (4,)) for it in (frames.matrix, frames.gravity_in_body, frames.yaw_of)),
        *((it, (4, 3)) for it in (frames.to_world, frames.to_body)),
        *((it, (3, 2)) for it in (frames.seen_from, frames.placed_at)),
        *((it, (3, 3)) for it in (frames.relative, frames.compose)),
        (frames.multiply, (4, 4)),
        (frames.from_rotation_vector, (3,)),
        (frames.from_yaw, (None,)),
        (frames.turn, (2, None)),
        (frames.planar, (3, 4)),
    ],
)
def test_one_robot_gets_what_it_gets_in_a_batch_even_from_wild_numbers(function, widths):
    rng = np.random.default_rng(0)
    batches = [rng.normal(size=(40, width) if width else 40) for width in widths]
    for batch in batches:
        batch.flat[rng.integers(batch.size, size=8)] = 0.0, 0.0, np.nan, np.nan, np.inf, -np.inf, 1e200, -1e200
    with np.errstate(all="ignore"):
        alone = np.concatenate([function(*(batch[[i]] for batch in batches)) for i in range(40)])
        np.testing.assert_allclose(alone, function(*batches), rtol=1e-9, atol=1e-12, strict=True)
