"""robot_state -> estimate, odom and tf."""

from bas_msgs.msg import Estimate, RobotState
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry as OdometryMessage
from tf2_msgs.msg import TFMessage

from bas_core.estimator import Estimator, Odometry
from bas_ros import messages
from bas_ros.node import BASE, QUEUE, BasNode, run


class EstimatorNode(BasNode):
    def __init__(self) -> None:
        super().__init__("estimator")
        bundle = self.load_bundle()
        self._observer, self._tick_s = bundle.observer, bundle.spec.tick_s
        self._estimator, self._odometry = (
            Estimator(bundle.observer, bundle.network("estimator"), 1),
            Odometry(1),
        )
        self._estimates = self.create_publisher(Estimate, "estimate", QUEUE)
        self._odom = self.create_publisher(OdometryMessage, "odom", QUEUE)
        self._tf = self.create_publisher(TFMessage, "/tf", QUEUE)
        self.create_subscription(RobotState, "robot_state", self._on_state, QUEUE)

    def _on_state(self, message: RobotState) -> None:
        state, odometry = messages.state(message), self._odometry
        estimate = self._estimator.update(self._observer.for_history(state))
        odometry.update(state, estimate, self._tick_s, running=message.mode == RobotState.RUN)
        answer = messages.estimate_message(estimate, odometry.xy, odometry.quat, message)
        answer.history_full = bool(self._estimator.history.full[0])
        self._estimates.publish(answer)

        # The tick does not wait for these, so they are built only for those who listen.
        if self._odom.get_subscription_count():
            odom = OdometryMessage(header=answer.header, child_frame_id=BASE)
            odom.pose.pose = answer.pose
            odom.twist.twist.linear = messages.vector_message(estimate.velocity[0])
            odom.twist.twist.angular = message.imu.angular_velocity
            self._odom.publish(odom)
        if self._tf.get_subscription_count():
            link = TransformStamped(header=answer.header, child_frame_id=BASE)
            link.transform.translation.x, link.transform.translation.y = odometry.xy[0].tolist()
            link.transform.rotation = answer.pose.orientation
            self._tf.publish(TFMessage(transforms=[link]))


def main() -> int:
    return run(EstimatorNode)
