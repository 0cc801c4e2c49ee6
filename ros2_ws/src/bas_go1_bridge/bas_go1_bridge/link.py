"""Unitree's SDK, with its surprises taken out."""

import fcntl
import ipaddress
import socket
import tempfile
from pathlib import Path

import numpy as np
from unitree_legged_sdk import robot_interface as sdk

from bas_core.errors import BadInputError
from bas_go1_bridge.packets import MotorCommand, Reading

_LOW_LEVEL, _SERVO_MODE = 0xFF, 0x0A
_MOST_QUEUED = 1000  # packets; bounds the time that one `receive` takes


class Link:
    def __init__(self, address: str, port: int, local_port: int) -> None:
        try:
            ipaddress.IPv4Address(address)
        except ValueError as error:
            raise BadInputError(f"the robot's address must be numeric IPv4, not {address!r}") from error
        # If its port is taken the SDK silently binds another, and two programs would drive one robot.
        self._lock = (Path(tempfile.gettempdir()) / f"bas-go1-{address}-{port}.lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind(("", local_port))
        except OSError as error:
            self._lock.close()
            raise BadInputError(f"another program holds the link to the robot or port {local_port}; end it") from error
        self._udp = sdk.UDP(_LOW_LEVEL, local_port, address, port)
        self._command, self._state = sdk.LowCmd(), sdk.LowState()
        self._udp.InitCmdData(self._command)
        # Views, taken once: assigning to `motorCmd[i]` changes nothing, and each look-up is slow.
        self._motor_commands, self._motor_states = self._command.motorCmd[:12], self._state.motorState[:12]

    def send(self, command: MotorCommand) -> None:
        for motor, target in zip(self._motor_commands, command.targets.tolist(), strict=True):
            motor.mode, motor.q, motor.dq, motor.tau = _SERVO_MODE, target, 0.0, 0.0
            motor.Kp, motor.Kd = command.kp, command.kd
        self._udp.SetSend(self._command)
        self._udp.Send()

    def receive(self) -> Reading | None:
        """The newest packet since the last call, or None. The SDK alone would hand back the old one."""
        received = 0
        while received < _MOST_QUEUED and self._udp.Recv() == 0:
            received += 1
        if not received:
            return None
        state = self._state
        self._udp.GetRecv(state)
        q, dq, torque = np.array([(motor.q, motor.dq, motor.tauEst) for motor in self._motor_states]).T
        imu = state.imu
        return Reading(
            tick_ms=state.tick,
            quat=np.array(imu.quaternion),
            gyro=np.array(imu.gyroscope),
            acceleration=np.array(imu.accelerometer),
            q=q,
            dq=dq,
            torque=torque,
            foot_force=np.array(state.footForce, float),
        )
