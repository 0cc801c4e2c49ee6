"""The state machine that has the last word on the motors. It has no ROS in it, and is given its clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.bundle import Network
from bas_core.faults import Cause, Response, Trouble
from bas_core.observations import Observer
from bas_core.rest import AT_REST_S
from bas_core.signals import Mode, RobotState
from bas_go1_bridge import ramps
from bas_go1_bridge.brake import Brake
from bas_go1_bridge.contacts import ContactDetector
from bas_go1_bridge.feed import Feed
from bas_go1_bridge.hazards import Hazards
from bas_go1_bridge.orders import Orders
from bas_go1_bridge.packets import DAMPING, MotorCommand, Reading
from bas_go1_bridge.readiness import why_unfit
from bas_go1_bridge.remote import STOP, Remote, asks_estop
from bas_go1_bridge.settings import Settings

REQUESTS = ("stand", "run", "lie", "stop", "estop", "clear")
_LONGEST_BRAKE_S = 2.2  # in a harness the policy never comes to rest. With lying down, it must fit in 4 s.
_IGNORED, _IGNORED_S = 0.6, 0.1  # rad from a target, and for how long; the heaviest load explains 0.4
_REMOTE_ESTOP = Trouble(Cause.ESTOP, "L2 + B is pressed on the remote")


@dataclass(frozen=True)
class Fault:
    trouble: Trouble
    at: float


class Supervisor:
    """A request returns None if it is granted, and otherwise the reason why not. Those that stop are never refused,
    but say so if they may not have reached the robot.
    """

    def __init__(self, observer: Observer, recovery: Network, settings: Settings) -> None:
        self.settings, self._spec = settings, observer.spec
        self.feed, self.orders, self.remote = Feed(), Orders(), Remote(settings.deadman_timeout_s)
        self._hazards, self._contacts, self._brake = Hazards(settings), ContactDetector(), Brake(observer, recovery)
        self.mode, self.reason, self.since = Mode.LIMP, "started", -math.inf
        self.faults: dict[Cause, Fault] = {}
        self.refusal = ""  # of the last chord, which has no caller to tell
        self.sent = DAMPING
        self.requests: dict[str, Callable[[float], str | None]] = {name: getattr(self, name) for name in REQUESTS}
        self._ramp = ramps.Ramp(go1.BRACED_POSE)
        self._then_lie, self.ending = False, ""
        self._followed_at = -math.inf

    # What comes in

    def take_reading(self, reading: Reading, now: float) -> bool:
        """False for a packet that counts as lost. An emergency stop is believed even from one of those."""
        if asks_estop(reading.remote):
            self.trip(_REMOTE_ESTOP, now)
        if not self.feed.take(reading, now):
            return False
        self._hazards.update(reading, now)
        moving = self.mode == Mode.RUN and not self.feed.at_rest
        self._contacts.update(reading.foot_force, moving, now)
        if name := self.remote.update(reading.remote, moving, now):
            refusal = self.requests[name](now)
            self.refusal = f"`{name}` from the remote was refused: {refusal}" if refusal else ""
        self._watch(now)
        return True

    def take_command(self, targets: Floats, trouble: Trouble | None, asked_at: float, now: float) -> None:
        if self.mode == Mode.RUN and trouble and trouble.cause.response is Response.REFUSE:
            return  # it answers a tick from before `run`
        self.orders.take(targets, trouble, asked_at, now)
        if self.mode == Mode.RUN and (trouble := self.orders.trouble(now)):
            self.trip(trouble, now)

    def trip(self, trouble: Trouble, now: float) -> None:
        """Latch a fault, and answer it."""
        self.faults.setdefault(trouble.cause, Fault(trouble, now))
        responses = {Response.BRAKE: self._halt, Response.LIE: self._lie_down, Response.DAMP: self._damp}
        responses[trouble.cause.response](trouble.detail, now)

    def end(self, reason: str, now: float) -> None:
        """Lie down, and never stand again."""
        self.ending = reason
        self._lie_down(reason, now)

    # Requests

    def stand(self, now: float) -> str | None:
        if self.mode == Mode.LOWERING or self._then_lie:
            return "the robot is lying down; wait until it is limp"
        if self.mode != Mode.LIMP:
            self._halt("asked", now)
            return None
        if refusal := self._why_locked() or self._why_hazardous(now) or why_unfit(self.feed, self.since, now):
            return refusal
        if not self.orders.heard:
            return "the other nodes have not yet answered, so their models may not be warmed up; wait"
        assert self.feed.reading
        # It stays in `rising` until the estimator's history holds nothing but standing.
        self._ramp = ramps.rise(self.feed.reading.q, self._spec.history_steps * self._spec.tick_s)
        self._followed_at = now
        self._enter(Mode.RISING, "asked", now)
        return None

    def run(self, now: float) -> str | None:
        if refusal := self._why_locked():
            return refusal
        if self.mode == Mode.RUN:
            return None
        if self.mode != Mode.STAND:
            return f"the robot is {self.mode.name.lower()}; it must stand first"
        if trouble := self.orders.trouble(now):
            return str(trouble)
        if refusal := self._why_hazardous(now) or self._why_unattended():
            return refusal
        self._enter(Mode.RUN, "asked", now)
        return None

    def lie(self, now: float) -> str | None:
        self._lie_down("asked", now)
        return self._why_unheard(now)

    def stop(self, now: float) -> str | None:
        if self.mode == Mode.RISING:
            self._lie_down("asked to stop while rising", now)
        self._halt("asked", now)
        return self._why_unheard(now)

    def estop(self, now: float) -> str | None:
        self.trip(Trouble(Cause.ESTOP, "an emergency stop was asked for"), now)
        return self._why_unheard(now)

    def clear(self, now: float) -> str | None:
        """It moves nothing. A camera cannot prove itself from the floor, so only a standing robot waits for it."""
        if self.faults and self.mode not in (Mode.LIMP, Mode.STAND):
            return f"the robot is still {self.mode.name.lower()}; wait"
        if self.ending:
            return self._why_locked()
        lasting = [
            *self.hazards(now),
            self.orders.trouble(now) if self.mode == Mode.STAND else None,
            _REMOTE_ESTOP if asks_estop(self.remote.block) else None,
        ]
        if trouble := next((trouble for trouble in lasting if trouble and trouble.cause in self.faults), None):
            return f"the cause has not gone: {trouble}"
        self.faults = {}
        return None

    # What goes out

    def command(self, now: float) -> MotorCommand:
        """What the motors must be told now."""
        self._watch(now)
        self._advance(now)
        reading, spec, elapsed_s = self.feed.reading, self._spec, now - self.since
        if self.mode == Mode.LIMP or reading is None:
            self.sent = DAMPING
        elif self.mode in (Mode.RUN, Mode.BRAKING):
            braked = self._brake.targets if self._brakes(now) else None
            targets = self.orders.targets if braked is None else braked
            self.sent = MotorCommand.limited(targets, spec.kp, spec.kd, reading)
        else:
            targets, kp = self._ramp.targets(elapsed_s), self._ramp.kp(elapsed_s)
            self.sent = MotorCommand.limited(targets, kp, go1.STAND_KD, reading)
        return self.sent

    def state(self) -> RobotState:
        """The newest reading and the last command, as a batch of one."""
        reading, kp = self.feed.reading, self.sent.kp.max()
        assert reading
        targets = self.sent.targets_at(kp, reading.q) if kp else reading.q
        parts = (reading.quat, reading.gyro, reading.q, self.feed.dq, self._contacts.contacts, targets, kp)
        return RobotState(*(np.array([part]) for part in parts))

    def hazards(self, now: float) -> list[Trouble]:
        """What is wrong with the robot or the link now, latched or not."""
        silence = self.feed.why_silent(now)
        return [Trouble(Cause.LINK, silence)] if silence else self._hazards.present

    # The machine

    def _why_locked(self) -> str | None:
        if self.ending:
            return f"the bridge is ending: {self.ending}"
        for cause, fault in self.faults.items():
            return f"the fault `{cause.label}` is latched: {fault.trouble}, then `bas clear`"
        return None

    def _why_hazardous(self, now: float) -> str | None:
        return next(map(str, self.hazards(now)), None)

    def _why_unheard(self, now: float) -> str | None:
        silence = self.feed.why_silent(now)
        return silence and f"damping is being sent, but the robot may not have heard, and may still be stiff: {silence}"

    def _why_unattended(self) -> str | None:
        if self.remote.keys & STOP:
            return "B, the stop key, is held"
        return self.remote.why_unattended() if self.settings.deadman else None

    def _watch(self, now: float) -> None:
        """Nothing latches on a limp robot: what is wrong then only makes it refuse to stand."""
        if self.mode == Mode.LIMP:
            return
        for trouble in self.hazards(now):
            self.trip(trouble, now)
        if self.mode == Mode.RUN and (unusable := self.orders.trouble(now)):
            self.trip(unusable, now)
        if self.mode == Mode.RUN and (reason := self._why_unattended()):
            self._halt(reason, now)
        if self.mode == Mode.RISING and self.feed.reading:
            lag = np.abs(self._ramp.targets(now - self.since) - self.feed.reading.q)
            if lag.max() < _IGNORED or now - self.since < _IGNORED_S:
                self._followed_at = now
            elif now - self._followed_at > _IGNORED_S:
                self.trip(Trouble(Cause.SPORT_MODE, f"{go1.JOINT_NAMES[lag.argmax()]} ignores its target"), now)

    def _advance(self, now: float) -> None:
        elapsed_s = now - self.since
        if self.mode == Mode.RISING and elapsed_s >= self._ramp.duration_s:
            self._ramp = ramps.Ramp(go1.BRACED_POSE)
            self._enter(Mode.STAND, "risen", now)
        elif self.mode == Mode.LOWERING and elapsed_s >= self._ramp.duration_s:
            self._damp(self.reason, now)
        elif self._brakes(now) and self._brake.is_due(now):
            self._brake.step(self.state(), now)
        if self.mode == Mode.BRAKING:
            at_rest = self.feed.at_rest and elapsed_s >= AT_REST_S
            if self._brake.targets is None:
                self.trip(Trouble(Cause.IMPOSSIBLE, "the recovery policy gives nonsense"), now)
            if at_rest or elapsed_s >= _LONGEST_BRAKE_S or self._brake.targets is None:
                # At rest its feet are under its load already; dragging them to the usual stance would only strain it.
                self._ramp = ramps.Ramp(self._held()) if at_rest else ramps.brace(self._held())
                self._enter(Mode.STAND, self.reason, now)
                if self._then_lie:
                    self._lie_down(self.reason, now)

    def _brakes(self, now: float) -> bool:
        """Holding one command until the time-out would trip a galloping robot, so the brake fills any gap meanwhile."""
        return self.mode == Mode.BRAKING or (self.mode == Mode.RUN and self.orders.overdue(now))

    def _held(self) -> Floats:
        """The targets that, at the standing gain, keep the torque as it is."""
        assert self.feed.reading
        return self.sent.targets_at(go1.STAND_KP, self.feed.reading.q)

    def _halt(self, reason: str, now: float) -> None:
        if self.mode == Mode.RUN:
            self._enter(Mode.BRAKING, reason, now)

    def _lie_down(self, reason: str, now: float) -> None:
        self._halt(reason, now)
        if self.mode == Mode.BRAKING:
            self._then_lie = True
        elif self.mode in (Mode.RISING, Mode.STAND):
            self._ramp = ramps.lower(self._held())
            self._enter(Mode.LOWERING, reason, now)

    def _damp(self, reason: str, now: float) -> None:
        self._then_lie = False
        if self.mode != Mode.LIMP:
            self._enter(Mode.LIMP, reason, now)

    def _enter(self, mode: Mode, reason: str, now: float) -> None:
        self.mode, self.reason, self.since = mode, reason, now
