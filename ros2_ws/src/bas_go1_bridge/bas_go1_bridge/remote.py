"""The remote's chords, and its dead-man key."""

import math
import struct

from bas_core.keys import Key

# Unitree's own sequence for stopping sport mode has none of these. R1 may be held with any of them.
CHORDS = {
    Key.L1 | Key.UP: "stand",
    Key.L1 | Key.RIGHT: "run",
    Key.L1 | Key.DOWN: "lie",
    Key.L1 | Key.LEFT: "clear",
}
DEADMAN, STOP, _ESTOP = int(Key.R1), int(Key.B), int(Key.L2 | Key.B)
_WILDEST = 1.5  # a stick reaches about 1; more is no reading of a stick
_AT_REST_SHARE = 1 / 6
_HOLD_S = 0.3  # so that neither a slipping thumb nor a burst of old packets moves the robot


def keys_in(block: bytes) -> int:
    return block[2] | block[3] << 8


def axes_in(block: bytes) -> list[float]:
    """The left stick's x and y, then the right one's. As ROS has them, left and up are positive."""
    left_x, right_x, right_y, _, left_y = struct.unpack_from("<5f", block, 4)
    axes = [-left_x, left_y, -right_x, right_y]
    return [min(max(axis, -1.0), 1.0) for axis in axes] if all(abs(axis) <= _WILDEST for axis in axes) else [0.0] * 4


def asks_estop(block: bytes) -> bool:
    return keys_in(block) & _ESTOP == _ESTOP


class Remote:
    """The 40 bytes hold no counter and no link flag. With the radio lost they turn to zeros, or they stay as they were.

    Zeros read as R1 released. Bytes that stay cannot be told from a steady hand, so R1 counts only for a while
    after they last changed: any key or stick renews it. That while runs slower when the robot is at rest.
    """

    def __init__(self, timeout_s: float) -> None:
        self.block = bytes(40)
        self._timeout_s, self._unchanged_s = timeout_s, 0.0
        self._chord: int | None = None
        self._due = self._updated_at = math.inf

    @property
    def present(self) -> bool:
        return any(self.block)

    @property
    def keys(self) -> int:
        return keys_in(self.block)

    @property
    def sticks(self) -> tuple[float, float, float]:
        """Forward, left and turn left. With or without the dead-man key, they count only for as long as R1 would."""
        left, forward, turn, _ = axes_in(self.block if self._unchanged_s <= self._timeout_s else bytes(40))
        return forward, left, turn

    def describe(self) -> str:
        return " + ".join(str(key.name) for key in Key if self.keys & key.value) or "none"

    def update(self, block: bytes, moving: bool, now: float) -> str | None:
        """The request that the keys make now. B is `stop` for as long as it is held; a chord counts once a press."""
        elapsed_s, self._updated_at = max(now - self._updated_at, 0.0), now
        self._unchanged_s = (self._unchanged_s + elapsed_s * (1 if moving else _AT_REST_SHARE)) * (block == self.block)
        self.block = block
        if (chord := self.keys & ~DEADMAN) != self._chord:
            # One that was down from the start was never seen to be pressed.
            self._chord, self._due = chord, math.inf if self._chord is None else now + _HOLD_S
        if chord & STOP:
            return "stop"
        if now < self._due:
            return None
        self._due = math.inf
        return CHORDS.get(Key(chord))

    def why_unattended(self) -> str | None:
        if not self.present:
            return "nothing comes from the remote; switch it on, and hold R1"
        if not self.keys & DEADMAN:
            return "R1, the dead-man key, is not held"
        if self._unchanged_s > self._timeout_s:
            return "the remote has long been unchanged, so its radio may be lost; while you hold R1, keep tapping L1"
        return None
