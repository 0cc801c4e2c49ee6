"""Each method trains for a few steps, in this process, and differs from BAS as it should."""

import shutil

import numpy as np
import pytest
import torch

from bas_core.methods import METHODS, PHASES, trained_as
from bas_core.observations import Observer
from bas_core.signals import Estimate
from bas_training import checkpoint, run
from bas_training.fusion import Fusion
from bas_training.lagrangian import Multiplier
from bas_training.learner import Learner
from bas_training.networks import EstimatorNetwork, Networks, as_function
from bas_training.phases.phase import Phase
from bas_training.presets import PRESETS
from bas_training.run_folder import SHIPPED_RUN, overridden
from bas_training.settings import Lagrangian, Settings
from bas_training.tasks.agile import AgileTask

TRAINED = sorted({trained_as(name) for name in METHODS})
FEW = [
    "workers=1",
    "agile.ppo.robots=8",
    "agile.ppo.steps=576",
    "student.steps=384",
    "value.steps=1",
    "finetune.steps=1",
]
FEW += ["value.horizon=12", "finetune.horizon=6"]
HISTORIES = torch.randn(6, 50, 46, generator=torch.Generator().manual_seed(0))


def settings_of(method, *more):
    return overridden(Settings(), [*PRESETS["paper"], *FEW, f"method={method}", *more])


def weights(network):
    return torch.nn.utils.parameters_to_vector(network.parameters()).detach()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Gives a method's run as a Phase. The phases that no method changes are the shipped ones."""
    done = {}

    def train(method):
        if method not in done:
            folder, settings = tmp_path_factory.mktemp(method), settings_of(method)
            shutil.copytree(SHIPPED_RUN, folder, ignore=shutil.ignore_patterns("[avf]*"), dirs_exist_ok=True)
            for name in settings.parts.phases:
                run.PHASES[name](Phase(name, folder, settings))
            done[method] = folder, settings
        return Phase("test", *done[method])

    return train


pytestmark = pytest.mark.xdist_group("methods")


def test_the_methods_all_differ():
    assert len(set(METHODS.values())) == len(METHODS) == 15


@pytest.mark.parametrize("method", TRAINED)
def test_a_method_trains_its_own_phases_and_no_others(trained, method):
    phase = trained(method)
    networks = phase.networks(*PHASES)
    assert {path.stem for path in (phase.folder / "checkpoints").iterdir()} == set(METHODS[method].phases)
    assert all(weights(getattr(networks, name)).isfinite().all() for name in ("agile", "estimator", "value"))
    assert weights(networks.agile).abs().max() <= 1.001


@pytest.mark.parametrize(
    ("method", "shares"),
    [("bas", (0, 0.5, 1, 1)), ("bas-true-only", (0, 0, 0, 0)), ("bas-estimate-only", (1, 1, 1, 1))],
)
def test_the_estimates_share_of_what_the_policy_is_told(method, shares):
    fusion = Fusion(settings_of(method), lambda physics: physics)
    truth, guess = (Estimate(np.full((1, 5), it), np.full((1, 3), it)) for it in (0.0, 1.0))
    told = [fusion(truth, guess, progress) for progress in (0, 0.25, 0.5, 1)]
    assert [(it.physics.mean(), it.velocity.mean()) for it in told] == [(share, share) for share in shares]


@pytest.mark.parametrize("method", ["abs", "bas-implicit"])
def test_a_method_without_an_estimate_is_never_told_the_true_physics(method):
    truth, guess = Estimate(np.full((1, 5), np.nan), np.zeros((1, 3))), Estimate(np.ones((1, 5)), np.ones((1, 3)))
    assert (Fusion(settings_of(method), lambda physics: physics)(truth, guess, 0.0).physics == 1).all()


def test_abs_is_told_a_constant_and_the_implicit_latent_moves_by_reward(trained):
    constant, latent = (trained(it).networks("agile").estimator(HISTORIES)[:, :5] for it in ("abs", "bas-implicit"))
    assert (constant == constant[0]).all() and (latent.std(dim=0) > 0).all()


def test_the_implicit_latent_stays_in_range_though_reward_always_asks_for_more(tmp_path, monkeypatch):
    told = []
    monkeypatch.setattr(Learner, "surrogate", lambda *given: (told.append(given[3].detach()), -given[3].mean() / 50)[1])
    phase = Phase("agile", tmp_path, settings_of("bas-implicit", "agile.ppo.steps=3840", "estimator.minibatch=16"))
    run.PHASES["agile"](phase)
    low, high = phase.settings.spec.ranges.physics_bounds()
    assert (low[0] + high[0]) / 2 < torch.cat(told[-9:])[:, 0].mean() < high[0]


def test_the_loss_that_shapes_a_latent_is_ppos_own():
    settings = settings_of("bas-implicit")
    observer = Observer(settings.spec)
    learner = Learner(AgileTask.layouts(observer), observer.action, settings.agile.ppo)
    learner.attach(AgileTask(settings, 8, np.random.default_rng(0), EstimatorNetwork(observer, settings.estimator)))
    learner.collect()
    kept = learner._ppo.storage
    told, advantages = kept.observations["actor"].flatten(0, 1)[:, observer.agile["physics"]], kept.advantages.flatten()
    rows = torch.nonzero(advantages > 0)[:, 0]
    latent = told[rows].clone().requires_grad_()
    loss = learner.surrogate(rows, "physics", latent)
    assert loss.item() == pytest.approx(-advantages[rows].mean().item(), rel=1e-3)
    loss.backward()
    assert learner.surrogate(rows, "physics", latent - 0.01 * latent.grad.sign()) < loss


def test_rmas_latent_is_learned_bounded_and_mirrors_as_the_physics_does(trained):
    phase = trained("rma-ra")
    encoder, (low, high) = phase.networks("agile").encoder, phase.settings.spec.ranges.physics_bounds()
    physics, mirror = np.random.default_rng(0).uniform(2 * low, 2 * high, (50, 5)), (1, 1, -1, 1, 1)
    latent = as_function(encoder)(physics)
    assert (latent >= low - 1e-6).all() and (latent <= high + 1e-6).all() and latent.std(axis=0).min() > 0.005
    np.testing.assert_allclose(as_function(encoder)(physics * mirror), latent * mirror, atol=1e-4)
    steps = checkpoint.safe_open(phase.checkpoint_of("agile"), "pt").get_tensor("encoder_optimizer/0.exp_avg_sq")
    assert steps.max() > 0


@pytest.mark.parametrize(
    ("method", "sees_the_truth"), [("rma-ra", False), ("action-distillation", False), ("bas-no-joint-train", True)]
)
def test_a_student_that_drives_never_sees_the_true_physics(trained, tmp_path, monkeypatch, method, sees_the_truth):
    folder, seen, sense = shutil.copytree(trained(method).folder, tmp_path / "run"), [], AgileTask.sense

    def spy(task):
        sense(task)
        own = as_function(task.estimator.network)(task.estimator.history.window.copy())
        told = np.hstack([task.estimate.physics, task.estimate.velocity])
        truth = np.hstack([task.truth.physics, task.truth.velocity])
        seen.append((np.allclose(told, own, atol=0.05), np.allclose(told, truth)))

    monkeypatch.setattr(AgileTask, "sense", spy)
    run.PHASES["student"](Phase("student", folder, settings_of(method, "student.steps=576")))
    assert set(seen) == {(not sees_the_truth, sees_the_truth)}


@pytest.mark.parametrize(
    ("method", "copies"), [("rma-ra", False), ("bas-no-joint-train", False), ("action-distillation", True)]
)
def test_a_student_has_a_new_estimator_and_only_one_that_copies_changes_the_policy(trained, method, copies):
    teacher, student = trained(method).networks("agile"), trained(method).networks("agile", "student")
    moved = (weights(teacher.agile) - weights(student.agile)).abs().max()
    assert (0 < moved < 0.01) if copies else moved == 0
    assert (weights(teacher.estimator) - weights(student.estimator)).abs().max() > 0.05


def test_the_multiplier_rises_while_the_constraint_is_broken_and_is_never_negative():
    rng, multiplier = np.random.default_rng(0), Multiplier(Lagrangian(crash_budget=0.3))
    for episodes in rng.integers(0, 20, 300).tolist():
        before, crashes = multiplier.price.item(), int(rng.binomial(episodes, 0.3))
        multiplier.update(crashes, episodes)
        if crashes > 0.3001 * episodes:
            assert multiplier.price > before
        elif crashes < 0.2999 * episodes:
            assert 0 <= multiplier.price < before or multiplier.price == before == 0


@pytest.mark.parametrize("method", ["bas-lagrangian", "rma-lagrangian"])
def test_the_multiplier_prices_crashes_and_outlives_a_restart(tmp_path, monkeypatch, method):
    prices, step = [], AgileTask.step
    monkeypatch.setattr(AgileTask, "take_endings", lambda task: (21, 20))
    monkeypatch.setattr(
        AgileTask, "step", lambda task, action: (prices.append(task.crash_weight), step(task, action))[1]
    )
    for steps in (384, 576):
        settings = settings_of(method, f"agile.ppo.steps={steps}", "agile.crash_ramp_steps=384", "lagrangian.rate=3")
        run.PHASES["agile"](Phase("agile", tmp_path, settings))
    assert prices[::24] == pytest.approx([0, -1.5, -4.5])


def test_a_task_counts_its_crashes():
    settings = settings_of("bas")
    task = AgileTask(settings, 8, np.random.default_rng(0), Networks(settings).estimator)
    steps = [task.step(np.tile([0.0, 9.0, -9.0], (8, 4))) for _ in range(60)]
    crashes = sum(it.failed.sum() for it in steps)
    assert task.take_endings() == (crashes, crashes + sum(it.timed_out.sum() for it in steps)) and crashes > 0
    assert task.take_endings() == (0, 0)
