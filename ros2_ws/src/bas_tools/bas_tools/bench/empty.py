"""Nodes that pass a tick along the real hops and do nothing else: `python -m bas_tools.bench.empty NODE...`."""

import sys
from functools import partial
from itertools import takewhile
from typing import Any

from bas_msgs import msg

from bas_bringup.graph import CONTAINED
from bas_ros.node import BasNode, Host, run
from bas_ros.ticks import on_each_tick

_TOPICS = {
    "robot_state": msg.RobotState,
    "estimate": msg.Estimate,
    "rays": msg.Rays,
    "shield": msg.Shield,
    "joint_command": msg.JointCommand,
}


class EmptyNode(BasNode):
    def __init__(self, name: str, host: Host) -> None:
        super().__init__(name, host)
        *inputs, (topic, kind) = list(_TOPICS.items())[: CONTAINED.index(name) + 2]
        self._write, self._answer = self.writer(kind, topic), kind()
        on_each_tick(self, dict(inputs), self._on_tick)

    def _on_tick(self, state: msg.RobotState, *_: Any) -> None:
        self._answer.tick = state.tick
        self._write(self._answer)


if __name__ == "__main__":
    sys.exit(run(*(partial(EmptyNode, name) for name in takewhile(CONTAINED.__contains__, sys.argv[1:]))))
