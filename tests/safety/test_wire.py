"""The simulator's packets against Unitree's own SDK, over loopback."""

import select
import socket
import time

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bas_bringup.graph import in_simulation
from bas_core import go1
from bas_core.errors import BadInputError
from bas_go1_bridge.link import Link
from bas_go1_bridge.packets import DAMPING, MotorCommand
from bas_sim import wire
from bas_sim.faults import Faults
from bas_sim.firmware import Firmware
from bas_sim.robots import Robots
from bas_sim.world import full_world

# Unitree's order, written out: the index of each joint on the wire.
ON_THE_WIRE = [f"{leg}_{link}_joint" for leg in ("FR", "FL", "RR", "RL") for link in ("hip", "thigh", "calf")]
SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def floats(size, **bounds):
    return arrays(np.float32, size, elements=st.floats(width=32, **bounds))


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
    firmware, moved = Firmware(robots, Faults()), 0.3 * np.eye(12)[index]
    assert firmware.obey(cable.down(MotorCommand(go1.STANDING_POSE + moved, np.full(12, 70.0), 2.0)))
    for _ in range(300):
        packet = firmware.step(0.0)
    by_name = [robots.batch.joint(name).qpos[0, 0] for name in ON_THE_WIRE]
    np.testing.assert_allclose(by_name, go1.STANDING_POSE + moved, atol=0.01)
    np.testing.assert_allclose(cable.up(packet).q, by_name, atol=1e-6)


@SEEDED
@given(targets=floats(12), kp=arrays(int, 12, elements=st.integers(0, 100 * 32)), kd=st.integers(0, 5 * 16))
def test_any_command_arrives_as_the_sdk_was_given_it(cable, targets, kp, kd):
    command = MotorCommand(targets, kp / 32, kd / 16)
    packet = cable.down(command)
    motors = wire.decode_command(packet)
    np.testing.assert_array_equal(motors["q"], targets)
    assert (motors["kp"] == kp).all() and (motors["kd"] == kd).all()
    assert (motors["mode"] == 0x0A).all() and not motors["torque"].any() and not motors["dq"].any()
    assert cable.link.encode(command) == packet


@SEEDED
@given(
    sensed=floats(34),
    counts=arrays(np.int16, 16),
    heat=arrays(np.int8, 12),
    modes=arrays(np.uint8, 12, elements=st.sampled_from([0, 8, 10])),
    tick=st.integers(0, 2**32 - 1),
    keys=st.integers(0, 2**16 - 1),
    charge=st.integers(0, 255),
)
def test_any_state_arrives_as_the_robot_sent_it(cable, sensed, counts, heat, modes, tick, keys, charge):
    state = state_at(tick)
    motors = state["motors"]
    state["quat"], state["gyro"], state["acceleration"], motors["q"], motors["dq"] = np.split(sensed, [4, 7, 10, 22])
    motors["torque"], state["foot_force"], motors["temperature"], motors["mode"] = counts[:12], counts[12:], heat, modes
    state["keys"], state["charge"] = keys, charge
    cable.down(DAMPING)
    got = cable.up(wire.encode_state(state))
    np.testing.assert_array_equal([*got.quat, *got.gyro, *got.acceleration, *got.q, *got.dq], sensed)
    assert [*(256 * got.torque), *got.foot_force] == counts.tolist()
    assert (got.temperature == heat).all() and (got.overheated == (modes == 8)).all()
    assert (got.tick_ms, got.charge, got.remote) == (tick, charge, bytes([0, 0, keys % 256, keys // 256]) + bytes(36))


@SEEDED
@given(at=st.integers(0, 799), flip=st.integers(1, 255), junk=st.binary(max_size=900))
def test_no_damaged_state_is_handed_on(cable, at, flip, junk):
    cable.down(DAMPING)
    packet, damaged = wire.encode_state(state_at(at)), cable.link.damaged
    for bad in (packet[:at] + bytes([packet[at] ^ flip]) + packet[at + 1 :], packet[:at], junk):
        cable.robot.sendto(bad, cable.peer)
        assert select.select([cable.link.socket], [], [], 10)[0]
        assert cable.link.receive() is None
    assert cable.link.damaged == damaged + 3 and cable.up(packet).tick_ms == at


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
    for ports, said in (((robot_port, 0), "another bridge"), ((robot_port + 1, local_port), f"port {local_port}")):
        with pytest.raises(BadInputError, match=said):
            Link("127.0.0.1", *ports)
