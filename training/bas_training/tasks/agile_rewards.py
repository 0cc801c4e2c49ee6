"""The agile task's own terms. Each gives (N,); see AgileWeights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bas_core.arrays import Bools, Floats
from bas_core.signals import Goal

_BRAKING = 3.0  # m/s² that the approach to a goal allows for
_LOWEST_SCALE = 0.5  # m/s; down to this speed limit, an error counts as a share of the limit
_STEEP_FOR = 0.18  # m/s above a low limit, which covers the highest peaks of a stride
TURN_GAIN = 2.5  # rad/s asked for each rad of heading error
_HEADING_RADIUS = 1.5  # m; nearer than this, a goal's heading counts


@dataclass(frozen=True)
class Run:
    goal: Goal
    cruise_speed: float
    velocity: Floats  # (N, 2) along the floor, ahead and to the left
    yaw_rate: Floats
    clearance: Floats  # m between the robot's body and the nearest obstacle
    crashed: Bools

    @cached_property
    def distance(self) -> Floats:
        return np.linalg.norm(self.goal.in_base, axis=1)

    @cached_property
    def speed(self) -> Floats:
        return np.linalg.norm(self.velocity, axis=1)

    @cached_property
    def direction(self) -> Floats:
        return self.goal.in_base / (self.distance[:, None] + 1e-6)

    @cached_property
    def halted(self) -> Bools:
        return self.goal.speed_limit == 0

    @cached_property
    def aligning(self) -> Bools:
        return ~np.isnan(self.goal.heading_error) & (self.halted | (self.distance < _HEADING_RADIUS))

    @cached_property
    def resting(self) -> Bools:
        misaligned = np.abs(np.nan_to_num(self.goal.heading_error)) > 0.2
        return (self.halted | (self.distance < 0.3)) & ~misaligned & (self.speed < 0.6)


def alive(r: Run) -> Floats:
    return np.ones(len(r.crashed))


def progress(r: Run) -> Floats:
    """1 at the wanted speed toward the goal. That speed falls to zero there, so arriving loses nothing."""
    top, left = np.minimum(r.goal.speed_limit, r.cruise_speed), np.maximum(r.distance - 0.15, 0.0)
    wanted = np.minimum(top, np.minimum(np.sqrt(2 * _BRAKING * left), 3 * left))
    shortfall = np.maximum(wanted - (r.velocity * r.direction).sum(1), 0.0)
    return 1 - np.minimum(shortfall / np.where(r.halted, 1.0, np.maximum(top, _LOWEST_SCALE)), 1.5)


def at_goal(r: Run) -> Floats:
    return ~r.halted / (1 + (r.distance / 0.3) ** 2)


def speeding(r: Run) -> Floats:
    """Steep at the limit, so that even the peaks of a stride stay near it. Far above, braking must not cost a fall."""
    limit = r.goal.speed_limit
    scale = np.where(r.halted, r.cruise_speed, np.clip(limit, _LOWEST_SCALE, r.cruise_speed))
    excess = np.clip((r.speed - limit) / scale, 0.0, 1.0)
    return np.minimum(excess, np.maximum(0.15, _STEEP_FOR / scale)) + 0.05 * excess


def turning(r: Run) -> Floats:
    wanted = np.clip(TURN_GAIN * np.nan_to_num(r.goal.heading_error), -2.0, 2.0) * r.aligning
    return np.minimum(np.abs(r.yaw_rate - wanted), 2.5) * (r.aligning | r.resting)


def looking_away(r: Run) -> Floats:
    return (1 - r.direction[:, 0]) * (~r.aligning & ~r.halted & (r.distance > 1.0))


def moving_blind(r: Run) -> Floats:
    """The camera faces forward."""
    backward, sideways = (
        np.maximum(-r.velocity[:, 0] - 0.3, 0.0),
        np.maximum(np.abs(r.velocity[:, 1]) - 0.6, 0.0),
    )
    return (2 * backward + sideways) * ~r.aligning


def stalling(r: Run) -> Floats:
    """Without it, waiting in front of an obstacle is a cheap way never to crash."""
    pace = r.speed + 0.2 * np.abs(r.yaw_rate)
    return np.maximum(np.minimum(r.goal.speed_limit, 1.0) / 2 - pace, 0.0) * ((r.distance > 0.5) & ~r.aligning)


def close_shave(r: Run) -> Floats:
    margin = 0.1 + 0.04 * r.speed
    return np.clip(1 - r.clearance / margin, 0.0, 1.0)


def crash(r: Run) -> Floats:
    return r.crashed.astype(float)
