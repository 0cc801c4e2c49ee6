"""Whether a limp robot is fit to rise."""

import math

import numpy as np

from bas_core import go1
from bas_core.faults import Cause, Trouble
from bas_go1_bridge.feed import Feed
from bas_go1_bridge.hazards import tilt

_WATCH_S = 0.5  # for which it is watched first
_LEVEL = math.radians(45)  # under a high load, a limp robot can lean by 36 degrees and still rise
_FOLDED = 0.4  # rad beyond the safe targets, past which a leg is not ramped back but put back by hand
_DRIVEN = 2.5  # N m at the calves; a damped robot at rest shows none, and a standing one twice this


def sport_mode(feed: Feed, now: float) -> Trouble | None:
    """Signs that something else drives a robot that we are damping."""
    assert feed.reading
    if feed.moved_at > max(now - _WATCH_S, feed.steady_since):
        return Trouble(Cause.SPORT_MODE, "the legs move although they are damped")
    if np.abs(feed.reading.torque[2::3]).mean() > _DRIVEN:
        return Trouble(Cause.SPORT_MODE, "the motors push although they are damped")
    return None


def why_unfit(feed: Feed, limp_since: float, now: float) -> str | None:
    assert feed.reading
    if trouble := sport_mode(feed, now):
        return str(trouble)
    if now - max(feed.steady_since, limp_since) < _WATCH_S:
        return "the robot has only just been heard from, or gone limp; wait a second"
    if (angle := tilt(feed.reading)) > _LEVEL:
        return f"the robot is tilted by {math.degrees(angle):.0f} degrees; lay it level on its belly"
    beyond = np.maximum(go1.TARGET_LOW - feed.reading.q, feed.reading.q - go1.TARGET_HIGH)
    if beyond.max() > _FOLDED:
        return f"{go1.JOINT_NAMES[beyond.argmax()]} is far out of its range; fold the leg under the robot"
    return None
