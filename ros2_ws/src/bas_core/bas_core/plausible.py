"""Tells numbers that are merely wrong from those that cannot be. NaN fails every one of these comparisons."""

from functools import lru_cache

import numpy as np

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.faults import Cause, Trouble
from bas_core.signals import Decision, Estimate, Goal, Rays
from bas_core.spec import Ranges, Spec

_FASTEST = 10.0  # m/s; twice what a Go1 can do
_FURTHEST = 1e6  # m
_WILDEST_ACTION = 100.0  # a trained policy stays within about 20
_ROUNDING = 1e-3
_TARGETS = go1.TARGET_LOW - _ROUNDING, go1.TARGET_HIGH + _ROUNDING


def _check(name: str, values: Floats, low: Floats | float, high: Floats | float) -> Trouble | None:
    possible = (values >= low) & (values <= high)
    return (
        None
        if np.count_nonzero(possible) == possible.size
        else Trouble(Cause.IMPOSSIBLE, f"{name} holds {values[~possible][0]:.4g}")
    )


@lru_cache(maxsize=4)
def _possible_physics(ranges: Ranges) -> tuple[Floats, Floats]:
    low, high = ranges.physics_bounds()
    slack = 3 * (high - low) + 1
    return low - slack, high + slack


def check_estimate(estimate: Estimate, spec: Spec) -> Trouble | None:
    return _check("the estimated velocity", estimate.velocity, -_FASTEST, _FASTEST) or _check(
        "the estimated physics", estimate.physics, *_possible_physics(spec.ranges)
    )


def check_pose(pose: Floats) -> Trouble | None:
    return _check("the odometry", pose, -_FURTHEST, _FURTHEST)


def check_rays(rays: Rays, spec: Spec) -> Trouble | None:
    if rays.ranges.shape[1] != spec.rays.sectors or rays.seen.shape != rays.ranges.shape:
        return Trouble(Cause.IMPOSSIBLE, f"there are {rays.ranges.shape[1]} rays, not the bundle's {spec.rays.sectors}")
    return _check("a ray", rays.ranges, 0.0, spec.rays.max_range + _ROUNDING)


def check_decision(goal: Goal, decision: Decision, spec: Spec) -> Trouble | None:
    most_twist = np.array(spec.max_twist) + _ROUNDING
    return (
        _check("the shield's value", decision.value, -1 - _ROUNDING, 1 + _ROUNDING)
        or _check("the shield's twist", decision.twist, -most_twist, most_twist)
        or _check("the speed limit", decision.speed_limit, 0.0, np.inf)
        or _check("the goal", goal.in_base, -_FURTHEST, _FURTHEST)
    )


def check_action(action: Floats) -> Trouble | None:
    """Before it is clipped to the joints' range, which would hide an infinity."""
    return _check("the policy's output", action, -_WILDEST_ACTION, _WILDEST_ACTION)


def check_targets(targets: Floats) -> Trouble | None:
    return _check("the joint command", targets, *_TARGETS)
