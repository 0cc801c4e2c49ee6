import numpy as np
import pytest

from bas_core.bundle import ShieldSettings
from bas_core.observations import Observer
from bas_core.shield import Shield
from bas_core.signals import Estimate, Goal, Rays
from bas_core.spec import Spec

OBSERVER = Observer(Spec())


def shield_with(value_of_speed):
    def value(batch):
        return value_of_speed(batch[:, OBSERVER.value["twist"]][:, :1])

    return Shield(OBSERVER, value, ShieldSettings(slow_speed=1.2, threshold=0.0, hysteresis=0.1, caution=0.0), 1)


def decide(shield, speed, limit=np.inf, payload=0.0):
    goal = Goal(np.array([[5.0, 0.0]]), np.array([np.nan]), np.array([limit]))
    rays = Rays(np.full((1, Spec().rays.sectors), 6.0), np.ones((1, Spec().rays.sectors), bool))
    return shield.decide(
        np.array([[speed, 0, 0]]), goal, rays, Estimate(np.array([[payload, 0, 0, 0, 1]]), np.zeros((1, 3)))
    )


def test_it_takes_over_above_the_threshold_and_hands_back_well_below():
    shield = shield_with(lambda speed: speed - 1.0)
    drove = [bool(decide(shield, speed).recovering[0]) for speed in (0.95, 1.05, 0.95, 0.85, 0.95)]
    assert drove == [False, True, True, False, False]


def test_it_picks_the_safe_twist_that_gets_furthest():
    forward, left, turn = decide(shield_with(lambda speed: speed - 1.0), 3.0).twist[0]
    assert 0.6 <= forward <= 0.9
    assert abs(left * turn) < 1.1


def test_the_speed_limit_bounds_the_twist():
    twist = decide(shield_with(lambda speed: speed - 2.0), 3.0, limit=0.4).twist[0]
    assert np.hypot(*twist[:2]) == pytest.approx(0.4)


@pytest.mark.parametrize("value", [1.0, np.nan])
def test_with_nothing_safe_it_stops(value):
    decision = decide(shield_with(lambda speed: np.full_like(speed, value)), 2.0)
    assert decision.recovering[0]
    assert not decision.twist.any()


def test_a_small_risk_lowers_the_speed_limit_for_half_a_second_and_never_raises_it():
    shield = shield_with(lambda speed: speed - 1.0)
    assert decide(shield, 0.0).speed_limit[0] == np.inf
    wary = decide(shield, 0.5)
    assert (wary.speed_limit[0], wary.recovering[0]) == (1.2, False)
    assert decide(shield, 0.5, limit=0.4).speed_limit[0] == 0.4
    limits = [decide(shield, 0.0).speed_limit[0] for _ in range(30)]
    assert limits[:24] == [1.2] * 24 and limits[-1] == np.inf


@pytest.mark.parametrize(("payload", "slowed"), [(-2.0, False), (0.0, False), (12.0, True)])
def test_a_risk_that_passes_for_a_light_robot_slows_a_laden_one(payload, slowed):
    just_below = ShieldSettings().slow_above - 0.03
    decision = decide(shield_with(lambda speed: np.full_like(speed, just_below)), 3.0, payload=payload)
    assert np.isfinite(decision.speed_limit[0]) == slowed and not decision.recovering[0]
