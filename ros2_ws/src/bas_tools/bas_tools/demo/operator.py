"""Plays the operator: sends the scene's goals in turn, and watches the run."""

import math
import time
from typing import Any

import numpy as np
from bas_msgs.msg import RobotState, Verdict
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node

from bas_core import frames
from bas_ros.node import ODOM, QUEUE
from bas_sim.judge import Outcome
from bas_sim.scene import Scene

_LISTENERS = 2  # the shield and the simulator's judge


class Operator(Node):
    def __init__(self, scene: Scene) -> None:
        super().__init__("demo_operator")
        self._goals = frames.seen_from(scene.start_pose, np.array(scene.goals))
        self._goal_sent = -1
        self._mode, self._ticks_in_run = RobotState.LIMP, 0
        self._began = self._verdict_at = math.nan
        self._ticks: list[tuple[float, float]] = []  # when each came, and its latency, since the first goal
        self.verdicts: list[Verdict] = []
        self.went_limp = False
        self.heard_at = time.monotonic()  # when the run last moved on

        self._goal_poses = self.create_publisher(PoseStamped, "goal_pose", QUEUE)
        self.create_subscription(RobotState, "robot_state", self._on_state, QUEUE)
        self.create_subscription(Verdict, "sim/verdict", self._on_verdict, QUEUE)

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.verdicts[-1].outcome) if self.verdicts else Outcome.RUNNING

    def figures(self) -> dict[str, Any]:
        """What was not measured is None."""
        last = self.verdicts[-1] if self.verdicts else Verdict(time_to_goal=math.nan, peak_speed=math.nan)
        times, latencies = np.reshape(self._ticks, (-1, 2)).T
        answered = 1000 * latencies[1:][np.isfinite(latencies[1:])]
        p50, p99 = np.percentile(answered, (50, 99)) if len(answered) else (math.nan, math.nan)
        figures = {
            "time_to_goal": last.time_to_goal,
            "peak_speed": last.peak_speed,
            "tick_hz": len(answered) / np.ptp(times) if len(answered) else math.nan,
            "latency_p50_ms": p50,
            "latency_p99_ms": p99,
            "real_time_factor": last.time / (self._verdict_at - self._began),
        }
        return {name: None if math.isnan(value) else round(float(value), 3) for name, value in figures.items()}

    def _on_state(self, state: RobotState) -> None:
        self.went_limp |= state.mode == RobotState.LIMP and self._mode == RobotState.RUN
        self._mode = state.mode
        # The shield takes goals only once it has seen a tick in `run`; the second such state answers for that.
        self._ticks_in_run += state.mode == RobotState.RUN and math.isfinite(state.command_latency)
        if self._goal_sent >= 0:
            self._ticks.append((time.monotonic(), state.command_latency))
        elif self._ticks_in_run >= 2 and self._goal_poses.get_subscription_count() >= _LISTENERS:
            self._began = time.monotonic()
            self._send(0)

    def _on_verdict(self, verdict: Verdict) -> None:
        self.verdicts.append(verdict)
        self.heard_at = self._verdict_at = time.monotonic()
        if verdict.goal_index > self._goal_sent:
            self._send(verdict.goal_index)

    def _send(self, index: int) -> None:
        self._goal_sent = index
        goal = PoseStamped()
        goal.header.frame_id = ODOM
        goal.pose.position.x, goal.pose.position.y = self._goals[index].tolist()
        goal.pose.orientation.w = 0.0  # any heading
        self._goal_poses.publish(goal)
