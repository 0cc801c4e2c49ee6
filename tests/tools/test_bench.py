"""What `bas bench` reports. No test looks at how long anything took."""

import json
import sys

import pytest

from bas_bringup import SHIPPED_MODELS
from bas_core.shield import Shield
from bas_sim.scene import Scene
from bas_tools.bench import graph, rays, tick
from bas_tools.cli import main
from bas_tools.demo.stack import simulated


@pytest.fixture(autouse=True)
def short(monkeypatch):
    for module, values in {
        tick: {"_SEEDS": [0], "_TICKS": 12, "_ROUNDS": 1},
        rays: {"_SCENES": 1, "_ROUNDS": 1},
    }.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)


def test_the_speedup_is_of_the_ticks_in_which_both_shields_search(capsys, monkeypatch):
    searches, search = [], Shield._search
    monkeypatch.setattr(Shield, "_search", lambda *arguments: searches.append(search(*arguments)))
    assert main(["bench", "Tick", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["tick_speedup"] == pytest.approx(figures["published_worst_ms"] / figures["tick_worst_ms"], rel=0.02)
    stages = sum(figures[f"{name}_ms"] for name in ("estimator", "memory", "pilot", "shield", "policy"))
    assert figures["tick_usual_ms"] == pytest.approx(stages, rel=0.02) and figures["tick_matmul_ms"] > 0
    assert len(searches) >= 3 + 12  # one as each of three shields warms up, and one in each worst tick


def test_without_torch_it_times_our_side_alone(capfd, monkeypatch, refusal):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert main(["bench", "rays", "tick"]) == 0
    table, note = capfd.readouterr()
    assert "tick_worst_ms" in table and "rays_640x360_ms" in table and "speedup" not in table and "torch" in note
    assert "needs torch" in refusal("bench", "training")


def test_an_unknown_part_is_refused(refusal):
    assert "did you mean 'graph'" in refusal("bench", "grpah")


def test_the_empty_nodes_answer_every_tick():
    limp = {"go1_bridge": {"auto_arm": False}}
    with simulated(Scene(goals=((1.0, 0.0),)), SHIPPED_MODELS, True, limp, stand_ins=graph._STAND_INS) as stack:
        assert stack.wait(lambda: stack.state.command_latency > 0 or stack.why_faulty(), 120) and not stack.why_faulty()
