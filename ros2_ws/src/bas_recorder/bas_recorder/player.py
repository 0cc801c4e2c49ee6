"""Plays a bag into the nodes, in place of the bridge, the camera and the operator."""

import time
from pathlib import Path

from bas_core.errors import BadInputError
from bas_core.locks import GRAPH_TAKEN, try_graph_lock
from bas_recorder.node import message_class
from bas_recorder.reader import Bag
from bas_recorder.topics import ALWAYS, LATCHED
from bas_ros.node import LATEST, QUEUE, RECORDED, WAKE_S, BasNode, Host, run

_AS_THEY_WERE = ("robot_state", "status", "sim/scene", "sim/truth")
_TO_COMPARE = ("estimate", "rays", "shield", "joint_command")
_LONGEST_PAUSE_S = 1.0


class PlayerNode(BasNode):
    def __init__(self, host: Host | None = None) -> None:
        super().__init__("player", host)
        # A live bridge would obey the commands that answer these old states.
        if not (lock := try_graph_lock(self.get_namespace())):
            raise BadInputError(GRAPH_TAKEN)
        self._graph_lock = lock
        self._bag = Bag(
            Path(self.parameter("bag", "", "The bag's folder")),
            self.parameter("bag_namespace", "", "Which robot, if the bag holds several"),
        )
        self._rate = self.parameter("rate", 1.0, "Times real time", (0.01, 10.0))
        self._delay_s = self.parameter("delay", 1.0, "s to wait once the nodes listen", (0.0, 600.0))
        composed = self.parameter("composed", False, "The nodes that it waits for share a process")
        # The four nodes, which in one process listen as one, and the monitor.
        self._listeners = {"robot_state": 2 if composed else 5, f"{RECORDED}rays": 1, f"{RECORDED}shield": 1}
        self._outlets = {
            name: self.create_publisher(
                message_class(ALWAYS[name]),
                RECORDED * (name in _TO_COMPARE) + name,
                LATEST if name in LATCHED else QUEUE,
            )
            for name in (*_AS_THEY_WERE, *_TO_COMPARE)
        }

    def work(self) -> None:
        while not self.interrupted and any(self.count_subscribers(name) < it for name, it in self._listeners.items()):
            self.spin_once()
        self.get_logger().info("playing")
        due, last_ns = time.monotonic() + self._delay_s, None
        for topic, time_ns, data in self._bag.entries(self._outlets):
            due += min(max((time_ns - (last_ns or time_ns)) * 1e-9, 0.0), _LONGEST_PAUSE_S) / self._rate
            last_ns = time_ns
            if not self._wait_until(due):
                return
            self._outlets[topic.name].publish(data)
        for name, what in self._bag.damage.items():
            self.get_logger().warning(f"{name} {what}")
        self.get_logger().info("the bag is at its end")
        self._wait_until(time.monotonic() + _LONGEST_PAUSE_S)

    def _wait_until(self, due: float) -> bool:
        while not self.interrupted and (left_s := due - time.monotonic()) > 0:
            time.sleep(min(left_s, WAKE_S))
        return not self.interrupted


def main() -> int:
    return run(PlayerNode)
