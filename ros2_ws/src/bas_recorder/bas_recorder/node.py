"""The stack's topics -> bags. Nothing waits for this node, so a slow or full disk cannot touch the robot."""

import time
from importlib import import_module
from pathlib import Path

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from bas_core.faults import Level
from bas_recorder import topics
from bas_recorder.definitions import installed_types
from bas_recorder.folders import default_home, empty_folder, new_folder
from bas_recorder.recorder import Recorder
from bas_recorder.timeline import Timeline
from bas_recorder.topics import Topic
from bas_ros.diagnostics import Diagnostics, entry
from bas_ros.mailbox import Mailbox
from bas_ros.node import BasNode, Host, giving_way, run

_POLL_S, _POLLS_A_REPORT = 0.1, 10
_HELD, _HELD_IMAGES = 1000, 30  # messages that wait while the disk is busy
_LINGER_S = 4.5  # told to end, it stays while the bridge lays the robot down


def message_class(kind: str) -> type:
    package, _, name = kind.rpartition("/")
    return getattr(import_module(package.replace("/", ".")), name)


def _qos(name: str) -> QoSProfile:
    if name in topics.LATCHED:
        return QoSProfile(depth=_HELD, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    if name in topics.DEPTH:
        return QoSProfile(depth=_HELD_IMAGES, reliability=ReliabilityPolicy.BEST_EFFORT)
    # A reliable reader hears nothing from a best-effort writer, which a joystick may be.
    reliability = ReliabilityPolicy.BEST_EFFORT if name == "cmd_vel" else ReliabilityPolicy.RELIABLE
    return QoSProfile(depth=_HELD, reliability=reliability)


class RecorderNode(BasNode):
    def __init__(self, host: Host | None = None) -> None:
        super().__init__("recorder", host)
        home = Path(self.parameter("bags", "", "The folder for bags; empty for $ROS_HOME/bags") or default_home())
        record = self.parameter("record", False, "Record the whole run, and not only the time before a fault")
        depth = self.parameter("record_depth", False, "Record the whole run, with its depth images")
        output = self.parameter("output", "", "The recording's own folder; empty for a new one in `bags`")
        wanted = topics.ALWAYS | (topics.STANDARD if record or depth else {}) | (topics.DEPTH if depth else {})
        boxes = {name: Mailbox(self, message_class(kind), name, _qos(name)) for name, kind in wanted.items()}
        self._boxes = {Topic(name, box.topic, wanted[name]): box for name, box in boxes.items()}
        self._diagnostics, self._health = Diagnostics(self), (Level.OK, "it will save the 30 s before a fault")
        self._timeline, self._polls = Timeline(time.time_ns(), self.steady_ns()), 0
        self.recorder = Recorder(home.expanduser(), installed_types(), self._say)
        if record or depth:
            self.recorder.record(lambda: empty_folder(Path(output)) if output else new_folder(home.expanduser(), "run"))

    def steady_ns(self) -> int:
        return time.monotonic_ns()

    def work(self) -> None:
        try:
            while not self.interrupted:
                self._wait_and_poll()
            deadline = time.monotonic() + _LINGER_S
            self._wait_and_poll()
            while not self.recorder.at_rest and time.monotonic() < deadline:
                self._wait_and_poll()
        finally:
            self.recorder.close()

    def _wait_and_poll(self) -> None:
        self.spin_once(_POLL_S)
        self.poll()

    def poll(self) -> None:
        came = [(sent_ns, topic, data) for topic, box in self._boxes.items() for data, sent_ns in box.drain()]
        entries = self._timeline.place(came, time.time_ns(), self.steady_ns())
        self.recorder.take(entries, self._timeline.now_ns, self.interrupted)
        if self._polls % _POLLS_A_REPORT == 0:
            self._diagnostics.publish(entry("recorder", *self._health))
        self._polls += 1

    def _say(self, level: Level, text: str) -> None:
        self._health = level, text
        if level == Level.OK:
            self.get_logger().info(text)
        else:
            self.get_logger().error(text)


def main() -> int:
    with giving_way():
        return run(RecorderNode)
