"""The robot's packets, less those that are old, repeated or impossible."""

import math

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.rest import Rest
from bas_go1_bridge.packets import Reading

TIMEOUT_S = 0.06
_RESTART_S = 5.0  # after so long without a usable packet the robot may have restarted, and its clock with it
_CLOCK_DRIFT = 0.02  # the share by which the robot's clock may run slow
_SMOOTHING_S = 0.01

# Beyond these a number is a sensor's error: past the IMU's range, or the joints' stops and speeds.
_NAMES = (
    *["the gyro"] * 3,
    *["the accelerometer"] * 3,
    *go1.JOINT_NAMES,
    *(f"the speed of {name}" for name in go1.JOINT_NAMES),
)
_HIGH = np.concatenate([np.full(3, 40.0), np.full(3, 1000.0), go1.JOINT_HIGH + 0.5, 4 * go1.NO_LOAD_SPEED])
_LOW = np.concatenate([-_HIGH[:6], go1.JOINT_LOW - 0.5, -_HIGH[18:]])


class Feed:
    def __init__(self) -> None:
        self.reading: Reading | None = None  # the newest usable one
        self.rejected = 0
        self.steady_since = math.inf  # when the packets began to come without a break
        self.at_rest = False
        self._read_at, self._why = -math.inf, ""
        self._tick_ms, self._ticked_at, self._lateness_s = 0, -math.inf, 0.0
        self._before_leap: tuple[int, float, float] | None = None  # those three
        self._rest = Rest(1)
        self._turning: Floats = np.zeros(12)  # rad/s, from the angles

    @property
    def moved_at(self) -> float:
        return float(self._rest.moved_at[0])

    @property
    def dq(self) -> Floats:
        """At rest the reported speeds are all noise, which would make a policy tremble; the angles are cleaner."""
        assert self.reading
        return self._turning if self.at_rest else self.reading.dq

    def take(self, reading: Reading, now: float) -> bool:
        """`now` must have been read after the packet came."""
        self._why = self._why_old(reading.tick_ms, now) or _why_impossible(reading)
        if self._why:
            self.rejected += 1
            return False
        if self.why_silent(now):
            self.steady_since = now
        elif self.reading and (step_s := (reading.tick_ms - self.reading.tick_ms) % 2**32 / 1000):
            share = min(step_s / _SMOOTHING_S, 1.0)
            self._turning = (1 - share) * self._turning + share / step_s * (reading.q - self.reading.q)
        self.reading, self._read_at = reading, now
        self.at_rest = bool(self._rest.update(reading.q[None], now)[0])
        return True

    def why_silent(self, now: float) -> str | None:
        if now - self._read_at <= TIMEOUT_S:
            return None
        return f"no usable packet from the robot: {self._why}" if self._why else "no packet from the robot"

    def _why_old(self, tick_ms: int, now: float) -> str:
        """A packet is late by as much as our clock has gained on the robot's since the promptest one."""
        before_leap, self._before_leap = self._before_leap, None
        if before_leap and self._advance_s(tick_ms) < 0:  # then that leap was one wrong tick
            self._tick_ms, self._ticked_at, self._lateness_s = before_leap
        advance_s = self._advance_s(tick_ms)
        if self._ticked_at == -math.inf or (advance_s and now - self._read_at > _RESTART_S):
            self._tick_ms, self._ticked_at, self._lateness_s = tick_ms, now, 0.0
            return ""
        if advance_s <= 0:
            return "its tick does not advance"
        lateness_s = self._lateness_s + (now - self._ticked_at) * (1 - _CLOCK_DRIFT) - advance_s
        if lateness_s < -TIMEOUT_S / 2:
            self._before_leap = self._tick_ms, self._ticked_at, self._lateness_s
        self._tick_ms, self._ticked_at, self._lateness_s = tick_ms, now, max(lateness_s, 0.0)
        return f"they come {1000 * self._lateness_s:.0f} ms late" if self._lateness_s > TIMEOUT_S else ""

    def _advance_s(self, tick_ms: int) -> float:
        return ((tick_ms - self._tick_ms + 2**31) % 2**32 - 2**31) / 1000


def _why_impossible(reading: Reading) -> str:
    if not abs(reading.quat @ reading.quat - 1) < 0.1:
        return "the IMU gives no orientation"
    values = np.concatenate([reading.gyro, reading.acceleration, reading.q, reading.dq])
    possible = (values >= _LOW) & (values <= _HIGH)
    return (
        ""
        if np.count_nonzero(possible) == len(values)
        else f"{_NAMES[possible.argmin()]} reads {values[possible.argmin()]:.4g}"
    )
