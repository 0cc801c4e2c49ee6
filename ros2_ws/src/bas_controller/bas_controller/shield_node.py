"""robot_state, estimate, rays and goal_pose -> shield."""

import math

import numpy as np
from bas_msgs import msg
from geometry_msgs.msg import PoseStamped

from bas_controller.goal_keeper import GoalKeeper
from bas_core.faults import Level
from bas_core.observations import planar_twist
from bas_core.plausible import check_rays
from bas_core.shield import Shield
from bas_ros import messages
from bas_ros.diagnostics import Diagnostics, entry
from bas_ros.node import QUEUE, BasNode, run
from bas_ros.ticks import on_each_tick


class ShieldNode(BasNode):
    def __init__(self) -> None:
        super().__init__("shield")
        bundle = self.load_bundle()
        self._max_speed = self.parameter("max_speed", 1.0, "The speed limit in m/s", (0.0, 100.0))
        self._spec, settings = bundle.spec, bundle.manifest.shield
        self._shield = Shield(bundle.observer, bundle.network("value"), settings, 1)
        self._goals = GoalKeeper(
            settings.blocked_after_s,
            self.parameter("max_goal_distance", 100.0, "m beyond which a goal is taken for a mistake", (1.0, 1000.0)),
        )
        self._diagnostics = Diagnostics(self)
        self._decisions = self.create_publisher(msg.Shield, "shield", QUEUE)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, QUEUE)
        on_each_tick(self, {"robot_state": msg.RobotState, "estimate": msg.Estimate, "rays": msg.Rays}, self._on_tick)

    def _on_goal(self, message: PoseStamped) -> None:
        position = np.array([message.pose.position.x, message.pose.position.y, message.pose.position.z])
        if refusal := self._goals.offer(
            message.header.frame_id, position, messages.quaternion(message.pose.orientation)
        ):
            self.get_logger().error(f"goal refused: {refusal}")
            self._diagnostics.publish(entry("goal", Level.WARNING, f"refused: {refusal}"))
        else:
            self._diagnostics.publish(entry("goal", Level.OK, "taken", id=self._goals.goal_id))

    def _on_tick(self, state: msg.RobotState, estimate: msg.Estimate, rays: msg.Rays) -> None:
        running, seen = state.mode == msg.RobotState.RUN, messages.rays(rays)
        goal = self._goals.update(messages.planar_pose(estimate.pose), running, self._max_speed, self._spec.tick_s)
        if check_rays(seen, self._spec):  # the controller says so
            self._decisions.publish(msg.Shield(header=state.header, tick=state.tick, value=math.nan))
            return
        estimated = messages.estimate(estimate)
        twist = planar_twist(messages.state(state), estimated)
        answer = messages.shield_message(goal, self._shield.decide(twist, goal, seen, estimated), state)
        answer.goal_id, answer.blocked = self._goals.goal_id, self._goals.blocked
        self._decisions.publish(answer)
        if answer.blocked:
            self.get_logger().warning("blocked: no progress toward the goal", throttle_duration_sec=5)


def main() -> int:
    return run(ShieldNode)
