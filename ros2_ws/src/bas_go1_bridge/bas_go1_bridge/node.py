"""The bridge's face to ROS: topics, services and the log. It decides nothing; the driver does."""

import contextlib
import queue
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bas_msgs.msg import Fault, JointCommand, Status
from std_srvs.srv import Trigger

from bas_core.errors import BadInputError
from bas_core.faults import Level, Trouble
from bas_core.locks import GRAPH_TAKEN, try_graph_lock
from bas_go1_bridge.channel import ALIVE, Channel, Command, Reply, Request, Setup, Tick
from bas_go1_bridge.report import Report
from bas_go1_bridge.sensors import SensorTopics
from bas_go1_bridge.settings import Settings
from bas_go1_bridge.supervisor import REQUESTS
from bas_ros import messages, unpack
from bas_ros.diagnostics import Diagnostics, entry
from bas_ros.node import LATEST, QUEUE, WAKE_S, BasNode, Host

_REPLY_S = 10.0


class BridgeNode(BasNode):
    def __init__(self, driver: Channel, host: Host | None = None) -> None:
        super().__init__("go1_bridge", host)
        if not (lock := try_graph_lock(self.get_namespace())):
            raise BadInputError(GRAPH_TAKEN)
        self._driver, self._graph_lock = driver, lock
        self._replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
        self._logged: list[str] = []
        self._beaten_at = 0.0
        settings = Settings(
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
        driver.send(
            Setup(
                self.models(),
                settings,
                self.parameter("auto_arm", False, "Stand and run unasked, once. Only for a simulated robot"),
                self.parameter("lockstep", False, "Keep the simulator's time, and wait for each command"),
                self.parameter("robot_address", "127.0.0.1", "The robot's IPv4 address"),
                self.parameter("robot_port", 8007, "The robot's UDP port", (1, 65535)),
                self.parameter("local_port", 8080, "This computer's UDP port", (1024, 65535)),
            )
        )

    def open(self) -> None:
        """Only once the driver has the robot, so that a second bridge never answers in place of the first."""
        self._sensors, self._diagnostics = SensorTopics(self), Diagnostics(self)
        self._statuses = self.create_publisher(Status, "status", LATEST)
        self.create_subscription(JointCommand, "joint_command", self._on_command, QUEUE)
        for name in REQUESTS:
            self.create_service(Trigger, name, partial(self._on_request, name))

    def destroy_node(self) -> None:
        super().destroy_node()
        self._graph_lock.close()

    def work(self) -> None:
        """Until the driver has gone, whatever signals come: it has the robot to lay down first."""
        if (first := self._driver.receive(None)) is None:
            return
        self.open()
        with ThreadPoolExecutor(1) as pool:
            relaying = pool.submit(self._relay_from, first)
            try:
                while not relaying.done():
                    self.spin_once()
                    if time.monotonic() - self._beaten_at > WAKE_S:
                        self._beaten_at = time.monotonic()
                        self._driver.send(ALIVE)
            finally:
                self._driver.open = False
            relaying.result()

    def _relay_from(self, message: object) -> None:
        while self._driver.open:
            self.relay(message)
            message = self._driver.receive(WAKE_S)

    def relay(self, message: object) -> None:
        if isinstance(message, Tick):
            self._sensors.publish(message)
        elif isinstance(message, Report):
            self._publish_report(message)
        elif isinstance(message, Reply):
            self._replies.put(message)

    def _on_command(self, message: JointCommand) -> None:
        self._driver.send(Command(message.tick, message.targets.tolist(), unpack.trouble(message.trouble)))

    def _on_request(self, name: str, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.message = "the bridge has stalled; ask again"
        while not self._replies.empty():
            self._replies.get()
        self._driver.send(Request(name))
        with contextlib.suppress(queue.Empty):
            reply = self._replies.get(timeout=_REPLY_S)
            response.success, response.message = reply.refusal is None, reply.refusal or reply.mode.name.lower()
        return response

    def _publish_report(self, report: Report) -> None:
        faults = [
            Fault(stamp=messages.stamp_at(at), cause=it.cause.label, detail=it.detail, remedy=it.cause.remedy)
            for at, it in report.faults
        ]
        since = messages.stamp_at(report.since_s)
        self._statuses.publish(
            Status(mode=int(report.mode), reason=report.reason, since=since, faults=faults, **report.counts)
        )
        mode, latched = f"{report.mode.name.lower()}: {report.reason}", [_describe(*fault) for fault in report.faults]
        if self._diagnostics.wanted:
            values = {"mode": mode, "last_refusal": report.refusal, **report.counts}
            self._diagnostics.publish(
                entry("supervisor", Level.ERROR if latched else Level.OK, ". ".join(latched) or mode, **values),
                *(entry(name, *check) for name, check in report.checks.items()),
            )
        for fault, line in zip(faults, latched, strict=True):
            if fault.cause not in self._logged:
                self.get_logger().error(line)
        if mode not in self._logged:
            self.get_logger().info(mode)
        if report.refusal and report.refusal not in self._logged:
            self.get_logger().warning(report.refusal)
        self._logged = [mode, report.refusal, *(fault.cause for fault in faults)]


def _describe(stamp_s: float, trouble: Trouble) -> str:
    when = time.strftime("%H:%M:%S", time.localtime(stamp_s))
    return f"fault `{trouble.cause.label}` at {when}: {trouble}, then `bas clear`"
