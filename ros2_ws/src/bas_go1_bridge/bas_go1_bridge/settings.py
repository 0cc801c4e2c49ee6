"""What an operator may change about the supervisor. The defaults are the cautious ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    deadman: bool = True
    deadman_timeout_s: float = 5.0
    min_battery: int = 15  # %
    max_motor_temperature: int = 70  # °C. Unitree documents no limit, and the reading lags behind the winding.
