"""Signals to end, as flags. An exception would not do: rclpy can swallow one, and a second breaks into the clean-up."""

import math
import signal
import time
from typing import Any

ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_ECHO_S = 0.25  # one Ctrl-C can come twice within it: from the terminal, and passed on by whatever started us


class Interrupts:
    interrupted = False
    insisted = False  # Ctrl-C has been pressed since
    _first_at = math.inf

    @classmethod
    def listen(cls, numbers: tuple[signal.Signals, ...] = ENDINGS) -> dict[signal.Signals, Any]:
        """Returns the handlers that there were."""
        return {number: signal.signal(number, cls.take) for number in numbers}

    @classmethod
    def take(cls, number: int, _: object = None) -> None:
        cls.interrupted, cls._first_at = True, min(cls._first_at, time.monotonic())
        cls.insisted |= number == signal.SIGINT and time.monotonic() - cls._first_at > _ECHO_S
