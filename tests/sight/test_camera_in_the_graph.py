"""What cameras and their drivers do in the field, to the running nodes."""

import copy
import math
from collections import deque

import numpy as np
import pytest
from bas_msgs.msg import Rays
from sensor_msgs.msg import Image

from bas_core import frames
from bas_core.camera import Camera
from bas_ros import messages, unpack

POST = {"shape": "cylinder", "at": [3.0, 1.0], "radius": 0.2}
OK, WARNING, ERROR = (bytes([level]) for level in range(3))


def intercept(rig, topic, change):
    """`change` turns each of the simulated driver's messages into those that are sent."""
    publisher = getattr(rig.sim.camera, topic)
    publisher.publish = lambda message: [type(publisher).publish(publisher, it) for it in change(message)]


def changed(message, **fields):
    message = copy.copy(message)
    for name, value in fields.items():
        setattr(message, name, value)
    return message


def off_the_post(rig):
    """m from the post's surface to each remembered point, by the robot's true pose."""
    in_base = frames.seen_from(
        unpack.planar_pose(rig.latest["estimate"].pose), rig.nodes["ray predictor"]._memory.points(0)
    )
    return np.abs(np.linalg.norm(frames.placed_at(rig.robots.pose(), in_base) - POST["at"], axis=1) - POST["radius"])


def test_each_kind_of_bad_frame_is_named_reads_as_unseen_and_is_recovered_from(start):
    rig = start()
    rig.stand()
    rays = rig.record("rays", Rays)

    def hours_off(image):
        image.header.stamp = messages.stamp_at(unpack.seconds(image.header.stamp) - 7200)
        return image

    def filled(value):
        return lambda image: changed(image, data=np.full(image.width * image.height, value, "<f4").tobytes())

    for said, spoil in [
        ("empty", lambda image: Image(header=image.header)),
        ("truncated", lambda image: changed(image, data=image.data[:1000])),
        ("100% of it holds no reading", filled(np.nan)),
        ("100% of it holds no reading", filled(np.inf)),
        ("must be metres", filled(2500.0)),
        ("colour", lambda image: changed(image, encoding="bgra8")),
        ("'8UC1'", lambda image: changed(image, encoding="8UC1")),
        ("encoding 16UC1", lambda image: changed(image, encoding="16UC1")),
        ("160x45, and camera_info 160x90", lambda image: changed(image, height=45)),
        ("s behind this computer's clock", hours_off),
    ]:
        intercept(rig, "images", lambda image: [spoil(image)])  # noqa: B023
        rig.wait(0.04)
        rays.clear()
        rig.until(lambda: rig.diagnostics["camera"].level == ERROR and said in rig.diagnostics["camera"].message, 1.0)  # noqa: B023
        assert rays[-1].trouble.cause == "blind" and not any(it.scans for it in rays), said
        intercept(rig, "images", lambda image: [image])
        rig.until(lambda: rig.diagnostics["camera"].level != ERROR, 1.0)


def test_a_missing_camera_info_is_named_and_run_is_refused(start):
    rig = start()
    intercept(rig, "infos", lambda _: [])
    rig.stand()
    assert "no camera_info" in rig.diagnostics["camera"].message and "no camera_info" in rig.request("run")


def test_late_frames_out_of_order_and_of_a_new_size_put_obstacles_where_they_are(start):
    rig, waiting = start(scene={"obstacles": [POST]}).arm(), deque()

    def late(image):
        """Pairs swap places, after 133 and 167 ms."""
        waiting.append(image)
        return [waiting.popleft(), waiting.popleft()][::-1] if len(waiting) == 6 else []

    rig.sim.camera.sensor.camera = Camera.centred(212, 160, math.radians(100))
    rig.wait(0.1)
    for _ in range(4):  # the queue fills a frame at a time, so that the stream never stops for long
        intercept(rig, "images", lambda image: waiting.append(image) or [])
        rig.wait(1 / 30)
        intercept(rig, "images", lambda image: waiting.append(image) or [waiting.popleft()])
        rig.wait(0.1)
    intercept(rig, "images", late)
    rig.goal(6, -0.3)
    rig.until(lambda: rig.robots.position[0, 0] > 2.0)
    assert rig.speed > 1.5 and not rig.faults
    assert len(off_the_post(rig)) > 3 and np.median(off_the_post(rig)) < 0.1  # 150 ms at this speed would be 0.3 m


@pytest.mark.parametrize(("camera", "said"), [("zed", "(0.25, 0.03, 0.12) m"), ("realsense", "10 degrees down")])
def test_a_real_cameras_frames_and_its_mount_from_tf_put_a_post_where_it_stands(start, camera, said):
    rig = start(scene={"obstacles": [POST]}, camera=camera)
    rig.stand()
    rig.wait(0.5)
    assert said in rig.diagnostics["camera"].message and "by tf" in rig.diagnostics["camera"].message
    assert (off_the_post(rig) < 0.1).sum() >= 4


def test_a_mount_that_is_only_assumed_is_a_warning(start):
    rig = start()
    intercept(rig, "images", lambda image: [changed(image, header=changed(image.header, frame_id="lens"))])
    rig.wait(1.1)
    assert (
        rig.diagnostics["camera"].level == WARNING and "link 'lens' to base_link" in rig.diagnostics["camera"].message
    )


def test_a_mount_in_the_parameters_wins_over_tf_and_an_unfit_one_is_named(start):
    rig = start(camera_pitch=0.7)
    rig.wait(1.1)
    assert "40 degrees down, by the parameters, so it looks too far down" in rig.diagnostics["camera"].message
