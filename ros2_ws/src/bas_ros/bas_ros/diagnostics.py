"""The `diagnostics` topic."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_msgs.msg import Header

from bas_core.faults import Level
from bas_ros.node import QUEUE, BasNode

PREFIX = "bas: "


def entry(name: str, level: Level, message: str, **values: object) -> DiagnosticStatus:
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(level=bytes([level]), name=PREFIX + name, message=message, hardware_id="go1", values=pairs)


class Diagnostics:
    def __init__(self, node: BasNode) -> None:
        self._node, self._publisher = node, node.create_publisher(DiagnosticArray, "diagnostics", QUEUE)

    @property
    def wanted(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def publish(self, *entries: DiagnosticStatus) -> None:
        self._publisher.publish(DiagnosticArray(header=Header(stamp=self._node.stamp()), status=list(entries)))
