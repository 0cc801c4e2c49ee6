import numpy as np
import pytest

from bas_core import frames, go1
from bas_core.depth import Camera, scan_from_depth
from bas_sim import depth_camera, obstacles

CAMERA = Camera.centred(160, 90, np.radians(87))
TRUNK = np.array([0.0, 0.0, 0.3])


def pitched(degrees):
    return frames.from_rotation_vector(np.radians([0.0, degrees, 0.0]))


def scan(shapes, true_pitch=0.0, believed_pitch=0.0, camera=CAMERA):
    image = depth_camera.render(camera, np.reshape(shapes, (-1, 7)), TRUNK, pitched(true_pitch))
    image = depth_camera.spoil(image, np.random.default_rng(0))
    return scan_from_depth(image, camera, np.zeros(2), pitched(believed_pitch), 6.0).ranges[0]


@pytest.mark.parametrize(("true_pitch", "believed_pitch"), [(0, 0), (15, 15), (-15, -15), (0, -12), (0, 12)])
def test_the_floor_is_no_obstacle_in_a_gallop_or_on_a_slope(true_pitch, believed_pitch):
    ranges = scan([], true_pitch, believed_pitch)
    assert not np.isfinite(ranges).any()
    assert np.isposinf(ranges[4:-4]).all()


@pytest.mark.parametrize("camera", [CAMERA, Camera.centred(640, 360, np.radians(69))])
@pytest.mark.parametrize(("radius", "height"), [(0.4, 1.0), (0.03, 0.7), (0.2, 0.25)])
def test_an_obstacle_on_the_left_lands_on_the_left_at_its_range(camera, radius, height):
    ranges = scan([obstacles.cylinder((2.0, 0.6), radius, height)], 5, 5, camera)
    ahead = 2.0 - go1.CAMERA_POSITION[0]
    assert np.nanmin(ranges) == pytest.approx(np.hypot(ahead, 0.6) - radius, abs=0.06)
    bearing = ((np.flatnonzero(np.isfinite(ranges)).mean() + 0.5) / len(ranges) - 0.5) * camera.fov
    assert bearing == pytest.approx(np.arctan2(0.6, ahead), abs=0.03)


def test_a_wall_too_close_to_measure_is_an_obstacle():
    assert np.nanmax(scan([obstacles.box((0.4, 0.0), (0.1, 4.0))])) < 0.2


@pytest.mark.parametrize("nothing", [np.nan, 0.0])
def test_no_reading_is_unknown_and_never_clear(nothing):
    ranges = scan_from_depth(np.full((90, 160), nothing), CAMERA, np.zeros(2), pitched(0), 6.0).ranges
    assert np.isnan(ranges).all()
