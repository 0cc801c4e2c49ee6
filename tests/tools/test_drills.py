"""What the shipped bundle promises beyond the benchmark's rates, on a few episodes each."""

import json

import numpy as np
import pytest

from bas_bringup import SHIPPED_MODELS
from bas_tools.cli import main
from bas_tools.drills import gait, stand


@pytest.fixture
def drill(capsys):
    def run(name, episodes):
        assert main(["drill", name, "--json", "--episodes", str(episodes)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_the_estimate_follows_a_dropped_load_within_a_second(drill):
    sound = drill("drop", 4)["sound"]
    assert sound["within_1kg_after_1s_pct"] == 100 and 0.1 < sound["within_1kg_median_s"] < 1


def test_the_shield_steps_in_earlier_with_a_load_or_on_a_slippery_floor(drill):
    at = {name: column["slows_at_m"] for name, column in drill("margins", 40).items()}
    assert at["plain"] < at["6 kg"] < at["12 kg"] and at["plain"] < at["wet"] < at["soapy"]


def test_speed_limits_are_kept_and_used(drill):
    for name, column in drill("limits", 40).items():
        limit = float(name.split()[0])
        assert column["collision_pct"] == 0 and column["ticks_10pct_over_pct"] < 1
        assert 0.6 * limit < column["cruising_speed"] and column["peak_speed"] == pytest.approx(limit, rel=0.1)


def test_the_gait_lifts_its_feet_and_keeps_its_knees_up(drill):
    for column in drill("gait", 3).values():
        assert column["foot_lift_p1"] > 0.02 and column["knee_down_pct"] < 0.5
        assert 2 < column["steps_per_s"] < 5 and column["torque_at_limit_pct"] < 5


def test_it_stands_without_stepping_or_trembling():
    for column in stand.run(SHIPPED_MODELS, range(4), seconds=5).values():
        assert column["steps_p95"] == 0 and column["creep_m_max"] < 0.03 and column["tremble_p95"] < 0.2


def test_a_step_is_a_swing_that_ends_on_the_floor_and_not_a_bounce():
    heights = np.array([0, 0.02, 0.06, 0.02, 0, 0.01, 0, 0.03, 0.08, 0.03, 0, 0.1, 0.2, 0.3])[:, None, None]
    steps, lift = gait.swings(heights, heights == 0)
    assert steps.item() == 2 and lift.item() == pytest.approx(0.07)
