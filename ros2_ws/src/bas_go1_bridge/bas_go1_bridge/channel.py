"""Between the bridge's two processes: the driver, which has no ROS in it, and its ROS node."""

import contextlib
import pickle
import select
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bas_core.faults import Trouble
from bas_core.layout import Layout, Term
from bas_core.signals import Mode
from bas_go1_bridge.settings import Settings

ALIVE = "alive"  # from the node, whatever else it has to say
_STATE = {"quat": 4, "gyro": 3, "q": 12, "dq": 12, "contacts": 4, "sent_targets": 12, "sent_kp": 1}
_MORE = {"acceleration": 3, "torque": 12, "foot_force": 4, "sticks": 3}
SENSED = Layout(*(Term(name, size) for name, size in (_STATE | _MORE).items()))
_LARGEST = 65536  # bytes


@dataclass(frozen=True)
class Setup:
    """The node's parameters."""

    models: Path
    settings: Settings
    auto_arm: bool
    lockstep: bool
    address: str
    port: int
    local_port: int


class Tick(NamedTuple):
    """Its numbers are one block, since each array would take longer to pickle than to send."""

    number: int
    stamp_s: float
    mode: int
    sensed: bytes  # float32, laid out as SENSED
    charge: int
    remote: bytes
    latency_s: float  # of the tick before


class Command(NamedTuple):
    tick: int
    targets: list[float]
    trouble: Trouble | None


@dataclass(frozen=True)
class Request:
    name: str


@dataclass(frozen=True)
class Reply:
    refusal: str | None
    mode: Mode


class Channel:
    """Sending never waits: what a stalled peer has no room for is dropped."""

    def __init__(self, end: socket.socket) -> None:
        self._end = end
        self.open = True

    @classmethod
    def pair(cls) -> tuple["Channel", "Channel"]:
        one, other = socket.socketpair(type=socket.SOCK_SEQPACKET)
        return cls(one), cls(other)

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError):
            self._end.send(pickle.dumps(message), socket.MSG_DONTWAIT)

    def receive(self, wait_s: float | None) -> Any:
        """None if nothing came in time, or the peer has gone."""
        if not select.select([self._end] * self.open, [], [], wait_s)[0]:
            return None
        with contextlib.suppress(ConnectionResetError):
            if data := self._end.recv(_LARGEST):
                return pickle.loads(data)
        self.open = False
        return None

    def close(self) -> None:
        self.open = False
        self._end.close()
