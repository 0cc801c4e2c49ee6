"""Depth images and the estimator's odometry -> rays, in every tick."""

from dataclasses import replace

import numpy as np
from bas_msgs.msg import Estimate, Rays, RobotState
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, PointCloud2

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.depth import HEADROOM, RayPredictor, nose_to_nose
from bas_core.errors import BadInputError, unknown
from bas_core.faults import Cause, Level, Trouble
from bas_core.memory import ObstacleMemory
from bas_core.plausible import check_pose
from bas_core.predictors import PREDICTORS
from bas_core.signals import Scan
from bas_core.tick_clock import TickClock
from bas_core.trail import Trail
from bas_ray_predictor.cloud import cloud
from bas_ray_predictor.eye import Eye
from bas_ray_predictor.mounting import Mounting
from bas_ros import messages, unpack
from bas_ros.diagnostics import Diagnostics, entry
from bas_ros.mailbox import Mailbox
from bas_ros.node import QUEUE, RECORDED, BasNode, Host, run
from bas_ros.ticks import on_each_tick

_TICKS_A_REPORT, _TICKS_A_CLOUD = 25, 5


class RayPredictorNode(BasNode):
    def __init__(self, host: Host | None = None) -> None:
        super().__init__("ray_predictor", host)
        bundle = self.load_bundle()
        self._spec = bundle.spec
        name = self.parameter("predictor", PREDICTORS[0], f"One of {', '.join(PREDICTORS)}").strip().lower()
        if name not in PREDICTORS:
            raise BadInputError(unknown("predictor", name, PREDICTORS))
        headroom = self.parameter(
            "headroom", HEADROOM, "m above the floor that the robot and its load need", (0.4, 2.0)
        )
        self._memory, self._trail = ObstacleMemory(self._spec.rays, 1), Trail(self._spec.tick_s)
        self._eye = Eye(RayPredictor(bundle.network("rays"), name, headroom), Mounting(self), self._trail)
        self._ticks, self._mode = TickClock(self._spec.tick_s), RobotState.LIMP
        self._pose: Floats = np.zeros((1, 3))
        self._new: list[Scan] = []  # in odom, since the last tick
        self._seen = self._memory.tick(self._mode, [self._eye.blank], self._pose, 0.0)  # compiles it

        self._diagnostics = Diagnostics(self)
        self._write = self.writer(Rays, "rays")
        self._obstacles = self.create_publisher(PointCloud2, "obstacles", QUEUE)
        if self.replaying():
            topics = {"robot_state": RobotState, "estimate": Estimate, f"{RECORDED}rays": Rays}
            on_each_tick(self, topics, self._on_recorded)
            return
        self.read(RobotState, "robot_state", self._on_state)
        self.read(Estimate, "estimate", self._on_estimate)
        self._infos = Mailbox(self, CameraInfo, "depth/camera_info")
        self.create_subscription(Image, "depth/image", self._on_image, qos_profile_sensor_data)

    def _on_state(self, message: RobotState) -> None:
        self._mode = message.mode

    def _on_image(self, image: Image) -> None:
        self._eye.info = self._infos.latest()
        if scan := self._eye.take(
            image, self._pose, self._ticks.now, lambda: nose_to_nose(self._seen, self._spec.rays)[0]
        ):
            self._new.append(scan)

    def _on_estimate(self, message: Estimate) -> None:
        trouble = self._advance(message)
        if why := self._eye.freshness.why_stale(self._ticks.now):
            trouble = trouble or Trouble(Cause.BLIND, why)
        scans, self._new = [replace(scan, pose=frames.relative(self._pose, scan.pose)) for scan in self._new], []
        rays = messages.rays_message(scans, self._eye.stamp, trouble, message)
        self._publish(rays, message)
        if message.tick % _TICKS_A_REPORT == 0:
            self.exchange.afterwards(self._report, message, trouble)

    def _report(self, message: Estimate, trouble: Trouble | None) -> None:
        if self._diagnostics.wanted:
            health = self._eye.health(message.header.stamp)
            self._diagnostics.publish(entry("camera", *((Level.ERROR, str(trouble)) if trouble else health)))

    def _on_recorded(self, state: RobotState, message: Estimate, rays: Rays) -> None:
        """With the mode of that very tick: a bag may hold the next state before these rays."""
        self._on_state(state)
        self._advance(message)
        self._publish(rays, message)

    def _advance(self, message: Estimate) -> Trouble | None:
        pose = unpack.planar_pose(message.pose)
        self._ticks.advance(message.tick)
        if not (trouble := check_pose(pose)):
            self._pose = pose
            quat = unpack.quaternion(message.pose.orientation)
            self._trail.add(unpack.seconds(message.header.stamp), pose[0, :2], quat)
        return trouble

    def _publish(self, rays: Rays, cause: Estimate) -> None:
        """The memory takes the scans as the message rounds them, so that a replay gets the very same rays."""
        seen = self._memory.tick(self._mode, unpack.scans(rays), self._pose, self._ticks.now)
        rays.ranges, rays.seen = seen.ranges[0].tolist(), seen.seen[0].tolist()
        self._write(rays)
        self._seen = seen
        if cause.tick % _TICKS_A_CLOUD == 0:
            self.exchange.afterwards(self._publish_cloud, cause)

    def _publish_cloud(self, cause: Estimate) -> None:
        if self._obstacles.get_subscription_count():
            self._obstacles.publish(cloud(self._memory.points(0), cause.header))


def main() -> int:
    return run(RayPredictorNode)
