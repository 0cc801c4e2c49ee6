import itertools
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bas_bringup import SHIPPED_MODELS
from bas_core.bundle import Bundle
from bas_core.errors import BadInputError
from bas_core.methods import METHODS
from bas_tools.cli import main
from bas_tools.reproduce import claims, probes, results, tables
from bas_tools.reproduce.rows import PAPER, ROWS, SECOND_SEED
from bas_tools.reproduce.study import Study
from bas_training.run_folder import overridden
from bas_training.settings import Settings

DOCS = Path(__file__).parents[2] / "docs"
FEW = ["--episodes", "2", "--set", "workers=2", "agile.ppo.robots=16", "agile.ppo.steps=768"]
FEW += ["student.steps=384", "value.steps=1"]
pytestmark = pytest.mark.xdist_group("reproduced")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert main(["reproduce", "--out", str(folder), "--only", "RMA-RA", "rma-ra-random", *FEW]) == 0
    return folder


def invented(**collisions):
    def result(share):
        figures = {"collision_pct": share, "collision_pct_interval": (share - 0.5, share + 0.5), "reach_pct": 90.0}
        return results.Result(1, "bas", 0, "", figures, {}, {}, {})

    return {SECOND_SEED if name == "again" else name: result(share) for name, share in collisions.items()}


def test_a_result_says_how_it_was_made_and_two_rows_share_one_run(study):
    result = results.load(study)["rma-ra-random"]
    assert (result.method, result.seed, result.figures["episodes"]) == ("rma-ra-random", 1_000_000, 2)
    assert result.training["settings"]["method"] == "rma-ra" and result.figures["payload_mae"] is None
    assert result.training["phases"]["recovery"] == Bundle(SHIPPED_MODELS).manifest.training["phases"]["recovery"]
    assert [path.name for path in (study / "runs").iterdir()] == ["rma-ra"]
    assert f"| `rma-ra-random` | {result.figures['collision_pct']:.2f} (" in (study / "tables.md").read_text()


def test_it_goes_on_without_redoing_anything(study, tmp_path):
    folder = shutil.copytree(study, tmp_path / "study")
    (folder / "results" / "rma-ra-random.json").unlink()
    before = {path: path.stat().st_mtime_ns for path in folder.glob("r*/**/*") if path.is_file()}
    assert main(["reproduce", "--out", str(folder), "--only", "rma-ra", "rma-ra-random", *FEW]) == 0
    assert before == {path: path.stat().st_mtime_ns for path in before}
    assert results.load(folder)["rma-ra-random"].figures == results.load(study)["rma-ra-random"].figures


def test_a_baseline_is_refused_by_all_but_the_benchmark(study, refusal, capfd):
    models = study / "runs" / "rma-ra" / "bundle"
    assert "only `bas eval` runs" in refusal("demo", "--models", models)
    assert "was trained as rma-ra" in refusal("eval", "--models", models, "--method", "bas")
    assert "bas train --method abs" in refusal("eval", "--method", "ABS")
    assert "the method" in refusal("train", "--out", models.parent, "--resume", "--method", "abs")
    assert "has no phase finetune" in refusal("train", "--out", models.parent, "--resume", "--phase", "finetune")
    assert main(["eval", "--models", str(models), "--episodes", "2", "--json"]) == 0
    assert json.loads(capfd.readouterr().out).items() <= results.load(study)["rma-ra"].figures.items()


def test_bad_input_is_refused_and_changes_nothing(study, tmp_path, refusal):
    folder, page = shutil.copytree(study, tmp_path / "study"), tmp_path / "page.md"
    page.write_text(text := "<!-- bas reproduce: Table 1 -->\nmine\n<!-- bas reproduce: Table 2 -->\n<!-- end -->\n")
    assert "other settings" in refusal("reproduce", "--out", folder)
    assert "did you mean 'abs'" in refusal("reproduce", "--out", folder, "--only", "abss")
    assert "the rows differ" in refusal("reproduce", "--out", folder, "--set", "seed=2e6")
    assert "each table needs" in refusal("reproduce", "--out", folder, "--page", page, *FEW)
    assert page.read_text() == text
    shutil.rmtree(folder / "results")
    assert "other settings" in refusal("reproduce", "--out", folder)
    assert "holds no results" in refusal("reproduce", "--out", folder, "--only")
    (folder / "results").mkdir()
    (folder / "results" / "abs.json").write_text("{")
    assert "abs.json: cannot be read" in refusal("reproduce", "--out", folder)


@pytest.mark.parametrize("mark", ["<!-- bas reproduce: Table 2 --> \t", "<!--BAS reproduce:table 2-->"])
def test_a_mark_is_found_as_people_type_it(tmp_path, mark):
    (page := tmp_path / "page.md").write_text(f"Mine.\n{mark}\nold\n<!--End-->  \n")
    assert tables.filled(page, {}) == f"Mine.\n{mark}\n{tables.blocks({})['Table 2']}<!--End-->  \n"


def test_a_result_is_outdated_only_by_settings_that_its_method_reads(study):
    Study(study, ["bas-lagrangian"], [*FEW[3:], "lagrangian.rate=1"], 2)
    with pytest.raises(BadInputError, match="rma-ra has other settings"):
        Study(study, ["bas-lagrangian"], [*FEW[3:], "student.horizon=5"], 2)


def test_a_value_is_taken_only_from_a_run_with_the_very_same_policy(tmp_path):
    def put(run, name, content):
        (path := tmp_path / "runs" / run / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    put("bas-no-finetune", "bundle/manifest.json", b"")
    policy, value = (put("bas-no-finetune", f"checkpoints/{it}.safetensors", b"a") for it in ("agile", "value"))
    study = Study(tmp_path, [], [], 1)
    assert [study._checkpoint(ROWS["bas"], it) for it in ("agile", "value")] == [policy, value]
    put("bas", "checkpoints/agile.safetensors", b"b")
    assert not study._checkpoint(ROWS["bas"], "value").exists()


def test_the_manuals_rows_that_share_a_policy_were_scored_with_the_same_one():
    found = results.load(DOCS / "paper")
    for one, other in itertools.combinations(found, 2):
        shared = ROWS[one].same_in("agile", ROWS[other]) and "action-distillation" not in (one, other)
        assert (found[one].sha256["agile.onnx"] == found[other].sha256["agile.onnx"]) == shared
        assert found[one].sha256["recovery.onnx"] == found[other].sha256["recovery.onnx"]


def test_every_method_has_a_row_and_the_same_budget():
    assert set(PAPER) == set(METHODS) - {"bas-direct"}
    budgets = {name: overridden(Settings(), row.changes) for name, row in ROWS.items()}
    assert {replace(it, method="bas") for name, it in budgets.items() if name in PAPER} == {budgets["bas"]}
    assert budgets["bas"].agile.ppo.steps >= 20e6 and budgets["bas"].spec.rays.sectors == 11
    assert budgets["bas+memory"] == replace(budgets["bas"], spec=Settings().spec)


@pytest.mark.parametrize(
    ("phase", "name", "others"),
    [
        ("agile", "bas", {"bas-agile", "bas-random", "bas-no-finetune"}),
        ("value", "bas", {"bas-agile", "bas-random", "bas-no-finetune"}),
        ("finetune", "bas", {"bas-agile", "bas-random"}),
        ("agile", "bas-true-only", {"bas-no-joint-train", "action-distillation"}),
        ("value", "bas-true-only", set()),
        ("finetune", "bas+memory", {"bas-direct+memory"}),
        ("student", "rma-ra", {"rma-ra-random"}),
        ("recovery", "abs", set(ROWS) - {"abs"}),
    ],
)
def test_runs_share_only_what_is_the_same(phase, name, others):
    assert {other for other, row in ROWS.items() if ROWS[name].same_in(phase, row)} == {name, *others}


@pytest.mark.parametrize(
    ("again", "other", "verdict"),
    [
        (5, 6, claims.REPRODUCED),
        (5, 4, claims.CONTRADICTED),
        (5, 5.6, claims.WITHIN_NOISE),
        (5.6, 6, claims.WITHIN_NOISE),
        (4.4, 4, claims.WITHIN_NOISE),
    ],
)
def test_a_claim_needs_more_than_the_seeds_and_the_episodes_noise(again, other, verdict):
    found = invented(bas=5, again=again, abs=other)
    assert claims.verdict(found, ("bas", "collision_pct"), ("abs", "collision_pct")) == verdict
    said = "`abs` collides less than `bas`" in tables._order(found, ["bas", "abs"])
    assert said == (verdict == claims.CONTRADICTED)


@pytest.mark.parametrize(("again", "verdict"), [((20, 22.5), claims.REPRODUCED), ((10, 9), claims.WITHIN_NOISE)])
def test_a_claim_within_one_row_needs_the_second_seed_to_differ_alike(again, verdict):
    found = invented(bas=5, again=5)
    for name, (light, heavy) in (("bas", (10, 12)), (SECOND_SEED, again)):
        found[name].figures.update(light=light, heavy=heavy)
    assert claims.verdict(found, ("bas", "light"), ("bas", "heavy")) == verdict


def test_the_probes_show_what_is_known_of_the_shipped_bundle():
    figures, curves = probes.of(ROWS["bas"], SHIPPED_MODELS, 3)
    assert curves["drop"]["estimate"][35] == pytest.approx(8, abs=1.5) and abs(curves["drop"]["estimate"][-1]) < 1.5
    assert min(curves["soap"]["true"]) == 0.3 and min(curves["soap"]["estimate"][30:]) < 0.85
    assert 0 < figures["danger_pct_0kg"] < 60 and 0 < figures["slope_friction"] < figures["slope_friction_p999"]
    assert curves["calibration"]["collided"][0] == 0 and sum(curves["calibration"]["states"]) > 50


def test_the_manuals_tables_and_figures_come_from_the_result_files(tmp_path):
    folder = shutil.copytree(DOCS / "paper", tmp_path / "paper", ignore=shutil.ignore_patterns("runs", "*.png"))
    page = tmp_path / "paper.md"
    page.write_text((DOCS / "paper.md").read_text(), "utf-8-sig", newline="\r\n")
    assert main(["reproduce", "--out", str(folder), "--page", str(page), "--only"]) == 0
    assert page.read_text("utf-8-sig") == (DOCS / "paper.md").read_text()
    assert {it.name for it in folder.glob("*.png")} == {it.name for it in (DOCS / "paper").glob("*.png")}
    assert all(f"| `{name}` |" in page.read_text() for name in ROWS)
