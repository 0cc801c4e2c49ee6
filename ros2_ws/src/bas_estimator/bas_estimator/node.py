"""robot_state -> estimate, odom and tf."""

import numpy as np
from bas_msgs.msg import Estimate, RobotState
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.qos import qos_profile_sensor_data
from tf2_msgs.msg import TFMessage

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.estimator import LONGEST_GAP_S, Estimator, Odometry
from bas_core.faults import Cause, Trouble
from bas_core.plausible import check_estimate
from bas_core.tick_clock import TickClock
from bas_core.trail import Trail
from bas_estimator.outside import OutsideOdometry
from bas_ros import messages, unpack
from bas_ros.node import BASE, QUEUE, BasNode, Host, run

_FILLING = Trouble(Cause.WARMING_UP, "the estimator's history is not yet full")


class EstimatorNode(BasNode):
    def __init__(self, host: Host | None = None) -> None:
        super().__init__("estimator", host)
        bundle = self.load_bundle()
        self._observer, self._spec = bundle.observer, bundle.spec
        self._estimator, self._odometry = Estimator(bundle.observer, bundle.network("estimator"), 1), Odometry(1)
        self._ticks, self._trail = TickClock(self._spec.tick_s), Trail(self._spec.tick_s)
        self._outside: OutsideOdometry | None = None
        if topic := self.parameter("odometry_topic", "", f"Outside odometry of {BASE} to follow; empty for our own"):
            self._outside = OutsideOdometry()
            self.create_subscription(OdometryMessage, topic, self._on_outside, qos_profile_sensor_data)
        self._write = self.writer(Estimate, "estimate")
        self._odom = self.create_publisher(OdometryMessage, "odom", QUEUE)
        self._tf = self.create_publisher(TFMessage, "tf", QUEUE)
        self.read(RobotState, "robot_state", self._on_state)

    def _on_state(self, message: RobotState) -> None:
        state, history = unpack.state(message), self._estimator.history
        frame = self._observer.for_history(state)
        if not np.isfinite(frame).all():
            return  # a lost tick; the bridge sends no such state, but a recording from elsewhere might
        elapsed_s = self._ticks.advance(message.tick)
        estimate = self._estimator.update(frame, elapsed_s)
        trouble = check_estimate(estimate, self._spec)
        stepping = message.mode in (RobotState.RUN, RobotState.BRAKING)
        self._odometry.update(
            state, estimate.velocity if stepping and not trouble else None, min(elapsed_s, LONGEST_GAP_S)
        )
        answer = messages.estimate_message(estimate, *self._locate(message), message)
        if self._outside:
            trouble = trouble or self._outside.trouble(self._ticks.now)
        self._write(messages.flagged(answer, trouble if history.full[0] else _FILLING))
        self.exchange.afterwards(self._publish_odometry, answer, message)

    def _publish_odometry(self, answer: Estimate, message: RobotState) -> None:
        """Built only for those who listen."""
        if self._odom.get_subscription_count():
            odom = OdometryMessage(header=answer.header, child_frame_id=BASE)
            odom.pose.pose = answer.pose
            odom.twist.twist.linear = messages.vector_message(answer.velocity)
            odom.twist.twist.angular = message.imu.angular_velocity
            self._odom.publish(odom)
        if self._tf.get_subscription_count():
            link = TransformStamped(header=answer.header, child_frame_id=BASE)
            link.transform.translation.x, link.transform.translation.y = answer.pose.position.x, answer.pose.position.y
            link.transform.rotation = answer.pose.orientation
            self._tf.publish(TFMessage(transforms=[link]))

    def _locate(self, message: RobotState) -> tuple[Floats, Floats]:
        """(1, 2) position and (1, 4) orientation in odom."""
        odometry = self._odometry
        if not self._outside:
            return odometry.xy, odometry.quat
        self._trail.add(unpack.seconds(message.header.stamp), odometry.xy[0], odometry.quat[0])
        ours = odometry.pose()
        pose = self._outside.correct(ours)
        return pose[:, :2], frames.multiply(frames.from_yaw(pose[:, 2] - ours[:, 2]), odometry.quat)

    def _on_outside(self, message: OdometryMessage) -> None:
        assert self._outside
        time_s = unpack.seconds(message.header.stamp)
        if message.child_frame_id != BASE:
            self._outside.freshness.reject(f"the outside odometry is of {message.child_frame_id!r}, not of {BASE!r}")
        elif (ours := self._trail.at(time_s)) is None:
            self._outside.freshness.reject(f"the last outside odometry was dropped: {self._trail.why_not(time_s)}")
        else:
            theirs = unpack.planar_pose(message.pose.pose)
            self._outside.take(theirs, frames.planar(ours[0][None], ours[1][None]), self._ticks.now)


def main() -> int:
    return run(EstimatorNode)
