"""robot_state, estimate, rays and goal_pose -> shield."""

import numpy as np
from bas_msgs import msg
from geometry_msgs.msg import PoseStamped

from bas_controller.goal_keeper import GoalKeeper
from bas_core.observations import planar_twist
from bas_core.shield import Shield
from bas_ros import messages
from bas_ros.node import QUEUE, BasNode, run
from bas_ros.ticks import on_each_tick

_DEPTH_TIMEOUT_S = 0.25


class ShieldNode(BasNode):
    def __init__(self) -> None:
        super().__init__("shield")
        bundle = self.load_bundle()
        self._max_speed = self.parameter("max_speed", 1.0, "The speed limit in m/s", (0.0, 100.0))
        self._tick_s, settings = bundle.spec.tick_s, bundle.manifest.shield
        self._shield = Shield(bundle.observer, bundle.network("value"), settings, 1)
        self._goals = GoalKeeper(settings.blocked_after_s)
        self._decisions = self.create_publisher(msg.Shield, "shield", QUEUE)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, QUEUE)
        on_each_tick(self, {"robot_state": msg.RobotState, "estimate": msg.Estimate, "rays": msg.Rays}, self._on_tick)

    def _on_goal(self, message: PoseStamped) -> None:
        xy = np.array([message.pose.position.x, message.pose.position.y])
        if refusal := self._goals.offer(message.header.frame_id, xy, messages.quaternion(message.pose.orientation)):
            self.get_logger().error(f"goal refused: {refusal}")

    def _on_tick(self, state: msg.RobotState, estimate: msg.Estimate, rays: msg.Rays) -> None:
        running = state.mode == msg.RobotState.RUN
        seen_at = messages.seconds(rays.depth_stamp)
        blind = seen_at == 0 or abs(messages.seconds(state.header.stamp) - seen_at) > _DEPTH_TIMEOUT_S
        pose = messages.planar_pose(estimate.pose)
        goal = self._goals.update(pose, running, 0.0 if blind else self._max_speed, self._tick_s)
        if not running and (blind or not estimate.history_full):
            return  # with no commands coming, the bridge refuses to run
        if blind:
            self.get_logger().error("no fresh depth: stopping", throttle_duration_sec=2)

        estimated = messages.estimate(estimate)
        twist = planar_twist(messages.state(state), estimated)
        answer = messages.shield_message(goal, self._shield.decide(twist, goal, messages.rays(rays), estimated), state)
        answer.goal_id, answer.blocked = self._goals.goal_id, self._goals.blocked
        self._decisions.publish(answer)
        if answer.blocked:
            self.get_logger().warning("blocked: no progress toward the goal", throttle_duration_sec=5)


def main() -> int:
    return run(ShieldNode)
