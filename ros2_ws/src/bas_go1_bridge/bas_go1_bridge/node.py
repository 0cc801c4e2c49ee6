"""The robot <-> robot_state and joint_command. The only code that can move a motor."""

import math
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from bas_msgs.msg import JointCommand, Status
from builtin_interfaces.msg import Time
from std_srvs.srv import Trigger

from bas_core.errors import BadInputError
from bas_core.faults import Cause, Trouble
from bas_core.signals import Mode
from bas_go1_bridge import diagnostics
from bas_go1_bridge.guard import PATIENCE_S, Guard
from bas_go1_bridge.link import Link
from bas_go1_bridge.packets import DAMPING
from bas_go1_bridge.sensors import SensorTopics
from bas_go1_bridge.settings import Settings
from bas_go1_bridge.supervisor import Supervisor
from bas_go1_bridge.ticker import Ticker
from bas_ros import messages
from bas_ros.diagnostics import Diagnostics
from bas_ros.node import ENDINGS, LATEST, QUEUE, BasNode, run

_PERIOD_S = 0.002
_STALL_S, _CATCH_UP_S = 0.03, 0.005
_REPORT_S = 0.5
# In lockstep the wall clock must not matter, so it is waited on for far longer than a busy computer explains.
_LOCKSTEP_PATIENCE_S, _LOCKSTEP_WAIT_S, _LOCKSTEP_WAITS = 5.0, 1.0, 5


class BridgeNode(BasNode):
    """One thread exchanges packets at 500 Hz; the other takes commands and requests from ROS, and reports."""

    def __init__(self) -> None:
        super().__init__("go1_bridge")
        bundle = self.load_bundle()
        self._supervisor = Supervisor(bundle.observer, bundle.network("recovery"), self._read_settings())
        auto_arm = self.parameter("auto_arm", False, "Stand and run unasked, once. Only for a simulated robot")
        self._lockstep = self.parameter("lockstep", False, "Keep the simulator's time, and wait for each command")
        self._link = Link(
            self.parameter("robot_address", "127.0.0.1", "The robot's IPv4 address"),
            self.parameter("robot_port", 8007, "The robot's UDP port", (1, 65535)),
            self.parameter("local_port", 8080, "This computer's UDP port", (1024, 65535)),
        )
        if (auto_arm or self._lockstep) and not self._link.on_loopback:
            raise BadInputError("auto_arm and lockstep are only for a simulated robot, on 127.0.0.1")
        self._arming = ["stand", "run"] if auto_arm else []
        self._ticker, self._lock = Ticker(bundle.spec.tick_s), threading.Condition()
        self._guard: Guard | None = None
        self._over = False  # nothing more may be sent
        self._robot_time_s, self._exchanged_at, self._heard_at, self._waits = 0.0, math.inf, time.monotonic(), 0
        self._told: list[str] = []
        self._reported_at = -math.inf

        self._sensors, self._diagnostics = SensorTopics(self), Diagnostics(self)
        self._statuses = self.create_publisher(Status, "status", LATEST)
        self.create_subscription(JointCommand, "joint_command", self._on_command, QUEUE)
        for name in self._supervisor.requests:
            self.create_service(Trigger, name, partial(self._on_request, name))

    def _read_settings(self) -> Settings:
        return Settings(
            self.parameter("deadman", Settings.deadman, "Run only while R1 on the remote is held"),
            self.parameter(
                "deadman_timeout",
                Settings.deadman_timeout_s,
                "s of motion for which R1 counts after the remote last changed",
                (0.5, 600.0),
            ),
            self.parameter("min_battery", Settings.min_battery, "% below which the robot lies down", (0, 90)),
            self.parameter(
                "max_motor_temperature", Settings.max_motor_temperature, "°C at which the robot lies down", (40, 90)
            ),
        )

    def now(self) -> float:
        return self._robot_time_s if self._lockstep else super().now()

    def stamp(self) -> Time:
        return messages.stamp_at(self._robot_time_s) if self._lockstep else super().stamp()

    def work(self) -> None:
        self._guard = Guard(self._link, _LOCKSTEP_PATIENCE_S if self._lockstep else PATIENCE_S)
        with ThreadPoolExecutor(1) as pool:
            talking = pool.submit(self._talk, self._guard)
            try:
                while not talking.done():
                    self.spin_once()
                    self.report()
            finally:
                self._over = True
            talking.result()

    def _talk(self, guard: Guard) -> None:
        """However it ends, the last that the robot hears is damping."""
        try:
            due = time.monotonic()
            while not self._over:
                self.exchange()
                due = max(due + _PERIOD_S, time.monotonic())
                time.sleep(max(due - time.monotonic(), 0.0))
                abandoned = time.monotonic() - self._heard_at > _LOCKSTEP_PATIENCE_S
                if self.interrupted and (self._supervisor.mode == Mode.LIMP or abandoned):
                    break
        finally:
            with self._lock:
                self._over = True
                self._link.send(DAMPING)
            guard.close()

    def exchange(self) -> None:
        """Take in what the robot has sent, begin a tick if one is due, and send a command."""
        with self._lock:
            supervisor, readings = self._supervisor, self._link.receive()
            if self._over:
                return
            if readings:
                self._heard_at, self._robot_time_s = time.monotonic(), readings[-1].tick_ms / 1000
            elif self._lockstep and self._ticker.tick:
                self._beat()
                return  # the simulator steps once for each packet, and has not yet answered the last
            now = self.now()
            if now - self._exchanged_at > _STALL_S and not self._lockstep:
                # The robot may speak only when spoken to. A stall of our own must not pass for its silence.
                self._link.send(supervisor.sent)
                time.sleep(_CATCH_UP_S)
                readings, now = readings + self._link.receive(), self.now()
            self._exchanged_at = now
            sound = [reading for reading in readings if supervisor.take_reading(reading, now)]
            self._take_initiative(now)
            if sound and self._ticker.is_due(now):
                latency_s = self._ticker.begin(now, supervisor.mode == Mode.RUN)
                state = messages.state_message(supervisor.state(), self.stamp(), self._ticker.tick)
                state.mode, state.command_latency = int(supervisor.mode), latency_s
                self._sensors.publish(state, sound[-1])
                self._await_answer()
            supervisor.command(now)
            self._beat()
            self._link.send(supervisor.sent)

    def _take_initiative(self, now: float) -> None:
        supervisor = self._supervisor
        if self.insisted:
            supervisor.trip(Trouble(Cause.ESTOP, "Ctrl-C was pressed again"), now)
        if self.interrupted:
            supervisor.end("told to end", now)
        if supervisor.faults:
            self._arming = []
        if self._arming and self._ticker.answered:
            refusal = supervisor.requests[self._arming[0]](now)
            supervisor.refusal = f"`{self._arming[0]}` was refused: {refusal}" if refusal else ""
            self._arming = self._arming if refusal else self._arming[1:]

    def _beat(self) -> None:
        if self._guard and not self._guard.beat(self._supervisor.sent.stiff):
            self._supervisor.trip(Trouble(Cause.GUARD, "the guard process is dead or frozen"), self.now())

    def _await_answer(self) -> None:
        ticker = self._ticker
        if self._lockstep and ticker.answered and self._waits < _LOCKSTEP_WAITS and not self.interrupted:
            self._waits += not self._lock.wait_for(lambda: ticker.answered == ticker.tick, _LOCKSTEP_WAIT_S)

    def _on_command(self, message: JointCommand) -> None:
        with self._lock:
            if (asked_at := self._ticker.time_of(message.tick)) is None:
                return
            trouble = messages.trouble(message.trouble)
            self._supervisor.take_command(np.array(message.targets, float), trouble, asked_at, self.now())
            if not trouble or trouble.cause is not Cause.SILENT:
                self._ticker.answer(message.tick)
                self._waits = 0
            self._act_at_once()

    def _on_request(self, name: str, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        with self._lock:
            self._arming = []
            refusal = self._supervisor.requests[name](self.now())
            self._act_at_once()
        self.report()
        response.success, response.message = refusal is None, refusal or self._supervisor.mode.name.lower()
        return response

    def _act_at_once(self) -> None:
        if self._lockstep:
            self._lock.notify()
        else:
            self.exchange()

    def report(self) -> None:
        """Log what is new, and publish the status if anything is, or if it is time. Never from the 500 Hz thread."""
        with self._lock:
            supervisor, now = self._supervisor, self.now()
            news = [f"{supervisor.mode.name.lower()}: {supervisor.reason}", supervisor.refusal]
            news += [cause.label for cause in supervisor.faults]
            if news == self._told and now - self._reported_at < _REPORT_S:
                return
            told, self._told, self._reported_at = self._told, news, now
            stamp_s = messages.seconds(self.stamp())
            status = diagnostics.status(supervisor, lambda at: messages.stamp_at(max(stamp_s - (now - at), 0.0)))
            status.ticks, status.late_ticks = self._ticker.run_ticks, self._ticker.late_ticks
            status.bad_packets = self._link.damaged + supervisor.feed.rejected
            entries = diagnostics.entries(supervisor, status, now) if self._diagnostics.wanted else []
        self._statuses.publish(status)
        self._diagnostics.publish(*entries)
        for fault in status.faults:
            if fault.cause not in told:
                self.get_logger().error(diagnostics.describe(fault))
        if news[0] not in told:
            self.get_logger().info(news[0])
        if news[1] and news[1] not in told and not self._arming:
            self.get_logger().warning(news[1])


def main() -> int:
    # Left to themselves, Ctrl-Z and Ctrl-\ would drop a running robot.
    return run(BridgeNode, (*ENDINGS, signal.SIGTSTP, signal.SIGQUIT))
