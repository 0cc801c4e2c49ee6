"""How the nodes put their inputs together."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

from bas_core import frames
from bas_core.freshness import Freshness
from bas_core.tick_clock import TickClock
from bas_core.trail import Trail
from bas_ros.ticks import TickJoin


def test_a_late_picture_gets_the_pose_of_its_own_time():
    trail = Trail(0.02)
    for tick in range(15):
        trail.add(
            100 + 0.02 * tick, np.array([0.06 * tick, 0.0]), frames.from_yaw(np.array(0.02 * tick)) * (-1) ** tick
        )
    xy, quat = trail.at(100.15)
    assert (xy[0], frames.yaw_of(quat)) == pytest.approx((0.45, 0.15), abs=1e-4)
    assert trail.at(99.0) is None and trail.at(3700.0) is None
    assert "0.30 s late" in trail.why_not(99.98) and trail.at(99.98) is None
    assert "3599.72 s ahead of" in trail.why_not(3700.0)


@pytest.mark.parametrize("jump_s", [3600, -3600])
def test_pictures_from_both_sides_of_a_jump_of_the_clock_get_their_own_poses(jump_s):
    trail = Trail(0.02)
    for tick in range(15):
        trail.add(
            1e4 + 0.02 * tick + jump_s * (tick >= 10), np.array([0.06 * tick, 0.0]), frames.from_yaw(np.zeros(()))
        )
    for tick in np.arange(0.25, 14, 0.5):
        assert trail.at(1e4 + 0.02 * tick + jump_s * (tick > 9.5))[0][0] == pytest.approx(0.06 * tick, abs=1e-6)
    assert trail.at(1e4 + jump_s / 2) is None


def test_the_same_picture_is_fresh_only_until_the_robot_moves():
    freshness, here = Freshness("never", "stopped", "frozen"), np.zeros((1, 3))
    assert freshness.why_stale(0.0) == "never"
    assert all(freshness.take("picture", here, now) for now in (0.0, 1.0)) and freshness.why_stale(1.0) is None
    assert not freshness.take("picture", here + 0.05, 1.02) and not freshness.take("picture", here, 1.04)
    assert freshness.why_stale(1.04) == "frozen"
    assert freshness.take("another", here, 1.1) and freshness.why_stale(1.4) == "stopped"


@pytest.mark.parametrize("seed", range(10))
def test_ticks_are_joined_whatever_the_order_and_a_lost_message_costs_one_tick(seed):
    rng, joined = random.Random(seed), []
    join = TickJoin(3, lambda *messages: joined.append([(message.topic, message.tick) for message in messages]))
    sent = [(topic, tick) for tick in range(100) for topic in range(3) if (topic, tick) != (1, 40)]
    for topic, tick in sorted(sent, key=lambda message: message[1] + rng.uniform(0, 3)):
        join.offer(topic, SimpleNamespace(topic=topic, tick=tick))
    assert sorted(joined) == [[(topic, tick) for topic in range(3)] for tick in range(100) if tick != 40]


def test_tick_time_counts_lost_ticks_and_goes_on_through_a_restart_of_the_bridge():
    clock = TickClock(0.02)
    assert [clock.advance(tick) for tick in (500, 501, 504)] == pytest.approx([0.02, 0.02, 0.06])
    assert clock.advance(1) > 1 and clock.advance(2) == 0.02
