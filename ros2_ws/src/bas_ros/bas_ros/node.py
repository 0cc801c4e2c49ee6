"""What every node's shell needs: parameters, the bundle, and a way to start and end."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import rclpy
from builtin_interfaces.msg import Time
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from bas_core.errors import BadInputError
from bas_core.interrupts import Interrupts
from bas_core.providers import PROVIDER_HELP
from bas_ros.exchange import Exchange, Listener
from bas_ros.spinner import Spinner

if TYPE_CHECKING:
    from bas_core.bundle import Bundle

ODOM, BASE = "odom", "base_link"
RECORDED = "recorded/"  # what a replay puts before the topics that the nodes write anew
QUEUE = 10  # messages that a topic holds; they are delivered reliably
WAKE_S = 0.1  # the longest that a node waits without noticing a signal
LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # a new listener gets the last message
T = TypeVar("T", bool, int, float, str)


class Host:
    """What the nodes of one process share."""

    def __init__(self) -> None:
        self.spinner, self.exchange = Spinner(), Exchange()


class BasNode(Node):
    def __init__(self, name: str, host: Host | None = None, **options: Any) -> None:
        super().__init__(name, **options)
        host = host or Host()
        self.spinner, self.exchange = host.spinner, host.exchange
        self.spinner.add(self)

    def writer(self, kind: type, topic: str) -> Listener:
        """For a topic that a tick passes along."""
        return self.exchange.writer(self, kind, topic, QUEUE)

    def read(self, kind: type, topic: str, listener: Listener) -> None:
        self.exchange.read(self, kind, topic, QUEUE, listener)

    @property
    def interrupted(self) -> bool:
        return Interrupts.interrupted()

    def stamp(self) -> Time:
        """For headers only: the wall clock can jump, so no time-out uses it."""
        return self.get_clock().now().to_msg()

    def parameter(self, name: str, default: T, description: str, bounds: tuple[T, T] | None = None) -> T:
        """Declare a read-only parameter, and return its value."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        if bounds and isinstance(default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=bounds[0], to_value=bounds[1])]
        elif bounds:
            descriptor.integer_range = [IntegerRange(from_value=bounds[0], to_value=bounds[1])]
        return self.declare_parameter(name, default, descriptor).value

    def was_given(self, name: str) -> bool:
        """Whether the user set a parameter, even to its default."""
        return name in self._parameter_overrides

    def load_bundle(self) -> "Bundle":
        from bas_core.bundle import Bundle  # not before: `bas estop` is a node too, and must start quickly

        return Bundle(self.models(), self.parameter("provider", "", PROVIDER_HELP))

    def models(self) -> Path:
        return Path(self.parameter("models", "", "The folder of the model bundle"))

    def replaying(self) -> bool:
        return self.parameter("replay", False, f"Take the camera's frames or the goal from the topics in {RECORDED}")

    def work(self) -> None:
        """Until a signal interrupts it."""
        while not self.interrupted:
            self.spin_once()

    def take_leave(self) -> None:
        """After `work`, while the process's other nodes are still there."""

    def spin_once(self, wait_s: float = WAKE_S) -> None:
        self.spinner.spin_once(wait_s)

    def destroy_node(self) -> None:
        self.spinner.remove(self)
        super().destroy_node()


@contextmanager
def giving_way() -> Iterator[None]:
    """For a listener: this thread and those that it starts get their share, but never push a tick off its core."""
    before = os.sched_getscheduler(0), os.sched_getparam(0)
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setscheduler(0, *before)


def run(*makers: Callable[[Host], BasNode]) -> int:
    """The `main` of a process with these nodes. The first one's `work` serves them all."""
    Interrupts.follow_parent()
    gc.disable()  # starting up leaves little garbage, and looking for it is a tenth of the time
    sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]  # numba would load it, and no loop uses it
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    nodes: list[BasNode] = []
    try:
        Interrupts.listen()
        host = Host()
        nodes.extend(make(host) for make in makers)
        gc.freeze()  # a full collection of all that was imported would take several ticks
        gc.enable()
        nodes[0].work()
        for node in nodes:
            node.take_leave()
    except (BadInputError, ParameterException) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        return 2
    finally:
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown()
        Interrupts.ignore()
    return 0
