"""Unitree's SDK, with its surprises taken out."""

import contextlib
import ipaddress
import os
import socket
from itertools import chain
from operator import attrgetter

import numpy as np
from unitree_legged_sdk import robot_interface as sdk

from bas_core.errors import BadInputError
from bas_core.locks import try_lock
from bas_go1_bridge.packets import MotorCommand, Reading

_LOW_LEVEL, _SERVO_MODE, _OVERHEATED_MODE = 0xFF, 0x0A, 0x08
_MOTOR_FIELDS = attrgetter("q", "dq", "tauEst", "temperature", "mode")


class Link:
    def __init__(self, address: str, port: int, local_port: int) -> None:
        try:
            self.on_loopback = ipaddress.IPv4Address(address).is_loopback
        except ValueError as error:
            raise BadInputError(f"the robot's address must be numeric IPv4, not {address!r}") from error
        if not (lock := try_lock(f"go1-{address}-{port}")):
            raise BadInputError(f"another bridge is driving the robot at {address}; end it first")
        self.lock, self.robot = lock, (address, port)
        # If its port is taken the SDK silently binds another, and two programs would drive one robot.
        try:
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind(("", local_port))
            self._udp = sdk.UDP(_LOW_LEVEL, local_port, address, port)
            self.socket = _socket_on(local_port)
        except OSError as error:
            lock.close()
            raise BadInputError(
                f"another program holds UDP port {local_port}, and may be driving the robot; end it first"
            ) from error
        self.damaged = 0  # packets that failed the SDK's checks
        self._command, self._state = sdk.LowCmd(), sdk.LowState()
        self._udp.InitCmdData(self._command)
        # Views, taken once: assigning to `motorCmd[i]` changes nothing, and each look-up is slow.
        self._motor_commands, self._motor_states = self._command.motorCmd[:12], self._state.motorState[:12]
        self._imu, self._battery = self._state.imu, self._state.bms
        self._gains: tuple[list[float], float] | None = None
        for motor in self._motor_commands:
            motor.mode, motor.dq, motor.tau = _SERVO_MODE, 0.0, 0.0

    def send(self, command: MotorCommand) -> None:
        self._send(command, self._udp)

    def encode(self, command: MotorCommand) -> bytes:
        """The SDK shows a packet only by sending it, so it sends this one to us."""
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as tap:
            tap.bind(("127.0.0.1", 0))
            tap.settimeout(5.0)
            self._send(command, sdk.UDP(_LOW_LEVEL, 0, *tap.getsockname()))
            return tap.recv(2048)

    def receive(self) -> Reading | None:
        """The last packet that came since the last call, if it is whole. The SDK alone would hand back the old one."""
        try:  # the SDK does not tell an empty socket from a bad packet
            self.socket.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError:
            return None
        if self._udp.Recv() == 0:  # it empties the socket
            return self._read()
        self.damaged += 1
        return None

    def _send(self, command: MotorCommand, udp: sdk.UDP) -> None:
        for motor, target in zip(self._motor_commands, command.targets.tolist(), strict=True):
            motor.q = target
        if (gains := (command.kp.tolist(), command.kd)) != self._gains:
            self._gains = gains
            for motor, kp in zip(self._motor_commands, gains[0], strict=True):
                motor.Kp, motor.Kd = kp, command.kd
        udp.SetSend(self._command)
        udp.Send()

    def _read(self) -> Reading:
        state = self._state
        self._udp.GetRecv(state)
        motors = np.fromiter(chain.from_iterable(map(_MOTOR_FIELDS, self._motor_states)), float, 60)
        q, dq, torque, temperature, mode = motors.reshape(12, 5).T.copy()
        imu = self._imu
        return Reading(
            tick_ms=state.tick,
            quat=np.array(imu.quaternion),
            gyro=np.array(imu.gyroscope),
            acceleration=np.array(imu.accelerometer),
            q=q,
            dq=dq,
            torque=torque,
            foot_force=np.array(state.footForce, float),
            temperature=temperature,
            overheated=mode == _OVERHEATED_MODE,
            charge=self._battery.SOC,
            remote=bytes(state.wirelessRemote),
        )


def _socket_on(port: int) -> socket.socket:
    """A second handle on this process's UDP socket with that port. The SDK keeps its own private."""
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/self/fd/{name}").startswith("socket:"):
                found = socket.socket(fileno=os.dup(int(name)))
                if (found.family, found.type) == (socket.AF_INET, socket.SOCK_DGRAM) and found.getsockname()[1] == port:
                    return found
                found.close()
    raise OSError(f"the SDK did not get port {port}")
