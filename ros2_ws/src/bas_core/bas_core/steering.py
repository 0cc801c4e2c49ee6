"""Follows a velocity command. Slow ones are walked by the recovery policy; a fast one is a goal that moves along."""

import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats, Ints
from bas_core.headroom import Headroom
from bas_core.signals import Estimate, Goal, Parameter, Rays
from bas_core.spec import Spec

_BLIND_SPEED, _IN_VIEW = 0.35, 0.6  # m/s of motion that the camera cannot watch; and the slope of the view's edge
_TOP_SPEED, _TOP_TURN = 3.0, 2.0  # m/s and rad/s
SURE_SWERVE, _TOP_SWERVE, _SWERVE_A_FRICTION = 1.2, 2.5, 3.3  # m/s² in a curve, by the estimate: a third of the grip
_GRIP_S = 1.0  # over which that estimate is averaged
_SIDLE, _SIDLING_SHARE = 0.1, 0.93  # the agile policy does not run sideways, so more m/s than that are walked
_RUN_SHARES = (0.9, 0.8)  # of the recovery policy's top speed: the agile one starts above, and stops below
_CREEP = 0.02  # m/s and rad/s; a twist below it is a stop
_HELD = 0.25  # m/s
_SETTLE_S = 1.0  # for which the recovery policy finishes a stop
_LEAD_M, _LEAD_S = 1.0, 1.0  # how far ahead the goal moves
_BEARING_S = 0.3  # rad of the goal's bearing for each rad/s
_GAIN = np.array([1.5, 1.5, 3.0])  # 1/s
_MOST_TRIM = np.array([0.4, 0.3, 0.8])
_WIGGLE, _WIGGLE_S = 0.8, 0.2  # rad/s, and for how long each way
_MOST_EXCESS = 1.1  # of the speed limit, that the trim may ask for
_STEERED = ("in_base", "heading_error", "speed_limit", "walk")  # of a goal


class Steering:
    def __init__(self, spec: Spec, max_speed: float, count: int) -> None:
        self._spec, self._headroom, self.top_speed = spec, Headroom(spec.rays), min(max_speed, _TOP_SPEED)
        self._trim = np.zeros((count, 3))  # makes up for a load, a slope or a steady push
        self._running, self._still_s = np.zeros(count, bool), np.full(count, np.inf)
        self._friction, self._time_s = np.zeros(count), 0.0
        self._wanted: Floats = np.zeros((count, 3))
        self.held_back = np.zeros(count, bool)  # by an obstacle, in the last tick
        self._used = False  # since all were restarted

    @property
    def at_rest(self) -> Bools:
        return self._still_s >= _SETTLE_S

    def restart(self, ids: Ints) -> None:
        self._friction[ids] = 0.0
        self._trim[ids], self._running[ids], self._still_s[ids], self.held_back[ids] = 0.0, False, np.inf, False

    def limited(self, twist: Floats) -> Floats:
        """(N, 3) within what the robot can and may do. A twist that is too fast keeps its path, and loses pace."""
        twist, (most_forward, most_left, most_turn) = np.clip(twist, -1e6, 1e6), self._spec.max_twist
        forward, left, turn = np.abs(twist).T + 1e-9
        speed, ahead = np.hypot(forward, left), forward * (twist[:, 0] > 0)
        shares = (
            self.top_speed / speed,
            _BLIND_SPEED / (np.hypot(forward - ahead, np.maximum(left - _IN_VIEW * ahead, 0.0)) + 1e-9),
            most_left / left,
            min(_TOP_TURN, most_turn) / turn,
            np.maximum(_SIDLE / left, _SIDLING_SHARE * most_forward / forward),
        )
        twist = twist * np.minimum(np.min(shares, axis=0), 1.0)[:, None]
        return twist * (np.abs(twist).max(axis=1, keepdims=True) >= _CREEP)

    def goal(self, asked: Floats, twist: Floats, rays: Rays, estimate: Estimate) -> Goal:
        """`asked` is (N, 3) from `limited`, and `twist` how each robot moves now."""
        spec, asked, self._used = self._spec, self._within_grip(asked, estimate), True
        wanted = self._headroom.allow(asked, rays, self._friction)
        self.held_back = (wanted != asked).any(axis=1) & (np.linalg.norm(wanted[:, :2], axis=1) < _HELD)
        moving = np.abs(wanted).max(axis=1) >= _CREEP
        self._still_s = np.where(moving, 0.0, self._still_s + spec.tick_s)
        running = wanted[:, 0] > spec.max_twist[0] * np.where(self._running, _RUN_SHARES[1], _RUN_SHARES[0])
        running &= np.abs(wanted[:, 1]) <= _SIDLE + 1e-6

        # While it is still gathering speed the error is large, and says nothing about the trim.
        error = wanted - twist
        settled = np.linalg.norm(error[:, :2], axis=1, keepdims=True) < 0.5
        trim = np.clip(self._trim + spec.tick_s * _GAIN * error * settled, -_MOST_TRIM, _MOST_TRIM)
        kept = (moving & (running == self._running))[:, None] & (wanted * self._wanted >= 0)
        self._trim, self._running, self._wanted = trim * kept, running, wanted
        # The policy is symmetric, so from a square stance it may find no leg to lift first. A wiggle gives it one.
        self._time_s += spec.tick_s
        stuck = (
            ~running
            & ((twist * wanted)[:, :2].sum(axis=1) < 0.5 * (wanted[:, :2] ** 2).sum(axis=1))
            & (wanted[:, 0] < 0)
        )
        wiggle = stuck[:, None] * (0.0, 0.0, _WIGGLE) * np.sign(np.sin(np.pi * self._time_s / _WIGGLE_S))
        # Neither earns more room.
        trimmed = self._headroom.allow(wanted + self._trim + wiggle, rays, self._friction) * moving[:, None]

        speed = np.linalg.norm(trimmed[:, :2], axis=1)
        bearing = np.where(running, _BEARING_S * trimmed[:, 2], np.arctan2(wanted[:, 1], wanted[:, 0]))
        lead = (_LEAD_M + _LEAD_S * wanted[:, 0] * running) * moving
        walking = ~running & ~self.at_rest
        return Goal(
            in_base=frames.turn(lead[:, None] * (1.0, 0.0), bearing),
            heading_error=np.full(len(asked), np.nan),
            speed_limit=np.minimum(np.where(running, trimmed[:, 0], speed), _MOST_EXCESS * self.top_speed),
            walk=np.where(walking[:, None], np.clip(trimmed, -np.array(spec.max_twist), spec.max_twist), np.nan),
        )

    def carry_out(self, goal: Goal, twist: Floats, rays: Rays, estimate: Estimate) -> Goal:
        """A pilot's goal, with the twists that it asks to be walked made safe."""
        if not self._used and (goal.walk is None or not np.count_nonzero(np.isfinite(goal.walk))):
            return goal
        walking = np.zeros(len(twist), bool) if goal.walk is None else ~np.isnan(goal.walk).any(axis=1)
        self.restart(np.flatnonzero(~walking))
        if goal.walk is None or not walking.any():
            self._used = False
            return goal
        steered = self.goal(self.limited(np.nan_to_num(goal.walk)), twist, rays, estimate)
        pairs = ((getattr(steered, name).T, getattr(goal, name).T) for name in _STEERED)
        mixed = {name: np.where(walking, *pair).T for name, pair in zip(_STEERED, pairs, strict=True)}
        return Goal(**mixed, end_in_base=goal.end)

    def _within_grip(self, twist: Floats, estimate: Estimate) -> Floats:
        self._friction += (estimate.physics[:, Parameter.FRICTION] - self._friction) * self._spec.tick_s / _GRIP_S
        return within_swerve(twist, np.clip(_SWERVE_A_FRICTION * self._friction, SURE_SWERVE, _TOP_SWERVE))


def within_swerve(twist: Floats, most: Floats | float) -> Floats:
    """(N, 3) the same curves, taken with no more sideways acceleration than that."""
    swerve = np.hypot(twist[:, 0], twist[:, 1]) * np.abs(twist[:, 2])
    return twist * np.sqrt(most / np.maximum(swerve, most))[:, None]
