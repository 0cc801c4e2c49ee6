"""A driver's messages, sound and unsound."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sensor_msgs.msg import CameraInfo, Image

from bas_core.camera import Camera, Mount
from bas_core.depth import RayPredictor
from bas_ray_predictor.images import UnusableFrameError, camera_of, decode

K = [2.0, 0.0, 1.0, 0.0, 2.0, 1.0, 0.0, 0.0, 1.0]
INFO = CameraInfo(width=3, height=3, k=K)


def image(**changes):
    rows = np.array([[1000, 2000, 0, 9999]] * 3, ">u2")  # the last column is padding
    fields = {"width": 3, "height": 3, "step": 8, "encoding": "16UC1", "is_bigendian": 1, "data": rows.tobytes()}
    return Image(**fields | changes)


def test_padded_big_endian_rows_are_read():
    assert decode(image()).tolist() == [[1000, 2000, 0]] * 3
    assert camera_of(image(), INFO, Mount()).fov == pytest.approx(2 * np.arctan(0.75))


def test_the_rectified_projection_holds_where_it_is_given():
    info = CameraInfo(width=3, height=3, k=K, p=[3.0, 0.0, 1.0, 0.0, 0.0, 3.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0])
    assert camera_of(image(), info, Mount()).fov == pytest.approx(2 * np.arctan(0.5))


@pytest.mark.parametrize(
    ("frame", "info", "cause"),
    [
        (image(), None, "no camera_info"),
        (image(), CameraInfo(width=3, height=3), "no calibration"),
        (image(), CameraInfo(width=3, height=3, k=[np.nan] * 9), "no calibration"),
        (image(), CameraInfo(width=3, height=3, k=[1.0, 0.0, 0.5, 0.0, 1.0, 0.5, 0.0, 0.0, 1.0]), "another size"),
        (image(width=2), INFO, "2x3"),
        (image(encoding="rgb8"), INFO, "colour"),
        (image(encoding="mono8"), INFO, "'mono8'"),
        (image(encoding="32FC1"), INFO, "too short for the encoding"),
        (image(data=b"12"), INFO, "truncated"),
        (Image(), INFO, "empty"),
        (image(width=50_000, height=50_000), INFO, "pixels at most"),
    ],
)
def test_an_unusable_frame_names_its_cause(frame, info, cause):
    with pytest.raises(UnusableFrameError, match=cause):
        camera_of(frame, info, Mount()) if decode(frame).size else None


@pytest.mark.parametrize(
    ("angles", "cause"),
    [
        ((0, 0.6, 0), "horizon"),
        ((0, -0.5, 0), "floor"),
        ((0, 0, 3), "ahead"),
        ((0, 0, 0.7), "ahead"),
        ((3, 0.3, 0.2), ""),
    ],
)
def test_a_mount_that_the_robot_cannot_run_by_is_named(angles, cause):
    why = Camera.centred(160, 90, 1.5, Mount.at((0.27, 0, 0.08), *angles)).why_unfit
    assert cause in why if cause else why is None


def test_an_optical_frame_looks_along_its_z():
    looking_ahead = Mount.of_optical_frame(np.zeros(3), np.array([0.5, -0.5, 0.5, -0.5]))  # rpy -90, 0, -90 degrees
    np.testing.assert_allclose(looking_ahead.axes, np.eye(3), atol=1e-12)
    assert "optical" in Camera.centred(16, 9, 1.5, Mount.of_optical_frame(np.zeros(3), np.eye(4)[0])).why_unfit


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.tuples(*[st.integers(0, 70)] * 2), st.integers(-3, 9), st.sampled_from([2, 4]), st.booleans(), st.integers(0, 99)
)
def test_any_bytes_are_refused_or_give_a_sound_scan(size, padding, itemsize, big_endian, seed):
    (width, height), rng = size, np.random.default_rng(seed)
    step, encoding = max(width * itemsize + padding, 0), {2: "mono16", 4: "32FC1"}[itemsize]
    data = rng.bytes(max(step * height - (seed % 7 == 0), 0))
    frame = Image(width=width, height=height, step=step, encoding=encoding, is_bigendian=big_endian, data=data)
    try:
        depth = decode(frame)
    except UnusableFrameError:
        assert padding < 0 or seed % 7 == 0 or not width * height
        return
    tilt = rng.normal(size=4)
    seen = RayPredictor(None, "geometric").scan(
        depth, Camera.centred(width, height, 1.5), np.zeros(2), tilt / np.linalg.norm(tilt)
    )
    assert (seen.clear >= 0).all() and (seen.clear <= seen.ranges).all() and np.isfinite(seen.heights).all()
