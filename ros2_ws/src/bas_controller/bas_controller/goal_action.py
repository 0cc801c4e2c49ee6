"""The action `go_to`."""

import math
from collections.abc import Callable

from bas_msgs.action import GoTo
from bas_msgs.msg import Estimate, Shield, Status
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.task import Future

from bas_controller.goal_keeper import Ending, GoalKeeper
from bas_core.signals import Mode
from bas_ros.node import LATEST, BasNode

_TICKS_A_FEEDBACK = 5
_KEPT_S = 10  # every change of state publishes all the goals that are kept, in the time of a tick


class GoalAction:
    def __init__(self, node: BasNode, goals: GoalKeeper, offer: Callable[[PoseStamped, float], str | None]) -> None:
        """`offer` hands a goal and its speed limit to `goals`, and returns a refusal."""
        self._node, self._goals, self._offer = node, goals, offer
        self._active: tuple[ServerGoalHandle, Future] | None = None
        goals.on_end = self._finish
        self._server = ActionServer(
            node, GoTo, "go_to", self._execute, cancel_callback=self._on_cancel, result_timeout=_KEPT_S
        )
        node.create_subscription(Status, "status", self._on_status, LATEST)

    def destroy(self) -> None:
        self._server.destroy()

    @property
    def busy(self) -> bool:
        return self._active is not None

    def report(self, estimate: Estimate, shield: Shield) -> None:
        """Call it after every tick."""
        if not self._active or shield.source != Shield.GOAL:
            return
        distance = self._goals.distance
        if self._goals.hopeless:
            self._goals.drop(Ending.BLOCKED, f"it gets no nearer than {distance:.1f} m, or cannot turn there")
        elif shield.tick % _TICKS_A_FEEDBACK == 0:
            speed = math.hypot(*estimate.velocity[:2])
            feedback = GoTo.Feedback(distance=distance, speed=speed, value=shield.value, recovering=shield.recovering)
            self._active[0].publish_feedback(feedback)

    async def _execute(self, handle: ServerGoalHandle) -> GoTo.Result:
        if handle.is_cancel_requested:
            ending, why = Ending.CANCELED, "it was canceled"
        elif refusal := self._offer(handle.request.pose, handle.request.max_speed):
            ending, why = Ending.REFUSED, refusal
        else:
            self._active = handle, (over := Future(executor=self._node.executor))
            ending, why = await over
        {Ending.REACHED: handle.succeed, Ending.CANCELED: handle.canceled}.get(ending, handle.abort)()
        return GoTo.Result(code=int(ending), message=why)

    def _finish(self, ending: Ending, why: str) -> None:
        if self._active:
            (_, over), self._active = self._active, None
            over.set_result((ending, why))
            self._node.spinner.wake()

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if self._active and self._active[0] == handle:
            self._goals.drop(Ending.CANCELED, "it was canceled")
        return CancelResponse.ACCEPT

    def _on_status(self, status: Status) -> None:
        if self._active and status.mode != Mode.RUN:
            faults = [f"{fault.cause}: {fault.detail}; {fault.remedy}" for fault in status.faults]
            stopped = f"the robot left `run`: {status.reason}"
            self._goals.drop(*((Ending.FAULT, faults[0]) if faults else (Ending.STOPPED, stopped)))
