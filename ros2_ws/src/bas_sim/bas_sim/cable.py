"""What happens to the simulated robot's packets on their way."""

from collections import deque

import numpy as np

from bas_sim.faults import Faults

_LATE_PACKETS, _BUFFERED = 75, 100
_MISHAPS = ("lost", "repeated", "corrupt", "short")


class Cable:
    def __init__(self, faults: Faults, rng: np.random.Generator) -> None:
        self._faults, self._rng = faults, rng
        self._held: deque[bytes] = deque()
        self._last = b""

    def carry(self, packet: bytes) -> list[bytes]:
        """Those that arrive now."""
        faults, rng, held = self._faults, self._rng, self._held
        mishap = next((name for name in _MISHAPS if name in faults), None)
        if "flaky" in faults and rng.random() < 0.2:
            mishap = rng.choice(_MISHAPS)
        if mishap == "repeated":
            return [self._last]
        if mishap == "corrupt":
            at = rng.integers(800)  # the CRC covers no more
            return [packet[:at] + bytes([packet[at] ^ 1 << rng.integers(8)]) + packet[at + 1 :]]
        if mishap:
            return [packet[: rng.integers(len(packet))]] if mishap == "short" else []
        self._last = packet
        if len(held) < _BUFFERED or "unplugged" not in faults:
            held.append(packet)
        kept = _BUFFERED if "unplugged" in faults else _LATE_PACKETS if "late" in faults else 0
        return [held.popleft() for _ in range(len(held) - kept)]
