"""Gathers the messages of one tick from several topics, in whatever order they come."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from bas_ros.node import QUEUE


class TickJoin:
    def __init__(self, inputs: int, callback: Callable[..., None]) -> None:
        self._callback = callback
        self._waiting: list[dict[int, Any]] = [{} for _ in range(inputs)]

    def offer(self, index: int, message: Any) -> None:
        waiting = self._waiting[index]
        waiting[message.tick] = message
        if all(message.tick in other for other in self._waiting):
            self._callback(*(other.pop(message.tick) for other in self._waiting))
        elif len(waiting) > QUEUE:
            del waiting[next(iter(waiting))]


def on_each_tick(node: Node, topics: dict[str, type], callback: Callable[..., None]) -> None:
    """Call back with one message from each topic, once all have that tick."""
    join = TickJoin(len(topics), callback)
    for index, (topic, kind) in enumerate(topics.items()):
        node.create_subscription(kind, topic, partial(join.offer, index), QUEUE)
