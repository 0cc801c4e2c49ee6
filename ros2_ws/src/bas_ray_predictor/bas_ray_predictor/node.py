"""Depth images and the estimator's odometry -> rays, in every tick."""

from dataclasses import replace

import numpy as np
from bas_msgs.msg import Estimate, Rays, RobotState
from builtin_interfaces.msg import Time
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image

from bas_core import frames, go1
from bas_core.depth import Camera, scan_from_depth
from bas_core.memory import ObstacleMemory
from bas_ray_predictor.images import UnusableFrameError, decode
from bas_ray_predictor.trail import Trail
from bas_ros import messages
from bas_ros.node import QUEUE, BasNode, run


class RayPredictorNode(BasNode):
    def __init__(self) -> None:
        super().__init__("ray_predictor")
        self._spec = self.load_bundle().spec
        x, y, z = (
            self.parameter(f"camera_{axis}", default, "m from the middle of the trunk", (-1.0, 1.0))
            for axis, default in zip("xyz", go1.CAMERA_POSITION, strict=True)
        )
        pitch = self.parameter("camera_pitch", 0.0, "rad that the camera looks down", (-0.8, 0.8))
        self._mount = replace(Camera.centred(4, 4, 1.0), position=(x, y, z), pitch=pitch)
        self._memory, self._trail = ObstacleMemory(self._spec.rays, 1), Trail()
        self._info: CameraInfo | None = None
        self._depth_stamp, self._now_s = Time(), 0.0
        self._compile()

        self._rays = self.create_publisher(Rays, "rays", QUEUE)
        self.create_subscription(RobotState, "robot_state", self._on_state, QUEUE)
        self.create_subscription(Estimate, "estimate", self._on_estimate, QUEUE)
        self.create_subscription(CameraInfo, "depth/camera_info", self._on_info, qos_profile_sensor_data)
        self.create_subscription(Image, "depth/image", self._on_image, qos_profile_sensor_data)

    def _compile(self) -> None:
        """Run the compiled loops once now, so that no tick waits for the compiler."""
        level, max_range = frames.from_yaw(np.zeros(())), self._spec.rays.max_range
        self._memory.add(scan_from_depth(np.zeros((4, 4)), self._mount, np.zeros(2), level, max_range), 0.0)
        self._memory.rays(np.zeros((1, 3)), 0.0)

    def _on_state(self, message: RobotState) -> None:
        """Seen from a lying robot the floor can pass for an obstacle, and a limp one may be carried elsewhere."""
        if message.mode in (RobotState.LIMP, RobotState.RISING):
            self._memory.forget(np.zeros(1, int))

    def _on_estimate(self, message: Estimate) -> None:
        pose = messages.planar_pose(message.pose)
        self._now_s = message.tick * self._spec.tick_s
        rays = messages.rays_message(self._memory.rays(pose, self._now_s), message)
        rays.depth_stamp = self._depth_stamp
        self._rays.publish(rays)
        self._trail.add(
            messages.seconds(message.header.stamp), pose[0, :2], messages.quaternion(message.pose.orientation)
        )

    def _on_info(self, message: CameraInfo) -> None:
        self._info = message

    def _on_image(self, image: Image) -> None:
        try:
            depth, camera = decode(image, self._info, self._mount)
            if (pose := self._trail.at(messages.seconds(image.header.stamp))) is None:
                raise UnusableFrameError("there is no odometry for the time in its stamp")
            scan = scan_from_depth(depth, camera, *pose, self._spec.rays.max_range)
            if np.isnan(scan.ranges).mean() > 0.75:
                raise UnusableFrameError("it shows neither obstacles nor floor")
        except UnusableFrameError as error:
            # The first frames come before the rest of the graph is up.
            self.get_logger().warning(f"depth frame dropped: {error}", throttle_duration_sec=5, skip_first=True)
            return
        self._memory.add(scan, self._now_s)
        self._depth_stamp = image.header.stamp


def main() -> int:
    return run(RayPredictorNode)
