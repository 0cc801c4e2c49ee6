"""A fault to cause in mid-run, as `bas demo --fault` takes it."""

import math
import signal
from dataclasses import dataclass

from bas_bringup.graph import CONTAINED, in_simulation
from bas_core.errors import BadInputError, unknown
from bas_sim.faults import parse_fault

SIGNALS = {"kill": signal.SIGKILL, "freeze": signal.SIGSTOP, "interrupt": signal.SIGINT, "terminate": signal.SIGTERM}


@dataclass(frozen=True)
class Mishap:
    name: str  # a fault of the simulator's, or one of SIGNALS and a node, as in "kill:estimator"
    at_s: float = 1.0  # after the first goal
    duration_s: float = math.inf

    @property
    def singles_out(self) -> bool:
        """It is for a node that must then have a process of its own."""
        return self.name.partition(":")[2] in CONTAINED

    @classmethod
    def parse(cls, text: str) -> "Mishap":
        """NAME, NAME@SECONDS or NAME@SECONDS+DURATION."""
        name, timed, timing = text.partition("@")
        try:
            times = [float(part) for part in timing.split("+", 1)] if timed else []
        except ValueError:
            times = [math.nan]
        if not all(0 <= time_s < math.inf for time_s in times) or times[1:] == [0]:
            raise BadInputError(f"{text!r}: after @ give its start, or its start and length, as in lost@1+0.05")
        action, _, node = name.strip().lower().partition(":")
        if action not in SIGNALS:
            return cls(parse_fault(name), *times)
        if node not in (nodes := [spec.executable for spec in in_simulation("")] + ["container"]):
            raise BadInputError(unknown("node", node, nodes))
        if len(times) > 1:
            raise BadInputError(f"{text!r}: a signal takes no duration")
        return cls(f"{action}:{node}", *times)
