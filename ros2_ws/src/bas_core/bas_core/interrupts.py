"""Signals to end, as flags. An exception would not do: rclpy can swallow one, and a second breaks into the clean-up."""

import ctypes
import math
import os
import signal
import time
from typing import Any

ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PR_SET_PDEATHSIG = 1
_ECHO_S = 0.25  # one Ctrl-C can come twice within it: from the terminal, and passed on by whatever started us


class Interrupts:
    insisted = False  # Ctrl-C has been pressed twice
    _signalled, _ctrl_c_at = False, math.inf
    _parent: int | None = None

    @classmethod
    def interrupted(cls) -> bool:
        return cls._signalled or cls._parent not in (None, os.getppid())

    @classmethod
    def follow_parent(cls) -> None:
        """Take its end as a signal too: `ros2 launch` leaves its nodes running when it is killed."""
        cls._parent = os.getppid()

    @classmethod
    def listen(cls, numbers: tuple[signal.Signals, ...] = ENDINGS) -> dict[signal.Signals, Any]:
        """Returns the handlers that there were."""
        return {number: signal.signal(number, cls.take) for number in numbers}

    @staticmethod
    def ignore() -> None:
        """At the very end: Python drops its handlers as it exits, and an echo would then count as a crash."""
        for number in ENDINGS:
            signal.signal(number, signal.SIG_IGN)

    @classmethod
    def take(cls, number: int, _: object = None) -> None:
        cls._signalled = True
        if number == signal.SIGINT:
            cls._ctrl_c_at = min(cls._ctrl_c_at, time.monotonic())
            cls.insisted |= time.monotonic() - cls._ctrl_c_at > _ECHO_S


def on_parents_death(number: signal.Signals) -> None:
    """Have Linux send this process that signal."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, number)
