"""The simulator's packets against Unitree's own SDK, over loopback."""

import select
import socket
import time

import numpy as np
import pytest

from bas_bringup.graph import in_simulation
from bas_core import go1
from bas_core.errors import BadInputError
from bas_go1_bridge.link import Link
from bas_go1_bridge.packets import DAMPING, MotorCommand
from bas_sim import wire
from bas_sim.firmware import Firmware
from bas_sim.robots import Robots
from bas_sim.world import full_world

# Unitree's order, written out: the index of each joint on the wire.
ON_THE_WIRE = [f"{leg}_{link}_joint" for leg in ("FR", "FL", "RR", "RL") for link in ("hip", "thigh", "calf")]


class Cable:
    def __init__(self, robot):
        ports = in_simulation("")[0].parameters
        self.ports = ports["robot_port"], ports["local_port"]
        self.robot = robot
        robot.bind(("127.0.0.1", self.ports[0]))
        self.link = Link("127.0.0.1", *self.ports)

    def down(self, command):
        self.link.send(command)
        assert select.select([self.robot], [], [], 10)[0]
        packet, self.peer = self.robot.recvfrom(2048)
        return packet

    def up(self, *packets):
        for packet in packets:
            self.robot.sendto(packet, self.peer)
        for _ in range(1000):
            if reading := self.link.receive():
                return reading
            time.sleep(0.01)
        raise TimeoutError


@pytest.fixture
def cable():
    with socket.socket(type=socket.SOCK_DGRAM) as robot:
        yield Cable(robot)


def state_at(tick_ms):
    state = np.zeros((), wire.STATE)
    state["tick_ms"] = tick_ms
    return state


def test_the_crc_of_four_zero_bytes():
    assert wire.crc(bytes(4)) == 0xC704DD7B


@pytest.mark.parametrize("index", range(12), ids=ON_THE_WIRE)
def test_one_target_moves_the_joint_of_that_name_and_comes_back(cable, index):
    robots = Robots(full_world(0), 1, np.random.default_rng(0))
    robots.place(np.array([0]), np.zeros((1, 3)), go1.STANDING_POSE)
    robots.position[0, 2] = 10.0  # in free fall, the joints bear no load
    firmware, moved = Firmware(robots), 0.3 * np.eye(12)[index]
    assert firmware.obey(cable.down(MotorCommand(go1.STANDING_POSE + moved, 70.0, 2.0)))
    for _ in range(300):
        packet = firmware.step()
    by_name = [robots.batch.joint(name).qpos[0, 0] for name in ON_THE_WIRE]
    np.testing.assert_allclose(by_name, go1.STANDING_POSE + moved, atol=0.01)
    np.testing.assert_allclose(cable.up(packet).q, by_name, atol=1e-6)


def test_the_trained_gains_arrive_exactly(cable):
    motors = wire.decode_command(cable.down(MotorCommand(go1.STANDING_POSE, 30.0, 0.625)))
    assert (motors["mode"] == 0x0A).all() and not motors["torque"].any() and not motors["dq"].any()
    assert (motors["kp"] == 30 * 32).all() and (motors["kd"] == 10).all()


def test_every_field_of_a_state_arrives(cable):
    state, values = state_at(123456), np.arange(12) / 4
    state["quat"], state["gyro"], state["acceleration"] = (0.5, -0.5, 0.25, 1), (1, 2, 3), (4, 5, 6)
    state["motors"]["dq"], state["motors"]["torque"], state["foot_force"] = -values, 256 * values, (7, -8, 9, 10)
    cable.down(DAMPING)
    reading = cable.up(wire.encode_state(state))
    assert reading.tick_ms == 123456
    assert [*reading.quat, *reading.gyro, *reading.acceleration] == [0.5, -0.5, 0.25, 1, 1, 2, 3, 4, 5, 6]
    assert [*reading.dq, *reading.torque, *reading.foot_force] == [*-values, *values, 7, -8, 9, 10]


def test_old_and_corrupt_states_are_never_handed_on(cable):
    cable.down(DAMPING)
    assert cable.link.receive() is None
    one, two, three = (wire.encode_state(state_at(tick)) for tick in (1, 2, 3))
    assert cable.up(one[:100] + b"\x01" + one[101:], two).tick_ms == 2
    assert cable.link.receive() is None
    assert cable.up(three).tick_ms == 3


def test_a_damaged_command_is_ignored(cable):
    packet, rng = cable.down(DAMPING), np.random.default_rng(0)
    assert wire.decode_command(packet) is not None
    for at in rng.integers(608, size=200):
        assert wire.decode_command(packet[:at] + bytes([packet[at] ^ 1 << rng.integers(8)]) + packet[at + 1 :]) is None
        assert wire.decode_command(packet[:at]) is None


def test_a_second_program_cannot_take_the_link(cable):
    robot_port, local_port = cable.ports
    for ports in ((robot_port, 0), (robot_port + 1, local_port)):
        with pytest.raises(BadInputError, match="another program"):
            Link("127.0.0.1", *ports)
