import gc
import json

import pytest
from scipy.stats import binomtest

from bas_bringup import SHIPPED_MODELS
from bas_sim.arena import Arena
from bas_sim.scene import Scene
from bas_tools.benchmark.fleet import Fleet
from bas_tools.benchmark.report import wilson_interval
from bas_tools.benchmark.rollout import Trial
from bas_tools.benchmark.runner import run_batch
from bas_tools.cli import main


@pytest.fixture
def evaluate(capsys):
    def run(*arguments):
        assert main(["eval", "--json", *map(str, arguments)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_the_shipped_bundle_runs_fast_and_mostly_arrives(evaluate):
    figures = evaluate("--suite", "paper", "--episodes", 40)
    assert figures["episodes"] == 40
    assert figures["collision_pct"] + figures["reach_pct"] + figures["timeout_pct"] == pytest.approx(100)
    assert figures["reach_pct"] >= 90 and figures["peak_speed"] >= 2.5
    assert figures["payload_mae"] < 0.5


def test_with_only_its_own_senses_it_mostly_arrives_and_knows_where_it_is(evaluate):
    figures = evaluate("--suite", "onboard", "--episodes", 20)
    assert figures["reach_pct"] >= 85 and 0 < figures["odometry_drift_pct"] < 4


def test_before_a_closed_pen_it_touches_nothing_and_reports_blocked(evaluate):
    figures = evaluate("--scene", "no-way-through", "--episodes", 3)
    assert figures["timeout_pct"] == figures["blocked_pct"] == 100 and figures["failures"]["stuck"] == 3


def test_the_field_suite_runs_the_course_and_the_sprint_in_each_condition(evaluate):
    figures = evaluate("--suite", "field", "--episodes", 4)
    assert figures["safe_pct"] >= 75 and list(figures["conditions"]) == ["plain", "5 kg", "slope", "slippery", "all"]
    assert 0.8 < figures["conditions"]["plain"]["sprint_time"] < figures["conditions"]["slope"]["sprint_time"] < 3


def test_the_same_seed_gives_the_same_result_and_another_seed_another(evaluate):
    first, again, other = (evaluate("--scene", "slalom-loaded", "--episodes", 2, "--seed", seed) for seed in (5, 5, 9))
    assert first == again != other


def test_bas_agile_has_no_shield_and_keeps_a_speed_limit(evaluate):
    figures = evaluate("--suite", "nominal", "--episodes", 10, "--method", "bas-agile", "--max-speed", 1.5)
    assert figures["recovery_pct"] == 0
    assert 1.2 < figures["peak_speed"] < 2.0


def test_random_draws_take_the_place_of_the_physics_but_not_of_the_velocity(evaluate):
    figures = evaluate("--episodes", 6, "--method", "bas-random")
    assert figures["payload_mae"] > 3 and figures["velocity_mae"] < 0.2


@pytest.mark.parametrize(
    ("kind", "scene"),
    [
        ("out_of_time", "{goals: [[50, 0]], time_limit: 1}"),
        ("fell", "{goals: [[5, 0]], physics: {force: [0, 200], friction: 2}}"),
        (
            "hit_seen",
            "{goals: [[9, 0]], physics: {friction: 0.02, force: [0, 0]}, events: [{time: 0, force: [90, 0]}],"
            " obstacles: [{shape: box, at: [0.9, 0], size: [0.2, 6]}]}",
        ),
        (
            "hit_unseen",
            "{goals: [[9, 0]], physics: {friction: 0.02, force: [0, 0]}, events: [{time: 0, force: [-30, 0]}],"
            " obstacles: [{shape: box, at: [-0.7, 0], size: [0.2, 6]}]}",
        ),
    ],
)
def test_a_failure_is_sorted_by_its_cause(evaluate, tmp_path, kind, scene):
    (tmp_path / "scene.yaml").write_text(scene)
    failures = evaluate("--scene", tmp_path / "scene.yaml", "--episodes", 1)["failures"]
    assert failures[kind] == sum(failures.values()) == 1


def test_the_table_shows_a_dash_for_a_mean_over_nothing(capsys):
    assert main(["eval", "--episodes", "1", "--max-speed", "0"]) == 0
    assert ["Peak", "speed", "-", "m/s"] in [line.split() for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize("hits", [0, 3, 50, 100])
def test_the_interval_is_wilsons(hits):
    expected = binomtest(hits, 100).proportion_ci(method="wilson")
    assert wilson_interval(hits, 100) == pytest.approx((100 * expected.low, 100 * expected.high), abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["eval", "--episodes", "0"], "--episodes"),
        (["eval", "--episodes", "2.5"], "whole number"),
        (["eval", "--max-speed", "nan"], "--max-speed"),
        (["eval", "--suite", "papers"], "paper"),
        (["eval", "--suite", "paper", "--scene", "x"], "not allowed"),
        (["eval", "--scene", "nowhere.yaml"], "No such file"),
        (["eval", "--models", "nowhere"], "manifest.json"),
        (["eval", "--robot-model", __file__], "not a usable MJCF"),
        (["demo", "--friction", "-1"], "--friction"),
        (["demo", "--seed", "-1"], "--seed"),
        (["fly"], "invalid choice"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(refusal, arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize(("text", "cause"), [("<mujoco", "not a usable MJCF"), ("<mujoco/>", "'trunk'")])
def test_a_robot_model_that_is_no_go1_is_refused(refusal, tmp_path, text, cause):
    (tmp_path / "robot.xml").write_text(text)
    assert cause in refusal("eval", "--robot-model", tmp_path / "robot.xml")


def test_a_finished_batch_is_freed_at_once_so_that_memory_stays_flat():
    gc.collect()
    gc.disable()
    try:
        before = sum(type(it) in (Arena, Fleet) for it in gc.get_objects())
        run_batch(Trial(SHIPPED_MODELS, Scene(goals=((5.0, 0.0),), time_limit=0.1)), range(2))
        assert sum(type(it) in (Arena, Fleet) for it in gc.get_objects()) == before
    finally:
        gc.enable()
