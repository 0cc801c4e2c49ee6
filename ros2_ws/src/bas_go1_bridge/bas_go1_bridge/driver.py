"""The 500 Hz loop between the robot and the supervisor.

It has a process to itself, with no ROS and no threads: publishing a message can block for a second when another
node joins or dies, and so can writing to a terminal.
"""

import math
import time
from collections.abc import Callable

import numpy as np

from bas_core.bundle import Bundle
from bas_core.errors import BadInputError
from bas_core.faults import Cause, Trouble
from bas_core.interrupts import Interrupts
from bas_core.signals import Mode
from bas_go1_bridge.channel import SENSED, Channel, Command, Reply, Request, Setup, Tick
from bas_go1_bridge.guard import PATIENCE_S, Guard
from bas_go1_bridge.link import Link
from bas_go1_bridge.packets import DAMPING, Reading
from bas_go1_bridge.report import Report
from bas_go1_bridge.supervisor import Supervisor
from bas_go1_bridge.ticker import Ticker

_PERIOD_S = 0.002
_STALL_S, _CATCH_UP_S = 0.03, 0.005
_REPORT_S, _NODE_PATIENCE_S = 0.5, 3.0
# In lockstep the wall clock must not matter, so it is waited on for far longer than a busy computer explains.
_LOCKSTEP_PATIENCE_S, _LOCKSTEP_WAIT_S, _LOCKSTEP_WAITS = 5.0, 1.0, 5
Clock = Callable[[], float]


class Driver:
    def __init__(self, setup: Setup, node: Channel, now: Clock = time.monotonic, stamp: Clock = time.time) -> None:
        """Every time-out is on `now`. `stamp` is for headers."""
        bundle = Bundle(setup.models)
        self.supervisor = Supervisor(bundle.observer, bundle.network("recovery"), setup.settings)
        self._link, self._node = Link(setup.address, setup.port, setup.local_port), node
        if (setup.auto_arm or setup.lockstep) and not self._link.on_loopback:
            raise BadInputError("auto_arm and lockstep are only for a simulated robot, on 127.0.0.1")
        self._lockstep, self._robot_time_s, self._waits = setup.lockstep, 0.0, 0
        self._now, self._stamp = (lambda: self._robot_time_s,) * 2 if setup.lockstep else (now, stamp)
        self._arming = ["stand", "run"] if setup.auto_arm else []
        self._ticker = Ticker(bundle.spec.tick_s)
        self._unserved = 0  # turns of the loop since the node last spoke
        self._guard: Guard | None = None
        self._exchanged_at, self._heard_at = math.inf, time.monotonic()
        self._reported: tuple[object, ...] = ()
        self._reported_at = -math.inf

    def work(self) -> None:
        """Until it is told to end and the robot is limp. However it ends, the last that the robot hears is damping."""
        self._guard = Guard(self._link, _LOCKSTEP_PATIENCE_S if self._lockstep else PATIENCE_S)
        try:
            due = time.monotonic()
            while not (self.supervisor.ending and self._may_leave()):
                self._unserved += not self._lockstep
                if self._unserved > _NODE_PATIENCE_S / _PERIOD_S:  # in turns, so that a stall of ours does not count
                    self._give_up("the bridge's ROS node has frozen", self._now())
                self.exchange()
                due = max(due + _PERIOD_S, time.monotonic())
                while self.serve(max(due - time.monotonic(), 0.0)) and time.monotonic() < due:
                    if not self._lockstep:
                        self.exchange()
        finally:
            self._link.send(DAMPING)
            self._guard.close()

    def exchange(self) -> None:
        """Take in what the robot has sent, begin a tick if one is due, and send a command."""
        supervisor, reading = self.supervisor, self._link.receive()
        if reading:
            self._heard_at, self._robot_time_s = time.monotonic(), reading.tick_ms / 1000
        now = self._now()
        if now - self._exchanged_at > _STALL_S and not self._lockstep:
            # The robot may speak only when spoken to. A stall of our own must not pass for its silence.
            self._link.send(supervisor.sent)
            time.sleep(_CATCH_UP_S)
            reading, now = self._link.receive() or reading, self._now()
        self._exchanged_at = now
        sound = reading and supervisor.take_reading(reading, now)
        self._take_initiative(now)
        if reading and sound and self._ticker.is_due(now):
            self._begin_tick(reading, now)
            self._await_answer()
        command = supervisor.command(now)
        if self._guard and not self._guard.beat(command.stiff):
            self._give_up("the guard process is dead or frozen", now)
        if reading or not (self._lockstep and self._ticker.tick):  # there the simulator steps once for each packet
            self._link.send(command)
        self._report(now)

    def serve(self, wait_s: float) -> bool:
        """Take one message from the node; False if none came."""
        message, supervisor, now = self._node.receive(wait_s), self.supervisor, self._now()
        self._unserved *= message is None
        if isinstance(message, Request):
            self._arming = []
            self._node.send(Reply(supervisor.requests[message.name](now), supervisor.mode))
        elif isinstance(message, Command) and (asked_at := self._ticker.time_of(message.tick)) is not None:
            supervisor.take_command(np.array(message.targets), message.trouble, asked_at, now)
            if not message.trouble or message.trouble.cause is not Cause.SILENT:
                self._ticker.answer(message.tick)
                self._waits = 0
        return message is not None

    def _begin_tick(self, reading: Reading, now: float) -> None:
        supervisor, ticker = self.supervisor, self._ticker
        latency_s = ticker.begin(now, supervisor.mode == Mode.RUN)
        sensed = SENSED.pack(
            **vars(supervisor.state()),
            acceleration=reading.acceleration[None],
            torque=reading.torque[None],
            foot_force=reading.foot_force[None],
            sticks=np.array([supervisor.remote.sticks]),
        )
        mode = int(supervisor.mode)
        self._node.send(
            Tick(ticker.tick, self._stamp(), mode, sensed.tobytes(), reading.charge, reading.remote, latency_s)
        )

    def _take_initiative(self, now: float) -> None:
        supervisor = self.supervisor
        if Interrupts.insisted:
            supervisor.trip(Trouble(Cause.ESTOP, "Ctrl-C was pressed again"), now)
        if Interrupts.interrupted():
            supervisor.end("told to end", now)
        if not self._node.open:
            self._give_up("the bridge's ROS node has died", now)
        if supervisor.faults:
            self._arming = []
        if self._arming:
            refusal = supervisor.requests[self._arming[0]](now)
            self._arming = self._arming if refusal else self._arming[1:]

    def _give_up(self, why: str, now: float) -> None:
        self.supervisor.trip(Trouble(Cause.BRIDGE, why), now)
        self.supervisor.end(why, now)

    def _may_leave(self) -> bool:
        """In lockstep, time stands still once the simulator has gone."""
        return self.supervisor.mode == Mode.LIMP or time.monotonic() - self._heard_at > _LOCKSTEP_PATIENCE_S

    def _await_answer(self) -> None:
        ticker, deadline = self._ticker, time.monotonic() + _LOCKSTEP_WAIT_S
        while self._lockstep and 0 < ticker.answered < ticker.tick and self._waits < _LOCKSTEP_WAITS:
            if self.supervisor.ending or not self.serve(max(deadline - time.monotonic(), 0.0)):
                self._waits += 1
                return

    def _report(self, now: float) -> None:
        supervisor, ticker = self.supervisor, self._ticker
        news = (supervisor.mode, supervisor.refusal, *supervisor.faults)
        if news != self._reported or now - self._reported_at >= _REPORT_S:
            self._reported, self._reported_at = news, now
            bad_packets = self._link.damaged + supervisor.feed.rejected
            counts = {"ticks": ticker.run_ticks, "late_ticks": ticker.late_ticks, "bad_packets": bad_packets}
            self._node.send(Report.of(supervisor, counts, now, self._stamp()))
