from dataclasses import replace

import numpy as np
import pytest
import torch

from bas_core import frames, go1
from bas_core.bundle import NETWORKS, Bundle, input_shape
from bas_core.methods import PHASES
from bas_core.observations import Observer
from bas_core.spec import Spec
from bas_sim.robots import Robots
from bas_sim.world import full_world
from bas_training.fusion import Fusion
from bas_training.learner import Learner
from bas_training.networks import Networks
from bas_training.phases.phase import Phase
from bas_training.settings import Agile, Ppo, Settings
from bas_training.symmetry import mirror_of
from bas_training.tasks.agile import AgileTask

OBSERVER = Observer(Spec())


@pytest.fixture(scope="module")
def trained(tiny_run):
    return Phase("test", tiny_run, Settings()).networks(*PHASES)


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("robots", [1, 37])
def test_onnx_gives_what_torch_gives(tiny_run, trained, name, robots):
    inputs = torch.randn(robots, *input_shape(OBSERVER, name), generator=torch.Generator().manual_seed(0))
    expected = getattr(trained, name)(inputs).detach().numpy()
    np.testing.assert_allclose(
        Bundle(tiny_run / "bundle").network(name)(inputs.numpy()), expected, atol=1e-5, rtol=1e-4
    )


@pytest.mark.parametrize("name", ["agile", "recovery", "value"])
def test_trained_networks_treat_left_and_right_alike(trained, name):
    layout, network = getattr(OBSERVER, name), getattr(trained, name)
    inputs = torch.randn(20, layout.size, generator=torch.Generator().manual_seed(0))
    expected = network(inputs) if name == "value" else mirror_of(OBSERVER.action)(network(inputs))
    torch.testing.assert_close(network(mirror_of(layout)(inputs)), expected, atol=1e-4, rtol=0)
    assert expected.std() > 1e-3


def test_the_layouts_mirror_is_the_physical_one():
    rng, robots = np.random.default_rng(0), Robots(full_world(0), 2, np.random.default_rng(0))
    robots.place(np.arange(2), np.zeros((2, 3)), go1.STANDING_POSE)
    for _ in range(8):
        action = torch.tensor(rng.normal(size=12))
        robots.drive(
            0.02, OBSERVER.targets(torch.stack([action, mirror_of(OBSERVER.action)(action)]).numpy()), 30, 0.625
        )
    one, other = torch.from_numpy(OBSERVER.for_history(robots.sense()))
    spread = torch.from_numpy(OBSERVER.frame.gather("spread"))
    assert abs(frames.gravity_in_body(robots.quat)[0, 1]) > 0.02
    torch.testing.assert_close(mirror_of(OBSERVER.frame)(one) / spread, other / spread, atol=0.05, rtol=0)


@pytest.mark.parametrize(("progress", "share"), [(0.0, 0.0), (0.25, 0.5), (0.5, 1.0), (0.9, 1.0)])
def test_the_policy_sees_the_truth_first_and_the_estimate_alone_from_half_way(progress, share):
    settings = Settings(agile=Agile(ppo=Ppo(steps=1000)))
    network = Networks(settings).estimator
    task = AgileTask(
        settings,
        4,
        np.random.default_rng(0),
        network,
        int(1000 * progress),
        fusion=Fusion(settings, lambda physics: physics),
    )
    seen = task.observe()[0][:, OBSERVER.agile["physics"]]
    guess = network(torch.from_numpy(task.estimator.history.window))[:, OBSERVER.estimate["physics"]].detach().numpy()
    np.testing.assert_allclose(seen, (1 - share) * task.robots.physics.parameters + share * guess, atol=1e-5)


def test_an_update_clips_the_policys_weights():
    settings, ppo = Settings(), replace(Ppo(), weight_clip=0.05, horizon=2, minibatches=1)
    learner = Learner(AgileTask.layouts(OBSERVER), OBSERVER.action, ppo)
    learner.attach(AgileTask(settings, 4, np.random.default_rng(0), Networks(settings).estimator))
    learner.iterate()
    assert max(weight.abs().max().item() for weight in learner.parts["policy"].parameters()) == pytest.approx(0.05)
