"""What the robot's own readings say is wrong with it."""

import math

from bas_core import go1
from bas_core.faults import Cause, Trouble
from bas_go1_bridge.packets import Reading
from bas_go1_bridge.settings import Settings

_FALLEN = math.radians(60)
_BELIEVED_AFTER_S = 0.02  # so that one wrong packet does not drop a running robot


def tilt(reading: Reading) -> float:
    """rad from upright."""
    w, x, y, z = reading.quat.tolist()
    return 2 * math.atan2(math.hypot(x, y), math.hypot(w, z))


class Hazards:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._since: dict[Cause, float] = {}
        self.present: list[Trouble] = []

    def update(self, reading: Reading, now: float) -> None:
        found = self._find(reading)
        self._since = {cause: self._since.get(cause, now) for cause in found}
        self.present = [
            Trouble(cause, found[cause]) for cause in found if now - self._since[cause] >= _BELIEVED_AFTER_S
        ]

    def _find(self, reading: Reading) -> dict[Cause, str]:
        found, settings = {}, self._settings
        if (angle := tilt(reading)) > _FALLEN:
            found[Cause.FALLEN] = f"the robot is tilted by {math.degrees(angle):.0f} degrees"
        if any(reading.overheated.tolist()):
            found[Cause.OVERHEATED] = f"{go1.JOINT_NAMES[reading.overheated.argmax()]} reports overheating"
        hottest = reading.temperature.argmax()
        if reading.temperature[hottest] >= settings.max_motor_temperature:
            found[Cause.HOT_MOTOR] = f"{go1.JOINT_NAMES[hottest]} is at {reading.temperature[hottest]:.0f} °C"
        if reading.charge < settings.min_battery:
            found[Cause.BATTERY] = f"the battery is at {reading.charge}%" + (
                "" if reading.charge else ", or is not reported (`min_battery:=0` does without it)"
            )
        return found
