"""The supervisor alone, against a robot that does exactly as it is told."""

import math

import numpy as np
import pytest
from hypothesis import event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from bas_bringup import SHIPPED_MODELS
from bas_core import frames, go1
from bas_core.bundle import Bundle
from bas_core.faults import Cause, Response, Trouble
from bas_core.keys import Key
from bas_core.signals import Mode
from bas_go1_bridge.contacts import ContactDetector
from bas_go1_bridge.feed import Feed
from bas_go1_bridge.packets import MotorCommand, Reading
from bas_go1_bridge.settings import Settings
from bas_go1_bridge.supervisor import REQUESTS, Supervisor

BUNDLE = Bundle(SHIPPED_MODELS)
RECOVERY = BUNDLE.network("recovery")
# From Unitree's figures, written out.
LOW, HIGH = np.tile([-0.863, -0.663, -2.721], 4), np.tile([0.863, 2.966, -0.888], 4)
RATED = np.tile([23.7, 23.7, 35.55], 4)


def remote(keys):
    return b"\x55\x51" + int(keys).to_bytes(2, "little") + bytes(36)


def reading(now=0.0, **changes):
    joints = {name: np.zeros(12) for name in ("dq", "torque", "temperature", "overheated")}
    imu = {"quat": np.array([1.0, 0, 0, 0]), "gyro": np.zeros(3), "acceleration": np.zeros(3)}
    rest = {"q": go1.LYING_POSE, "foot_force": np.zeros(4), "charge": 80, "remote": remote(Key.R1)}
    return Reading(**{"tick_ms": round(1000 * now) % 2**32} | joints | imu | rest | changes)


class Bench:
    def __init__(self, recovery=RECOVERY, **changes):
        self.supervisor = Supervisor(BUNDLE.observer, recovery, Settings(**changes))
        self.now, self.q = 0.0, go1.LYING_POSE

    def step(self, seconds=0.02, packet=True, targets=go1.BRACED_POSE, trouble=None, **changes):
        self.now += seconds
        if packet:
            self.supervisor.take_reading(reading(self.now, **{"q": self.q} | changes), self.now)
        if targets is not None:
            self.supervisor.take_command(targets, trouble, self.now, self.now)
        command = self.supervisor.command(self.now)
        self.q = command.targets if command.stiff and self.supervisor.mode != Mode.BRAKING else self.q
        return command

    def wait(self, seconds, **changes):
        for _ in range(math.ceil(seconds / 0.025)):
            self.step(0.025, **changes)

    def reach(self, mode):
        self.wait(0.6)
        if mode != Mode.LIMP:
            self.supervisor.stand(self.now)
            self.wait(3.1)
        if mode == Mode.RUN:
            self.supervisor.run(self.now)
        assert self.supervisor.mode == mode
        return self


def numbers(size, limit):
    wild = st.one_of(st.floats(-limit, limit), st.floats())
    return st.one_of(*(st.lists(kind, min_size=size, max_size=size) for kind in (st.floats(-limit, limit), wild))).map(
        np.array
    )


FLAWS = st.one_of(
    st.fixed_dictionaries({name: strategy})
    for name, strategy in {
        "q": st.lists(st.floats(0, 1), min_size=12, max_size=12).map(
            lambda x: go1.JOINT_LOW + (go1.JOINT_HIGH - go1.JOINT_LOW) * x
        ),
        "dq": numbers(12, 60),
        "gyro": numbers(3, 30),
        "quat": st.one_of(numbers(4, 1), st.just(np.array([0.0, 1, 0, 0]))),
        "tick_ms": st.integers(0, 2**32 - 1),
        "charge": st.integers(0, 255),
        "temperature": numbers(12, 127).map(np.nan_to_num),
        "overheated": st.just(np.eye(12)[5]),
        "remote": st.one_of(st.just(bytes(40)), st.integers(0, 2**16 - 1).map(remote)),
        "targets": st.one_of(st.none(), numbers(12, 3), st.sampled_from([LOW, HIGH])),
        "trouble": st.sampled_from([Trouble(cause, "x") for cause in Cause if cause.response is Response.BRAKE]),
        "packet": st.just(False),
    }.items()
)


class Machine(RuleBasedStateMachine):
    """It keeps its own account of which faults have latched, and of what the operator has asked for."""

    @initialize(mode=st.sampled_from([Mode.RUN, Mode.STAND, Mode.LIMP]))
    def begin(self, mode):
        self.bench = Bench().reach(mode)
        self.supervisor, self.latched, self.mode = self.bench.supervisor, set(), mode
        step = self.bench.step
        self.bench.step = lambda *arguments, **changes: self.check(step(*arguments, **changes), changes.get("remote"))

    def check(self, command, keys=None, asked=()):
        supervisor = self.supervisor
        chords = {Key.L1 | Key.UP: ["stand"], Key.L1 | Key.RIGHT: ["run"], Key.L1 | Key.LEFT: ["clear"]}
        asked = chords.get(int.from_bytes(keys[2:4], "little") & ~1, ()) if keys else asked
        assert "clear" in asked or self.latched <= set(supervisor.faults)
        assert "stand" in asked or self.mode != Mode.LIMP or supervisor.mode == Mode.LIMP
        assert "run" in asked or self.mode == Mode.RUN or supervisor.mode != Mode.RUN
        self.latched, self.mode = set(supervisor.faults), supervisor.mode
        assert not (self.latched and self.mode == Mode.RUN)

        last = supervisor.feed.reading
        assert ((command.targets >= LOW) & (command.targets <= HIGH)).all()
        assert ((command.kp >= 0) & (command.kp <= 90)).all() and 0 < command.kd <= 3
        torque = command.kp * (command.targets - last.q) - command.kd * last.dq
        assert (np.abs(torque) <= np.maximum(RATED, np.abs(command.kd * last.dq)) + 1e-6).all()
        if self.mode == Mode.LIMP or any(cause.response is Response.DAMP for cause in self.latched):
            assert not command.kp.any() and command.kd == 3
        event(self.mode.name)
        return command

    @rule(name=st.sampled_from(REQUESTS))
    def request(self, name):
        refusal = self.supervisor.requests[name](self.bench.now)
        assert refusal is None or len(refusal) > 10
        assert name != "estop" or Cause.ESTOP in self.supervisor.faults
        self.check(self.supervisor.command(self.bench.now), asked=[name] * (refusal is None))

    @rule()
    def recover(self):
        for name, seconds in (("clear", 0.6), ("stand", 3.1), ("run", 0.0)):
            self.request(name)
            self.bench.wait(seconds)

    @rule(seconds=st.sampled_from([0.0, 0.002, 0.02, 0.059, 0.061, 0.3, 10.0, 3600.0]), flaw=FLAWS)
    def step_the_clock(self, seconds, flaw):
        self.bench.step(seconds, **flaw)

    @rule(seconds=st.sampled_from([0.02, 0.1, 0.4, 1.5]), flaw=st.one_of(st.just({}), FLAWS))
    def go_on(self, seconds, flaw):
        self.bench.wait(seconds, **flaw)

    @rule(keys=st.sampled_from([Key.L1 | key for key in (Key.UP, Key.RIGHT, Key.DOWN, Key.LEFT)] + [Key.L2 | Key.B]))
    def press(self, keys):
        self.bench.wait(0.4, remote=remote(keys | Key.R1))
        assert keys != Key.L2 | Key.B or Cause.ESTOP in self.supervisor.faults

    @invariant()
    def every_motion_ends(self):
        assert self.mode in (Mode.LIMP, Mode.STAND, Mode.RUN) or self.bench.now - self.supervisor.since < 3.01


TestMachine = Machine.TestCase
TestMachine.settings = settings(max_examples=60, stateful_step_count=25, deadline=None, derandomize=True, database=None)
TestMachine.pytestmark = [pytest.mark.filterwarnings("ignore::RuntimeWarning")]  # arithmetic on the infinities


def test_a_target_two_radians_away_asks_for_the_rated_torque_and_no_more():
    q = go1.STANDING_POSE
    command = MotorCommand.limited(q + np.tile([0, 2, 0], 4), 30.0, 0.625, reading(q=q))
    np.testing.assert_allclose(command.kp * (command.targets - q), np.tile([0, 23.7, 0], 4), atol=1e-6)


@pytest.mark.parametrize(
    ("flaw", "said"),
    [
        ({"torque": np.tile([0, 0, 5.0], 4)}, "motors push although they are damped"),
        ({"quat": frames.from_rotation_vector(np.array([0.87, 0, 0]))}, "tilted by 50 degrees"),
        ({"q": np.tile([0, 4.0, -2.7], 4)}, "FR_thigh_joint is far out"),
        ({"charge": 0}, "not reported"),
        ({"quat": np.zeros(4)}, "no orientation"),
        ({"q": np.tile([0, 1.0, 2.7], 4)}, "FR_calf_joint reads 2.7"),
    ],
)
def test_a_refusal_to_stand_says_why(flaw, said):
    bench = Bench()
    bench.wait(1.0, **flaw)
    assert said in bench.supervisor.stand(bench.now)
    assert not bench.step().stiff and not bench.supervisor.faults


@pytest.mark.parametrize("flaw", [{"quat": np.array([0.0, 1, 0, 0])}, {"overheated": np.ones(12)}, {"charge": 0}])
def test_one_wrong_packet_is_not_believed(flaw):
    bench = Bench().reach(Mode.RUN)
    bench.step(0.002, **flaw)
    bench.wait(0.1)
    assert bench.supervisor.mode == Mode.RUN


def test_a_robot_whose_legs_never_come_to_rest_still_lies_down_within_four_seconds():
    bench = Bench().reach(Mode.RUN)
    bench.supervisor.end("test", began := bench.now)
    while bench.step(q=go1.BRACED_POSE + 0.3 * math.sin(20 * bench.now)).stiff:
        assert bench.now - began < 3.5


def test_a_brake_policy_that_gives_nan_leaves_the_robot_standing():
    bench = Bench(lambda batch: np.full((1, 12), np.nan)).reach(Mode.RUN)
    bench.supervisor.stop(bench.now)
    command = bench.step()
    assert command.stiff and np.isfinite(command.targets).all() and Cause.IMPOSSIBLE in bench.supervisor.faults


def test_the_dead_man_time_runs_slower_while_the_robot_stands():
    bench = Bench(deadman_timeout_s=2.0).reach(Mode.RUN)
    bench.wait(5.0)
    assert bench.supervisor.mode == Mode.RUN


def test_a_chord_that_is_down_from_the_start_does_nothing():
    bench = Bench()
    bench.wait(2.0, remote=remote(Key.L1 | Key.UP))
    assert bench.supervisor.mode == Mode.LIMP and not bench.supervisor.refusal


@pytest.mark.parametrize("rate", [0.99, 1.0, 1.01])
def test_a_robots_clock_may_drift_wrap_and_restart(rate):
    feed = Feed()
    assert all(feed.take(reading(2**32 / 1000 - 50 + rate * now), now) for now in np.arange(0, 100, 0.05))
    taken = [feed.take(reading(now - 100), now) for now in np.arange(100, 110, 0.05)]
    assert not any(taken[:90]) and all(taken[110:])


@pytest.mark.parametrize("minutes", [10, 20])
def test_contacts_are_right_with_offsets_that_drift_through_a_long_stand_and_after_a_glitch(minutes):
    detector, offsets, stood = ContactDetector(), np.array([0, 35, 110, -20]), 3000 * minutes
    for tick in range(stood + 1000):
        stepping = not 100 <= tick < stood
        loaded = (np.arange(4) + tick // 10) % 2 == 1 if stepping else np.ones(4, bool)
        force = offsets + tick / 1000 * np.array([1, -1, 1, -1]) + 120 * loaded
        detector.update(force * (tick != stood + 500), stepping, 0.02 * tick)
        # Drift that came under load shows only once the feet are lifted.
        assert tick < 20 or 0 <= tick - stood < 110 or tick == stood + 500 or (detector.contacts == loaded).all()


def test_one_packet_with_a_tick_from_the_future_costs_no_other():
    feed = Feed()
    assert all(feed.take(reading(now + 99 * (step == 50)), now) for step, now in enumerate(np.arange(0, 1, 0.002)))


def test_r1_that_has_not_changed_for_half_a_minute_does_not_count_even_at_rest():
    bench = Bench().reach(Mode.STAND)
    bench.wait(30.0)
    assert "radio may be lost" in bench.supervisor.run(bench.now)
    bench.step(remote=remote(Key.R1 | Key.L1))
    assert bench.supervisor.run(bench.now) is None


@pytest.mark.parametrize("name", ["estop", "stop", "lie"])
def test_no_stop_is_called_done_when_the_robot_cannot_have_heard_it(name):
    bench = Bench().reach(Mode.STAND)
    bench.step(0.1, packet=False)
    assert "may not have heard" in bench.supervisor.requests[name](bench.now)


def test_it_does_not_stand_before_every_node_has_answered_a_tick():
    bench = Bench()
    bench.wait(0.6, targets=None)
    bench.step(trouble=Trouble(Cause.SILENT, "the shield is silent"))
    assert "warmed up" in bench.supervisor.stand(bench.now) and bench.supervisor.mode == Mode.LIMP
    bench.step(trouble=Trouble(Cause.WARMING_UP, "the history is not yet full"))
    assert bench.supervisor.stand(bench.now) is None
