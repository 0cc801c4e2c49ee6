"""How the nodes put their inputs together."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, Image

from bas_core import frames
from bas_core.depth import Camera
from bas_ray_predictor.images import UnusableFrameError, decode
from bas_ray_predictor.trail import Trail
from bas_ros.ticks import TickJoin

MOUNT = Camera.centred(4, 4, 1.0)
INFO = CameraInfo(width=3, height=3, k=[2.0, 0.0, 1.0, 0.0, 2.0, 1.0, 0.0, 0.0, 1.0])


def image(**changes):
    rows = np.array([[1000, 2000, 0, 9999]] * 3, ">u2")  # the last column is padding
    fields = {"width": 3, "height": 3, "step": 8, "encoding": "16UC1", "is_bigendian": 1, "data": rows.tobytes()}
    return Image(**fields | changes)


def test_millimetres_in_padded_big_endian_rows_become_metres():
    depth, camera = decode(image(), INFO, MOUNT)
    np.testing.assert_allclose(depth, [[1, 2, 0]] * 3, rtol=1e-6)
    assert camera.fov == pytest.approx(2 * np.arctan(0.75))


@pytest.mark.parametrize(
    ("frame", "info", "cause"),
    [
        (image(), None, "no camera_info"),
        (image(), CameraInfo(width=3, height=3), "no calibration"),
        (image(width=2), INFO, "2x3"),
        (image(encoding="rgb8"), INFO, "rgb8"),
        (image(data=b"12"), INFO, "cut short"),
    ],
)
def test_an_unusable_frame_names_its_cause(frame, info, cause):
    with pytest.raises(UnusableFrameError, match=cause):
        decode(frame, info, MOUNT)


def test_a_late_picture_gets_the_pose_of_its_own_time():
    trail = Trail()
    for tick in range(20):
        trail.add(
            100 + 0.02 * tick, np.array([0.06 * tick, 0.0]), frames.from_yaw(np.array(0.02 * tick)) * (-1) ** tick
        )
    xy, quat = trail.at(100.15)
    assert (xy[0], frames.yaw_of(quat)) == pytest.approx((0.45, 0.15), abs=1e-4)
    assert trail.at(99.0) is None and trail.at(3700.0) is None


@pytest.mark.parametrize("seed", range(10))
def test_ticks_are_joined_whatever_the_order_and_a_lost_message_costs_one_tick(seed):
    rng, joined = random.Random(seed), []
    join = TickJoin(3, lambda *messages: joined.append([(message.topic, message.tick) for message in messages]))
    sent = [(topic, tick) for tick in range(100) for topic in range(3) if (topic, tick) != (1, 40)]
    for topic, tick in sorted(sent, key=lambda message: message[1] + rng.uniform(0, 3)):
        join.offer(topic, SimpleNamespace(topic=topic, tick=tick))
    assert sorted(joined) == [[(topic, tick) for topic in range(3)] for tick in range(100) if tick != 40]
