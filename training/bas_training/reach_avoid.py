"""The reach-avoid value: its targets, and fitting a network to them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from bas_core.arrays import Bools, Floats
from bas_core.signals import GOAL_TOLERANCE
from bas_training.descent import descend
from bas_training.settings import Value

_ARRIVAL_SPEED = 0.3  # m/s
_ROWS = 2048  # scored in one call


@dataclass(frozen=True)
class Rollout:
    """T ticks of N robots. The outcomes are those of the step that starts from each observation."""

    observations: Floats  # (T + 1, N, size)
    margin: Floats  # (T, N) the paper's l: at most 0 at the goal
    on_policy: Bools  # (T, N) the agile policy drove
    crashed: Bools  # (T, N)
    survived: Bools  # (T, N) the episode ended without a crash


def goal_margin(distance: Floats, speed: Floats) -> Floats:
    """The paper's l, but only a robot that has slowed has arrived: one that runs in can still hit what is behind."""
    return np.tanh(np.maximum(np.log2(distance / GOAL_TOLERANCE + 1e-6), 8 * (speed - _ARRIVAL_SPEED)))


def targets(rollout: Rollout, values: Floats, settings: Value) -> Floats:
    """(T, N) from (T + 1, N) values: (1 - gamma) max(l, zeta) + gamma max(min(V', l), zeta).

    V' mixes the next value with the next target, as in TD(lambda), so that a crash is felt far ahead of it.
    zeta is -1, and rises to 1 over the steps before a crash. An episode that only ran out of time counts as
    safe: the shield could cure a stall with nothing but another one.
    """
    result = np.empty_like(values[:-1])
    following, danger = values[-1], np.full(values.shape[1], -1.0)
    for t in reversed(range(len(result))):
        crashed, survived, margin = rollout.crashed[t], rollout.survived[t], rollout.margin[t]
        following = np.select([crashed, survived], [1.0, -1.0], following)
        danger = np.select([crashed, survived], [1.0, -1.0], np.maximum(danger - 2 / settings.ramp_steps, -1.0))
        now, later = np.maximum(margin, danger), np.maximum(np.minimum(following, margin), danger)
        result[t] = (1 - settings.gamma) * now + settings.gamma * later
        # What followed another policy's step says nothing about this one.
        trust = settings.td_lambda * rollout.on_policy[t]
        following = trust * result[t] + (1 - trust) * values[t]
        danger = np.where(rollout.on_policy[t], danger, -1.0)
    return result


def fit(
    network: nn.Sequential,
    optimizer: torch.optim.Optimizer,
    rollouts: Sequence[Rollout],
    settings: Value,
    workers: int = 1,
) -> float:
    """One pass over the rollouts, toward targets made with the network as it is now. Returns the mean loss.

    The network ends in tanh. Cross-entropy has the same minimum as the paper's squared error, but its gradient
    does not vanish where the value is sure of safety and wrong.
    """
    inputs, wanted = [], []
    for rollout in rollouts:
        observations = torch.from_numpy(rollout.observations).float()
        with torch.no_grad():
            flat = torch.cat([network(part) for part in observations.flatten(0, 1).split(_ROWS)])
        values = flat.reshape(len(observations), -1).numpy()
        inputs.append(observations[:-1][torch.from_numpy(rollout.on_policy)])
        wanted.append(torch.from_numpy(targets(rollout, values, settings)[rollout.on_policy]))
    x, y = torch.cat(inputs), torch.cat(wanted)
    # Counted before the off-policy steps are dropped, so that every worker takes as many steps.
    minibatches = max(workers * sum(rollout.margin.size for rollout in rollouts) // settings.minibatch, 1)
    before_tanh, total = network[:-1], 0.0
    for rows in torch.randperm(len(x)).tensor_split(minibatches):
        loss = binary_cross_entropy_with_logits(2 * before_tanh(x.index_select(0, rows))[:, 0], (y[rows] + 1) / 2)
        descend(optimizer, loss, workers)
        total += loss.item()
    return total / minibatches
