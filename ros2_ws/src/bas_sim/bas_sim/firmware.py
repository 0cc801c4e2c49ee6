"""One simulated Go1 as its packets show it."""

import numpy as np

from bas_core import frames, go1
from bas_sim import wire
from bas_sim.robots import Robots
from bas_sim.world import FULL_TIMESTEP_S

_FOOT_COUNTS_PER_N = 5.0
_FOOT_OFFSETS = np.array([0, 35, 110, -20])  # a real robot's sensors each have their own


class Firmware:
    """It lies damped until the first command, and holds the last one if they stop."""

    def __init__(self, robots: Robots) -> None:
        self._robots = robots
        self._command = (np.zeros(12), np.zeros(12), np.full(12, go1.DAMPING_KD), np.zeros(12))
        self._state = np.zeros((), wire.STATE)
        self._state["motors"]["temperature"] = 30
        self.steps = 0

    @property
    def time_s(self) -> float:
        return self.steps * FULL_TIMESTEP_S

    def obey(self, packet: bytes) -> bool:
        """False for a packet that is no valid command."""
        if (motors := wire.decode_command(packet)) is None:
            return False
        on = motors["mode"] == wire.SERVO_MODE
        kp = on * (motors["q"] != np.float32(wire.NO_POSITION)) * motors["kp"] * go1.KP_STEP
        kd = on * (motors["dq"] != wire.NO_VELOCITY) * motors["kd"] * go1.KD_STEP
        self._command = (motors["q"], kp, kd, on * motors["torque"] * wire.TORQUE_STEP + kd * motors["dq"])
        self._state["motors"]["mode"] = motors["mode"]
        return True

    def step(self) -> bytes:
        """Advance 2 ms, and return the state packet."""
        robots, state = self._robots, self._state
        before = robots.velocity[0].copy()
        robots.drive(FULL_TIMESTEP_S, *self._command)
        self.steps += 1
        state["quat"], state["gyro"] = robots.imu_quat()[0], robots.angular_velocity[0]
        acceleration = (robots.velocity[0] - before) / FULL_TIMESTEP_S - robots.gravity[0]
        state["acceleration"] = frames.to_body(robots.quat[0], acceleration)
        motors = state["motors"]
        motors["q"], motors["dq"], motors["torque"] = (
            robots.q[0],
            robots.dq[0],
            robots.torque[0] / wire.TORQUE_STEP,
        )
        state["foot_force"] = np.minimum(_FOOT_COUNTS_PER_N * robots.foot_force[0] + _FOOT_OFFSETS, 2**15 - 1)
        state["tick_ms"] = round(1000 * self.time_s) % 2**32
        return wire.encode_state(state)
