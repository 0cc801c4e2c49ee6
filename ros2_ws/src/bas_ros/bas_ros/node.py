"""What every node's shell needs: parameters, the bundle, and a way to start and end."""

import gc
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import rclpy
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from bas_core.bundle import Bundle
from bas_core.errors import BadInputError

ODOM, BASE = "odom", "base_link"
QUEUE = 10  # messages that a topic holds; they are delivered reliably
WAKE_S = 0.1  # the longest that a node waits without noticing a signal
_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
T = TypeVar("T", bool, int, float, str)


class BasNode(Node):
    interrupted = False  # a signal has told the process to end

    def parameter(self, name: str, default: T, description: str, bounds: tuple[T, T] | None = None) -> T:
        """Declare a read-only parameter, and return its value."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        if bounds and isinstance(default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=bounds[0], to_value=bounds[1])]
        elif bounds:
            descriptor.integer_range = [IntegerRange(from_value=bounds[0], to_value=bounds[1])]
        return self.declare_parameter(name, default, descriptor).value

    def load_bundle(self) -> Bundle:
        return Bundle(Path(self.parameter("models", "", "The folder of the model bundle")))

    def work(self) -> None:
        """Until a signal interrupts it."""
        while not self.interrupted:
            self.spin_once()

    def spin_once(self, wait_s: float = WAKE_S) -> None:
        assert self.executor, "start it with `run`"
        self.executor.spin_once(wait_s)


def _interrupt(*_: object) -> None:
    """A flag, not an exception: rclpy can swallow one, and launch's second Ctrl-C would break into the clean-up."""
    BasNode.interrupted = True


def run(make: Callable[[], BasNode]) -> int:
    """A node's `main`."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node, executor = None, SingleThreadedExecutor()
    try:
        for number in _ENDINGS:
            signal.signal(number, _interrupt)
        node = make()
        executor.add_node(node)
        gc.freeze()  # a full collection of all that was imported would take several ticks
        node.work()
    except (BadInputError, ParameterException) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        return 2
    finally:
        if node:
            node.destroy_node()
        rclpy.shutdown()
    return 0
