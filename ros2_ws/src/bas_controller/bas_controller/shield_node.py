"""robot_state, estimate, rays and the operator's goals and velocities -> shield."""

import time
from collections.abc import Callable

import numpy as np
from bas_msgs import msg
from geometry_msgs.msg import PoseStamped, Twist

from bas_controller.goal_action import GoalAction
from bas_controller.goal_keeper import Ending, GoalKeeper
from bas_controller.helm import Helm
from bas_core.arrays import Floats
from bas_core.faults import Level, Trouble
from bas_core.observations import planar_twist
from bas_core.pilot import Pilot
from bas_core.plausible import check_pose, check_rays
from bas_core.shield import Shield
from bas_core.signals import Estimate, Goal, Mode, Rays
from bas_core.tick_clock import TickClock
from bas_ros import messages, unpack
from bas_ros.diagnostics import Diagnostics, entry
from bas_ros.mailbox import NEWEST
from bas_ros.node import BASE, ODOM, QUEUE, RECORDED, BasNode, Host, run
from bas_ros.ticks import on_each_tick
from bas_ros.transforms import Transforms

_LAST_WORDS_S = 0.2
_COMPLAIN_S = 5.0


class ShieldNode(BasNode):
    def __init__(self, host: Host | None = None) -> None:
        super().__init__("shield", host)
        bundle = self.load_bundle()
        self._spec, settings = bundle.spec, bundle.manifest.shield
        max_speed = self.parameter("max_speed", 1.0, "The speed limit in m/s", (0.0, 100.0))
        max_distance = self.parameter("max_goal_distance", 100.0, "m beyond which a goal is refused", (1.0, 1000.0))
        timeout_s = self.parameter("cmd_vel_timeout", 0.3, "s of silence after which cmd_vel is zero", (0.05, 2.0))
        self._shield = Shield(bundle.observer, bundle.network("value"), settings, 1)
        self._goals = GoalKeeper(Pilot(self._spec, settings.blocked_after_s, 1), max_distance, max_speed)
        self._helm, self._ticks = Helm(self._goals, self._spec, max_speed, timeout_s), TickClock(self._spec.tick_s)
        self._diagnostics, self._transforms = Diagnostics(self), Transforms(self, ["tf", "tf_static"])
        self._action = GoalAction(self, self._goals, self._offer)
        self._write = self.writer(msg.Shield, "shield")
        topics = {"robot_state": msg.RobotState, "estimate": msg.Estimate, "rays": msg.Rays}
        if self.replaying():
            on_each_tick(self, topics | {f"{RECORDED}shield": msg.Shield}, self._on_recorded)
            return
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, QUEUE)
        self.create_subscription(Twist, "cmd_vel", self._on_cmd_vel, NEWEST)
        on_each_tick(self, topics, self._on_tick)

    def take_leave(self) -> None:
        """A client that waits for its goal is told how it ended, by the bridge's word if that comes."""
        if self._action.busy:
            self._linger()
            self._goals.drop(Ending.FAULT, "the stack has ended")
            self._linger()

    def destroy_node(self) -> None:
        self._action.destroy()  # rclpy leaves it, and can then crash as Python exits
        super().destroy_node()

    def _linger(self) -> None:
        deadline = time.monotonic() + _LAST_WORDS_S
        while time.monotonic() < deadline:
            self.spin_once()

    def _on_goal(self, goal: PoseStamped) -> None:
        self._offer(goal, 0.0)

    def _offer(self, goal: PoseStamped, max_speed: float) -> str | None:
        frame = goal.header.frame_id.lstrip("/")
        pose = unpack.vector(goal.pose.position), unpack.quaternion(goal.pose.orientation)
        if frame not in (ODOM, BASE) and (in_odom := self._transforms.express(frame, ODOM, *pose)):
            frame, pose = ODOM, in_odom
        if refusal := self._helm.offer(frame, *pose, max_speed):
            self.get_logger().error(f"goal refused: {refusal}")
            self._diagnostics.publish(entry("goal", Level.WARNING, f"refused: {refusal}"))
        else:
            self._diagnostics.publish(entry("goal", Level.OK, "taken", id=self._goals.goal_id))
        return refusal

    def _on_cmd_vel(self, message: Twist) -> None:
        if why := self._helm.steer(unpack.twist(message)):
            self.get_logger().error(f"cmd_vel is taken as a stop: {why}", throttle_duration_sec=_COMPLAIN_S)

    def _on_tick(self, state: msg.RobotState, estimate: msg.Estimate, rays: msg.Rays) -> None:
        helm, pose, elapsed_s = self._helm, unpack.planar_pose(estimate.pose), self._ticks.advance(state.tick)
        steered = helm.begin_tick(pose, state.mode == Mode.RUN, state.sticks, elapsed_s)
        if not check_pose(pose):
            self._goals.see(state.mode, unpack.scans(rays), pose, self._ticks.now)
        answer = self._answer(state, estimate, rays, steered, helm.aim)
        answer.source, answer.asked_twist = int(helm.source), helm.asked[0].astype(np.float32)
        answer.goal_id, answer.blocked = self._goals.goal_id, helm.blocked
        self._write(answer)
        self.exchange.afterwards(self._report, estimate, answer, steered)

    def _report(self, estimate: msg.Estimate, answer: msg.Shield, steered: Trouble | None) -> None:
        self._action.report(estimate, answer)
        if self._goals.blocked:
            self.get_logger().warning("blocked: no progress toward the goal", throttle_duration_sec=_COMPLAIN_S)
        if steered:
            self.get_logger().warning(f"`run` will be refused: {steered}", throttle_duration_sec=_COMPLAIN_S)

    def _on_recorded(self, state: msg.RobotState, estimate: msg.Estimate, rays: msg.Rays, then: msg.Shield) -> None:
        answer = self._answer(state, estimate, rays, unpack.trouble(then.trouble), lambda *_: unpack.goal(then))
        for field in ("source", "asked_twist", "goal_id", "blocked"):
            setattr(answer, field, getattr(then, field))
        self._write(answer)

    def _answer(
        self,
        state: msg.RobotState,
        estimate: msg.Estimate,
        rays: msg.Rays,
        own: Trouble | None,
        aim: Callable[[Floats, Rays, Estimate], Goal],
    ) -> msg.Shield:
        seen, estimated = unpack.rays(rays), unpack.estimate(estimate)
        earlier = unpack.trouble(estimate.trouble) or unpack.trouble(rays.trouble) or check_rays(seen, self._spec)
        if trouble := earlier or own:
            return messages.flagged(msg.Shield(header=state.header, tick=state.tick), trouble)
        twist = planar_twist(unpack.state(state), estimated)
        goal = aim(twist, seen, estimated).as_sent()
        return messages.shield_message(goal, self._shield.decide(twist, goal, seen, estimated), state)


def main() -> int:
    return run(ShieldNode)
