"""The graph's clock: when a tick is due, and which have been answered."""

import math
import time
from collections import deque

_REMEMBERED = 50  # ticks; an answer to an older one is of no use


class Ticker:
    def __init__(self, tick_s: float) -> None:
        self._tick_s, self._due = tick_s, -math.inf
        self._times: deque[float] = deque(maxlen=_REMEMBERED)
        self._began, self._latency_s, self._running = 0.0, math.nan, False
        self.tick = self.answered = 0
        self.run_ticks = self.late_ticks = 0

    def is_due(self, now: float) -> bool:
        return now >= self._due - 0.001

    def begin(self, now: float, running: bool) -> float:
        """Returns how long the tick before took to answer; NaN if it was not."""
        # Keep to the grid, but never catch up in a burst.
        self._due = max(self._due, now - self._tick_s / 2) + self._tick_s
        self.run_ticks += self._running
        self.late_ticks += self._running and self.answered < self.tick
        self.tick, self._began, self._running = self.tick + 1, time.monotonic(), running
        self._times.append(now)
        latency_s, self._latency_s = self._latency_s, math.nan
        return latency_s

    def time_of(self, tick: int) -> float | None:
        """None for a tick that needs no answer."""
        return (
            self._times[tick - self.tick - 1]
            if max(self.answered, self.tick - _REMEMBERED) < tick <= self.tick
            else None
        )

    def answer(self, tick: int) -> None:
        self.answered = tick
        if tick == self.tick:
            self._latency_s = time.monotonic() - self._began
