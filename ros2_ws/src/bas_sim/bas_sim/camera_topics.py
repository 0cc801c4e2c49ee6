"""The simulated depth camera, as a driver publishes it."""

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from bas_core.depth import Camera
from bas_ros.node import BasNode
from bas_sim import depth_camera
from bas_sim.arena import Arena
from bas_sim.faults import Faults


class CameraTopics:
    def __init__(self, node: BasNode, arena: Arena, faults: Faults) -> None:
        self._node, self._arena, self._faults = node, arena, faults
        self._period_s = 1 / node.parameter("camera_rate", 30.0, "Frames a second", (1.0, 100.0))
        fov = np.radians(node.parameter("camera_fov", 87.0, "The width of the view in degrees", (30.0, 140.0)))
        self._camera = Camera.centred(*depth_camera.IMAGE_SIZE, fov)
        self._due_s, self._pixels = 0.0, b""
        self._images = node.create_publisher(Image, "depth/image", qos_profile_sensor_data)
        self._infos = node.create_publisher(CameraInfo, "depth/camera_info", qos_profile_sensor_data)

    def update(self, time_s: float) -> None:
        if time_s < self._due_s:
            return
        self._due_s += self._period_s
        robots, camera, stamp = self._arena.robots, self._camera, self._node.stamp()
        if not (self._pixels and "frozen-camera" in self._faults):
            exact = depth_camera.render(camera, self._arena.obstacles[0], robots.position[0], robots.quat[0])
            depth = (
                np.full_like(exact, np.nan) if "blank-camera" in self._faults else depth_camera.spoil(exact, robots.rng)
            )
            self._pixels = depth.astype("<f4").tobytes()
        if "no-camera" in self._faults:
            return
        shape = {
            "header": Header(stamp=stamp, frame_id="camera_optical"),
            "width": camera.width,
            "height": camera.height,
        }
        self._infos.publish(
            CameraInfo(**shape, k=[camera.fx, 0.0, camera.cx, 0.0, camera.fy, camera.cy, 0.0, 0.0, 1.0])
        )
        image = Image(**shape, encoding="32FC1", step=4 * camera.width)
        image.data.frombytes(self._pixels)
        self._images.publish(image)
