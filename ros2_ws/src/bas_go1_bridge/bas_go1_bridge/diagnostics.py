"""The supervisor's state, as people and tools read it."""

import time
from collections.abc import Callable

from bas_msgs import msg
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus

from bas_core.faults import Cause, Trouble
from bas_go1_bridge.supervisor import Supervisor
from bas_ros.diagnostics import entry
from bas_ros.messages import seconds


def status(supervisor: Supervisor, stamp_of: Callable[[float], Time]) -> msg.Status:
    """Without its counts."""
    faults = [
        msg.Fault(stamp=stamp_of(fault.at), cause=cause.label, detail=fault.trouble.detail, remedy=cause.remedy)
        for cause, fault in supervisor.faults.items()
    ]
    return msg.Status(
        mode=int(supervisor.mode), reason=supervisor.reason, since=stamp_of(supervisor.since), faults=faults
    )


def describe(fault: msg.Fault) -> str:
    when = time.strftime("%H:%M:%S", time.localtime(seconds(fault.stamp)))
    return f"fault `{fault.cause}` at {when}: {fault.detail}; {fault.remedy}, then `bas clear`"


def entries(supervisor: Supervisor, status: msg.Status, now: float) -> list[DiagnosticStatus]:
    hazards, reading = {trouble.cause: trouble for trouble in supervisor.hazards(now)}, supervisor.feed.reading
    mode = f"{supervisor.mode.name.lower()}: {supervisor.reason}"
    found = [
        entry(
            "supervisor",
            DiagnosticStatus.ERROR if status.faults else DiagnosticStatus.OK,
            ". ".join(map(describe, status.faults)) or mode,
            mode=mode,
            last_refusal=supervisor.refusal,
        ),
        _entry("link", hazards.get(Cause.LINK), "packets are coming", bad_packets=status.bad_packets),
    ]
    if reading is None or Cause.LINK in hazards:
        return found

    remote, needed = supervisor.remote, supervisor.settings.deadman
    absent = DiagnosticStatus.ERROR if needed else DiagnosticStatus.WARN
    return [
        *found,
        _entry("commands", supervisor.orders.trouble(now), "fit to run on", late_ticks=status.late_ticks),
        _entry("sport mode", supervisor.sport_mode(now), "no sign of it"),
        _entry("posture", hazards.get(Cause.FALLEN), "upright"),
        _entry(
            "motors",
            hazards.get(Cause.OVERHEATED) or hazards.get(Cause.HOT_MOTOR),
            f"the warmest is at {reading.temperature.max():.0f} °C",
        ),
        _entry("battery", hazards.get(Cause.BATTERY), f"{reading.charge}%"),
        entry("remote", DiagnosticStatus.OK, f"heard; keys held: {remote.describe()}")
        if remote.present
        else entry("remote", absent, "nothing comes from it; switch it on, and press a key"),
    ]


def _entry(name: str, trouble: Trouble | None, well: str, **values: object) -> DiagnosticStatus:
    return entry(name, DiagnosticStatus.ERROR if trouble else DiagnosticStatus.OK, str(trouble or well), **values)
