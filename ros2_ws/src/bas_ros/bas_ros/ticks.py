"""The messages of one tick from several topics."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bas_ros.node import QUEUE, BasNode

_OVERDUE = 2  # ticks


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
    node: BasNode,
    topics: dict[str, type],
    callback: Callable[..., None],
    overdue: Callable[[Any, int], None] | None = None,
) -> None:
    """Call back with one message from each topic, once all have that tick."""
    join = TickJoin(len(topics), callback, overdue)
    for index, (topic, kind) in enumerate(topics.items()):
        node.read(kind, topic, partial(join.offer, index))
