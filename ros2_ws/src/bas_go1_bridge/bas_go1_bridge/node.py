"""The robot <-> robot_state and joint_command. The only code that can move a motor."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from bas_msgs.msg import JointCommand, RobotState
from std_srvs.srv import Trigger

from bas_core import signals
from bas_go1_bridge.contacts import ContactDetector
from bas_go1_bridge.link import Link
from bas_go1_bridge.packets import DAMPING, Reading
from bas_go1_bridge.supervisor import Mode, Supervisor
from bas_ros import messages
from bas_ros.node import QUEUE, BasNode, run

_PERIOD_S = 0.002
_FAREWELL_PACKETS = 50


class BridgeNode(BasNode):
    """One thread exchanges packets at 500 Hz; the other takes commands and requests from ROS."""

    def __init__(self) -> None:
        super().__init__("go1_bridge")
        self._spec = self.load_bundle().spec
        self._arming = self.parameter("auto_arm", False, "Stand and run unasked, once. Only for a simulated robot")
        self._lockstep = self.parameter("lockstep", False, "Keep the simulator's time, and wait for each command")
        self._link = Link(
            self.parameter("robot_address", "127.0.0.1", "The robot's IPv4 address"),
            self.parameter("robot_port", 8007, "The robot's UDP port", (1, 65535)),
            self.parameter("local_port", 8080, "This computer's UDP port", (1024, 65535)),
        )
        self._supervisor, self._contacts = Supervisor(self._spec), ContactDetector()
        self._lock = threading.Condition()
        self._ending = threading.Event()
        self._sent, self._told_mode = DAMPING, Mode.LIMP
        self._tick = self._answered_tick = 0
        self._robot_time_s = self._tick_due = self._tick_began = 0.0
        self._latency_s = math.nan

        self._states = self.create_publisher(RobotState, "robot_state", QUEUE)
        self.create_subscription(JointCommand, "joint_command", self._on_command, QUEUE)
        for name in ("stand", "run", "limp"):
            self.create_service(Trigger, name, partial(self._on_request, getattr(self._supervisor, name)))

    def work(self) -> None:
        with ThreadPoolExecutor(1) as pool:
            talking = pool.submit(self._talk)
            try:
                while not (talking.done() or self.interrupted):
                    self.spin_once()
            finally:
                self._ending.set()
            talking.result()

    def _now(self) -> float:
        return self._robot_time_s if self._lockstep else time.monotonic()

    def _talk(self) -> None:
        """However it ends, the last that the robot hears is damping."""
        try:
            due = time.monotonic()
            while not self._ending.is_set():
                with self._lock:
                    self._exchange()
                due = max(due + _PERIOD_S, time.monotonic())
                time.sleep(max(due - time.monotonic(), 0.0))
        finally:
            with self._lock:
                self._ending.set()
                for _ in range(_FAREWELL_PACKETS):
                    self._link.send(DAMPING)
                    time.sleep(_PERIOD_S)

    def _exchange(self) -> None:
        # The clock is read once, before the socket, so that a stall of our own never looks like the robot's silence.
        now, supervisor = self._now(), self._supervisor
        reading = self._link.receive()
        if reading and self._lockstep:
            now = self._robot_time_s = reading.tick_ms / 1000
        elif self._lockstep and self._tick:
            return  # the simulator steps once for each packet, and has not yet answered the last
        sound = reading and supervisor.take_reading(reading, now)
        if self._arming:
            supervisor.stand(now) if self._told_mode == Mode.LIMP else supervisor.run(now)
        if reading and sound and now >= self._tick_due - _PERIOD_S / 2:
            # Keep to the grid, but never catch up in a burst.
            self._tick_due = max(self._tick_due, now - self._spec.tick_s / 2) + self._spec.tick_s
            self._publish(reading)
            while self._lockstep and 0 < self._answered_tick < self._tick and not self._ending.is_set():
                self._lock.wait(0.1)
        self._send(now)

    def _send(self, now: float) -> None:
        supervisor = self._supervisor
        self._sent = supervisor.command(now)
        self._link.send(self._sent)
        if supervisor.mode != self._told_mode:
            self._told_mode = supervisor.mode
            self._arming &= supervisor.mode != Mode.RUN
            self.get_logger().info(f"{supervisor.mode.name.lower()}: {supervisor.reason}")

    def _publish(self, reading: Reading) -> None:
        self._tick, self._tick_began = self._tick + 1, time.monotonic()
        contacts = self._contacts.update(reading.foot_force, self._spec.tick_s)
        parts = (
            reading.quat,
            reading.gyro,
            reading.q,
            reading.dq,
            contacts,
            self._sent.targets,
            self._sent.kp,
        )
        stamp = messages.stamp_at(self._now()) if self._lockstep else self.get_clock().now().to_msg()
        message = messages.state_message(signals.RobotState(*(np.array([part]) for part in parts)), stamp, self._tick)
        message.mode = int(self._supervisor.mode)
        message.joints.effort = reading.torque.tolist()
        message.imu.linear_acceleration = messages.vector_message(reading.acceleration)
        message.command_latency, self._latency_s = self._latency_s, math.nan
        self._states.publish(message)

    def _on_command(self, message: JointCommand) -> None:
        with self._lock:
            if self._ending.is_set() or not self._answered_tick < message.tick <= self._tick:
                return
            # A command is as old as the state that it answers.
            age_s = (self._tick - message.tick) * self._spec.tick_s
            self._answered_tick = message.tick
            self._supervisor.take_targets(np.array(message.targets, float), self._now() - age_s)
            if message.tick == self._tick:
                self._latency_s = time.monotonic() - self._tick_began
            if not self._lockstep:
                self._exchange()
            self._lock.notify()

    def _on_request(
        self, request: Callable[[float], str | None], _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        with self._lock:
            refusal = request(self._now())
        response.success, response.message = refusal is None, refusal or ""
        return response


def main() -> int:
    return run(BridgeNode)
