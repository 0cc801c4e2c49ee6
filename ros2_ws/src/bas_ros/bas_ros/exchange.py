"""The topics that a tick passes along, between nodes that may share a process.

There a message goes from node to node as it is, and to ROS only when the tick has been answered.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

Listener = Callable[[Any], None]
_HEAD_START_S = 0.0007  # for the command, before the messages that were held back wake every listener


class Exchange:
    """Make the nodes in the order of the tick, so that a topic's writer is known before its readers."""

    def __init__(self) -> None:
        self._listeners: dict[str, list[Listener]] = {}
        self._due: deque[tuple[Listener, Any]] = deque()
        self._afterwards: deque[Callable[[], None]] = deque()
        self._delivering = self._held_back = False

    def writer(self, node: Node, kind: type, topic: str, depth: int) -> Listener:
        publisher = node.create_publisher(kind, topic, depth)
        listeners = self._listeners.setdefault(publisher.topic_name, [])

        def write(message: Any) -> None:
            if listeners:
                self._afterwards.append(partial(publisher.publish, message))
                self._held_back = True
                self._deliver(listeners, message)
            else:
                publisher.publish(message)

        return write

    def read(self, node: Node, kind: type, topic: str, depth: int, listener: Listener) -> None:
        """Readers share each message, so none may change it."""
        if (name := node.resolve_topic_name(topic)) not in self._listeners:
            self._listeners[name] = []
            node.create_subscription(kind, topic, partial(self._deliver, self._listeners[name]), depth)
        self._listeners[name].append(listener)

    def afterwards(self, chore: Callable[..., None], *arguments: Any) -> None:
        """For a listener's work that the tick need not wait for."""
        self._afterwards.append(partial(chore, *arguments))

    def _deliver(self, listeners: list[Listener], message: Any) -> None:
        self._due.extend([(listener, message) for listener in listeners])
        if self._delivering:
            return
        self._delivering = True
        try:
            while self._due:
                listener, message = self._due.popleft()
                listener(message)
        finally:
            self._delivering = False
        if self._held_back:
            self._held_back = False
            time.sleep(_HEAD_START_S)
        while self._afterwards:
            self._afterwards.popleft()()
