import numpy as np
import pytest
import torch

from bas_core.layout import Layout, Term
from bas_core.observations import Observer
from bas_core.spec import Spec
from bas_training.folded import Folded
from bas_training.learner import Learner
from bas_training.networks import Networks, mlp
from bas_training.settings import Ppo, Settings
from bas_training.symmetry import tie_mlp
from bas_training.tasks.agile import AgileTask


def any_layout(rng):
    """Columns that a mirror keeps, negates, swaps, or swaps and negates."""
    kinds = [(3, 1, None), (2, -1, None), (4, 1, (1, 0, 3, 2)), (3, -1, (2, 1, 0))]
    chosen = [kinds[i] for i in rng.integers(4, size=rng.integers(1, 5))]
    return Layout(
        *(
            Term(str(i), size, rng.normal() * (sign > 0), rng.uniform(0.5, 2), sign, order)
            for i, (size, sign, order) in enumerate(chosen)
        )
    )


@pytest.mark.parametrize("seed", range(20))
def test_it_gives_the_plain_networks_output_and_its_tied_gradients(seed):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    inputs, outputs = any_layout(rng), any_layout(rng) if seed % 3 else None
    network = mlp(inputs, 2 * rng.integers(1, 20, rng.integers(1, 4)), outputs.size if outputs else 1)
    for parameter in (parameters := list(network.parameters())):
        parameter.data += 0.3 * torch.randn_like(parameter)
    ties = tie_mlp(network, inputs, outputs)
    x = torch.randn(int(rng.integers(1, 50)), inputs.size) * float(rng.choice((1, 10)))
    plain, folded = network(x), Folded(network, inputs, outputs)(x)
    torch.testing.assert_close(folded, plain, atol=1e-4 * max(plain.abs().max().item(), 1), rtol=0)
    weights = torch.randn_like(plain)
    gradients = (torch.autograd.grad(y, parameters, weights) for y in (plain, folded))
    for parameter, expected, got in zip(parameters, *gradients, strict=True):
        tied = (expected + ties[parameter](expected)) / 2
        torch.testing.assert_close(got, tied, atol=1e-3 * max(expected.abs().max().item(), 1), rtol=0)


def test_the_learner_takes_the_same_step_by_the_path_that_a_gpu_takes():
    settings, observer, steps = Settings(), Observer(Spec()), []
    for device in (torch.device("cpu"), torch.device("cpu", 0)):  # only the first counts as the CPU
        torch.manual_seed(0)
        learner = Learner(AgileTask.layouts(observer), observer.action, Ppo(horizon=4, minibatches=1), device=device)
        assert isinstance(learner.policy, Folded) == (device.index is None)
        before = torch.nn.utils.parameters_to_vector(learner.policy.parameters()).detach()
        learner.attach(AgileTask(settings, 16, np.random.default_rng(0), Networks(settings).estimator))
        learner.iterate()
        steps.append(torch.nn.utils.parameters_to_vector(learner.policy.parameters()).detach() - before)
    assert torch.cosine_similarity(*steps, dim=0) > 0.99
