"""Ticks: the time that they stand for, and the messages of one tick from several topics."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from bas_ros.node import QUEUE

_OVERDUE = 2  # ticks
_RESTART_S = 10.0


class TickClock:
    """Seconds that only go forward, whatever the wall clock does, and through a restart of the bridge."""

    def __init__(self, tick_s: float) -> None:
        self._tick_s, self._tick = tick_s, 0
        self.now = 0.0

    def advance(self, tick: int) -> float:
        """Returns the time since the last tick; a long one if the count has started again."""
        ticks, self._tick = tick - self._tick if self._tick else 1, tick
        elapsed_s = ticks * self._tick_s if ticks > 0 else _RESTART_S
        self.now += elapsed_s
        return elapsed_s


class TickJoin:
    """Gathers them in whatever order they come."""

    def __init__(
        self, inputs: int, callback: Callable[..., None], overdue: Callable[[Any, int], None] | None = None
    ) -> None:
        """`overdue` gets a message of the first input whose tick is still not whole, and the first input that lacks."""
        self._callback, self._overdue = callback, overdue
        self._waiting: list[dict[int, Any]] = [{} for _ in range(inputs)]

    def offer(self, index: int, message: Any) -> None:
        waiting = self._waiting[index]
        waiting[message.tick] = message
        if all(message.tick in other for other in self._waiting):
            self._callback(*(other.pop(message.tick) for other in self._waiting))
        elif len(waiting) > QUEUE:
            del waiting[next(iter(waiting))]
        if self._overdue and index == 0 and (old := waiting.get(message.tick - _OVERDUE)):
            self._overdue(old, [old.tick in other for other in self._waiting].index(False))


def on_each_tick(
    node: Node,
    topics: dict[str, type],
    callback: Callable[..., None],
    overdue: Callable[[Any, int], None] | None = None,
) -> None:
    """Call back with one message from each topic, once all have that tick."""
    join = TickJoin(len(topics), callback, overdue)
    for index, (topic, kind) in enumerate(topics.items()):
        node.create_subscription(kind, topic, partial(join.offer, index), QUEUE)
