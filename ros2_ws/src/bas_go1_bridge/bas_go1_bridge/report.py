"""The supervisor's state, for people and tools to read."""

from dataclasses import dataclass

from bas_core.faults import Cause, Level, Trouble
from bas_core.signals import Mode
from bas_go1_bridge.readiness import sport_mode
from bas_go1_bridge.supervisor import Supervisor

Check = tuple[Level, str]


@dataclass(frozen=True)
class Report:
    """Its times are stamps."""

    mode: Mode
    reason: str
    since_s: float
    faults: list[tuple[float, Trouble]]
    refusal: str
    counts: dict[str, int]
    checks: dict[str, Check]

    @classmethod
    def of(cls, supervisor: Supervisor, counts: dict[str, int], now: float, stamp_s: float) -> "Report":
        faults = [(stamp_s - (now - fault.at), fault.trouble) for fault in supervisor.faults.values()]
        since_s = max(stamp_s - (now - supervisor.since), 0.0)
        return cls(
            supervisor.mode, supervisor.reason, since_s, faults, supervisor.refusal, counts, _checks(supervisor, now)
        )


def _checks(supervisor: Supervisor, now: float) -> dict[str, Check]:
    hazards, reading = {trouble.cause: trouble for trouble in supervisor.hazards(now)}, supervisor.feed.reading
    link = {"link": _check(hazards.get(Cause.LINK), "packets are coming")}
    if reading is None or Cause.LINK in hazards:
        return link
    remote, heat = supervisor.remote, hazards.get(Cause.OVERHEATED) or hazards.get(Cause.HOT_MOTOR)
    no_remote = (
        Level.ERROR if supervisor.settings.deadman else Level.WARNING,
        "nothing comes from it; switch it on, and hold R1",
    )
    limp = supervisor.mode == Mode.LIMP
    return link | {
        "sport mode": _check(sport_mode(supervisor.feed, now), "no sign of it")
        if limp
        else (Level.OK, "looked for only while limp"),
        "posture": _check(hazards.get(Cause.FALLEN), "upright"),
        "motors": _check(heat, f"the warmest is at {reading.temperature.max():.0f} °C"),
        "battery": _check(hazards.get(Cause.BATTERY), f"{reading.charge}%"),
        "remote": (Level.OK, f"heard; keys held: {remote.describe()}") if remote.present else no_remote,
        "commands": _check(supervisor.orders.trouble(now), "fit to run on"),
    }


def _check(trouble: Trouble | None, well: str) -> Check:
    return (Level.ERROR, str(trouble)) if trouble else (Level.OK, well)
