"""What can be made to go wrong in the simulated Go1."""

import math

from bas_core.errors import BadInputError, unknown
from bas_core.keys import Key

ON_THE_CABLE = {
    "lost": "the robot's packets are lost",
    "late": "they come 150 ms late",
    "repeated": "one of them comes again and again",
    "corrupt": "each has a bit wrong",
    "short": "each is cut short",
    "flaky": "one in five is lost, repeated, corrupt or short",
    "unplugged": "nothing passes either way; old packets arrive when it ends",
    "frozen-tick": "the robot's clock stops",
}
FAULTS = ON_THE_CABLE | {
    "nan": "the gyro gives NaN",
    "hot-motor": "a motor is at 80 °C",
    "overheated": "a motor reports overheating",
    "flat-battery": "the battery is at 5%",
    "shove": "a kick of 0.7 m/s from the side",
    "topple": "a kick that rolls the robot over",
    "frozen-camera": "the same picture, with fresh stamps",
    "blank-camera": "pictures that hold no reading",
    "no-camera": "no pictures",
    "no-odometry": "`sim/odom` stops",
    "frozen-odometry": "it repeats one pose, with fresh stamps",
    "odometry-jump": "it jumps by 1 m",
    "no-remote": "the remote's bytes are all zero",
    "sport-mode": "Unitree's own controller drives the legs",
    "deaf": "the motors stay damped, whatever they are told",
    "limp-on-silence": "when commands stop the firmware goes limp; otherwise it holds the last",
    "dead-foot": "the rear left foot sensor reads zero",
    "noisy-dq": "joint speeds are off by up to 1.5 rad/s",
    "flipping-quaternion": "the IMU's quaternion keeps changing sign",
}
KEYS = "keys:"


def parse_fault(text: str) -> str:
    """The name of a fault, or keys as in "keys:L2+B", in the one spelling that `Faults` takes."""
    name = "".join(text.split()).lower().replace("_", "-")
    if name.startswith(KEYS):
        _keys_of(name)
    elif name not in FAULTS:
        raise BadInputError(unknown("fault", text, [*FAULTS, f"{KEYS}L2+B"]))
    return name


def _keys_of(name: str) -> int:
    keys = set(filter(None, name.removeprefix(KEYS).upper().split("+")))
    for key in keys - set(Key.__members__):
        raise BadInputError(unknown("key", key, Key.__members__))
    return sum(Key[key].value for key in keys)


class Faults:
    """Those in force."""

    def __init__(self) -> None:
        self._left_s: dict[str, float] = {}
        self.keys = 0

    def __contains__(self, name: str) -> bool:
        return name in self._left_s

    def start(self, text: str, duration_s: float = math.inf) -> None:
        """Starting one again sets how long it has left. New keys take the place of those that are held."""
        name = parse_fault(text)
        if name.startswith(KEYS):
            self.keys, name = _keys_of(name), KEYS
        self._left_s[name] = duration_s

    def take(self, name: str) -> bool:
        """For a fault that happens once."""
        return self._left_s.pop(name, None) is not None

    def age(self, elapsed_s: float) -> None:
        self._left_s = {name: left_s - elapsed_s for name, left_s in self._left_s.items() if left_s > elapsed_s + 1e-9}
        self.keys *= KEYS in self
