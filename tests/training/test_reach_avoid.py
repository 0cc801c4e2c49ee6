"""A cart brakes toward a goal at x = 0, with a wall at x = 1 that it hits if it comes too fast."""

import numpy as np
import torch
from scipy.interpolate import RegularGridInterpolator

from bas_training import reach_avoid
from bas_training.networks import layers
from bas_training.settings import Value

SETTINGS = Value(ramp_steps=1, gamma=0.98, minibatch=256, td_lambda=0.8)
LOW, HIGH = np.array([-2.0, -1.5]), np.array([1.0, 3.0])


def step(state):
    x, v = np.moveaxis(state, -1, 0)
    v = v + 0.1 * np.clip(-2 * x - 2.5 * v, -1.5, 1.5)
    after = np.stack([x + 0.1 * v, v], axis=-1)
    return after, after[..., 0] > 1


def margin(state):
    return np.tanh(2 * (np.linalg.norm(state, axis=-1) - 0.6))


def solve_on_a_grid():
    axes = np.linspace(-3, 1, 161), np.linspace(-2, 3, 161)
    states = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    (after, crashes), ell, value = step(states), margin(states), np.ones((161, 161))
    zeta = np.where(crashes, 1.0, -1.0)
    for _ in range(300):
        following = RegularGridInterpolator(axes, value, bounds_error=False, fill_value=1.0)(after)
        value = 0.02 * np.maximum(ell, zeta) + 0.98 * np.maximum(np.minimum(following, ell), zeta)
    return RegularGridInterpolator(axes, value)


def rollout(rng):
    states, crashes = [rng.uniform(LOW, HIGH, (256, 2))], []
    for _ in range(8):
        after, crashed = step(states[-1])
        states.append(np.where(crashed[:, None], rng.uniform(LOW, HIGH, (256, 2)), after))
        crashes.append(crashed)
    states, crashed = np.array(states), np.array(crashes)
    return reach_avoid.Rollout(states, margin(states[:-1]), np.ones_like(crashed), crashed, np.zeros_like(crashed))


def test_the_learned_value_matches_the_one_solved_on_a_grid():
    torch.manual_seed(0)
    rng, network = np.random.default_rng(0), torch.nn.Sequential(*layers(2, 64, 64, 1), torch.nn.Tanh())
    optimizer = torch.optim.Adam(network.parameters())
    for rate in np.linspace(5e-3, 1e-4, 300):
        optimizer.param_groups[0]["lr"] = rate
        reach_avoid.fit(network, optimizer, [rollout(rng)], SETTINGS)
    states = rng.uniform(LOW, HIGH, (3000, 2))
    learned, solved = (
        network(torch.tensor(states, dtype=torch.float32))[:, 0].detach().numpy(),
        solve_on_a_grid()(states),
    )
    assert 0.15 < (solved > 0).mean() < 0.6
    assert np.abs(learned - solved).mean() < 0.06
    assert ((learned > 0) == (solved > 0)).mean() > 0.98


def test_a_crash_after_a_takeover_is_not_charged_to_the_agile_policy():
    crashed = np.array([[False], [False], [False], [True]])
    for on_policy, expected in (([True] * 4, 1.0), ([True, True, False, False], -0.5)):
        run = reach_avoid.Rollout(None, np.ones((4, 1)), np.array(on_policy)[:, None], crashed, crashed & False)
        target = reach_avoid.targets(run, np.full((5, 1), -0.5), Value(td_lambda=1.0, gamma=1.0))
        assert target[0, 0] == expected
