"""Whom the robot follows: the remote's sticks first, then cmd_vel, then the goal."""

import math

import numpy as np

from bas_controller.goal_keeper import Ending, GoalKeeper
from bas_core.arrays import Floats
from bas_core.faults import Cause, Trouble
from bas_core.signals import Estimate, Goal, Rays, Source
from bas_core.spec import Spec
from bas_core.steering import Steering

_DEAD_ZONE = 0.12  # of a stick's travel
_STILL_ALIVE_S = 2.1  # before `run`: longer than any time-out, and than the pauses of `ros2 topic pub`
_FULL_STICKS = np.array([2.0, 0.5, 1.5])  # m/s, m/s and rad/s
_NAMES = {Source.STICKS: "the remote's sticks", Source.CMD_VEL: "cmd_vel"}
_ONE = np.zeros(1, int)
_STOP: Floats = np.zeros((1, 3))


class Helm:
    """Its clock is the ticks, so a wall clock that jumps keeps no command alive."""

    def __init__(self, goals: GoalKeeper, spec: Spec, max_speed: float, timeout_s: float) -> None:
        self.goals, self._timeout_s = goals, timeout_s
        self._steering = Steering(spec, max_speed, 1)
        self._cmd_vel, self._silent_s = _STOP, math.inf
        self.source, self.asked = Source.NOBODY, _STOP

    @property
    def blocked(self) -> bool:
        return self.goals.blocked or bool(self._steering.held_back[0])

    def offer(self, frame: str, position: Floats, quat: Floats, max_speed: float = 0.0) -> str | None:
        """As `GoalKeeper.offer`."""
        if self.source in _NAMES:
            return f"the robot is following {_NAMES[self.source]}"
        return self.goals.offer(frame, position, quat, max_speed)

    def steer(self, twist: Floats) -> str | None:
        """Take a (1, 3) cmd_vel. One that cannot be followed is a stop, and the reason is returned.

        The first zero after a pause is someone's stop key. A stream of them is an idle joystick, and lets goals be.
        """
        sound = np.isfinite(twist).all()
        if self._silent_s > self._timeout_s or not sound:
            self._replace_goal(Source.CMD_VEL)
        self._cmd_vel, self._silent_s = self._steering.limited(twist) if sound else _STOP, 0.0
        return None if sound else "it holds NaN or infinity"

    def begin_tick(self, pose: Floats, running: bool, sticks: Floats, elapsed_s: float) -> Trouble | None:
        """Outside `run`, a velocity that is being asked for is a reason to refuse `run`: it would set off at once."""
        self.goals.locate(pose, running)
        if not running:
            self._steering.restart(_ONE)
        self._silent_s += elapsed_s
        self.source, self.asked = Source.NOBODY, _STOP
        if not all(abs(axis) <= _DEAD_ZONE for axis in sticks.tolist()):
            tilt = np.sign(sticks) * np.maximum(np.abs(sticks) - _DEAD_ZONE, 0.0) / (1 - _DEAD_ZONE)
            full = np.minimum(_FULL_STICKS, (self._steering.top_speed, self._steering.top_speed, math.inf))
            self.source, self.asked = Source.STICKS, self._steering.limited(np.nan_to_num(tilt * full)[None])
        elif self._silent_s <= (self._timeout_s if running else _STILL_ALIVE_S) and self._cmd_vel.any():
            self.source, self.asked = Source.CMD_VEL, self._cmd_vel
        if self.source is Source.NOBODY:
            return None
        self._replace_goal(self.source)
        return None if running else Trouble(Cause.STEERED, f"motion is being asked for by {_NAMES[self.source]}")

    def aim(self, twist: Floats, rays: Rays, estimate: Estimate) -> Goal:
        """After `begin_tick`, if the tick is fit to drive on."""
        if self.source is not Source.NOBODY or not (self.goals.goal_id or self._steering.at_rest[0]):
            return self._steering.goal(self.asked, twist, rays, estimate)
        goal = self.goals.aim(twist, rays)
        self.source = Source.GOAL if self.goals.goal_id else Source.NOBODY
        return self._steering.carry_out(goal, twist, rays, estimate)

    def _replace_goal(self, source: Source) -> None:
        if self.goals.goal_id:
            self.goals.drop(Ending.REPLACED, f"{_NAMES[source]} took over")
