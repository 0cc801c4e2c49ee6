"""What every node's shell needs: parameters, the bundle, and a way to start and end."""

import gc
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import rclpy
from builtin_interfaces.msg import Time
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from bas_core.errors import BadInputError
from bas_core.interrupts import Interrupts
from bas_ros.spinner import Spinner

if TYPE_CHECKING:
    from bas_core.bundle import Bundle

ODOM, BASE = "odom", "base_link"
RECORDED = "recorded/"  # what a replay puts before the topics that the nodes write anew
QUEUE = 10  # messages that a topic holds; they are delivered reliably
WAKE_S = 0.1  # the longest that a node waits without noticing a signal
LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # a new listener gets the last message
T = TypeVar("T", bool, int, float, str)


class BasNode(Node):
    @cached_property
    def spinner(self) -> Spinner:
        return Spinner(self)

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

        return Bundle(self.models())

    def models(self) -> Path:
        return Path(self.parameter("models", "", "The folder of the model bundle"))

    def replaying(self) -> bool:
        return self.parameter("replay", False, f"Take the camera's frames or the goal from the topics in {RECORDED}")

    def work(self) -> None:
        """Until a signal interrupts it."""
        while not self.interrupted:
            self.spin_once()

    def spin_once(self, wait_s: float = WAKE_S) -> None:
        self.spinner.spin_once(wait_s)

    def destroy_node(self) -> None:
        self.spinner.close()
        super().destroy_node()


def run(make: Callable[[], BasNode]) -> int:
    """A node's `main`."""
    Interrupts.follow_parent()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = None
    try:
        Interrupts.listen()
        node = make()
        gc.freeze()  # a full collection of all that was imported would take several ticks
        node.work()
    except (BadInputError, ParameterException) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        return 2
    finally:
        if node:
            node.destroy_node()
        rclpy.shutdown()
        Interrupts.ignore()
    return 0
