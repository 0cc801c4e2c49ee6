"""Fitting the estimator to what rollouts show."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss, smooth_l1_loss

from bas_core.arrays import Floats, Ints
from bas_core.history import History
from bas_core.observations import Observer
from bas_core.signals import Parameter
from bas_training.descent import descend
from bas_training.networks import EstimatorNetwork
from bas_training.settings import Settings
from bas_training.tasks.agile import AgileTask

_ROUNDED = 0.04  # the normalised error below which the absolute one is rounded off

# From the (N, 5) guessed and true physics, and their places in the rollout: tick * robots + robot.
PhysicsLoss = Callable[[Tensor, Tensor, Tensor], Tensor]


class EstimatorTrainer:
    """Gathers histories with their truth, and learns from them.

    The physics is fitted by its absolute error. A weak motor looks much like a load, and the squared error would
    hedge on every robot. The velocity is fitted by its squared error, since odometry needs it free of bias.
    """

    def __init__(
        self,
        network: EstimatorNetwork,
        observer: Observer,
        settings: Settings,
        count: int,
        physics_loss: PhysicsLoss | None = None,
    ) -> None:
        self._physics_loss, self._explicit = physics_loss or self.absolute_error, settings.parts.explicit
        self.network, self._settings, self._layout = network, settings.estimator, observer.estimate
        self._workers, self._minibatch = settings.workers, settings.each(settings.estimator.minibatch)
        self.optimizer = torch.optim.Adam(network.parameters(), weight_decay=settings.estimator.l2, fused=True)
        self._truth = History(count, observer.spec.history_steps, observer.estimate.size)
        self._samples: list[tuple[Floats, Floats, Ints]] = []

    def gather(self, task: AgileTask, share: float) -> None:
        """Call it every tick, once the task has sensed. It keeps this share of the robots' histories."""
        self._truth.restart(task.respawned)
        self._truth.push(self._layout.pack(physics=task.truth.physics, velocity=task.truth.velocity))
        history = task.estimator.history
        chosen = task.rng.choice(task.count, math.ceil(task.count * share), replace=False)
        stride = self.network.patch_steps
        truths, steps = self._truth.window[chosen, 2 * stride - 1 :: stride], len(self._samples) * task.count + chosen
        self._samples.append((history.window[chosen], truths, steps))

    def absolute_error(self, guess: Tensor, truth: Tensor, _: Tensor) -> Tensor:
        spread = self.network.outputs.spread[self._layout["physics"]]
        return smooth_l1_loss(guess / spread, truth / spread, beta=_ROUNDED)

    def fit(self, rate_share: float) -> dict[str, float]:
        """Learn from what was gathered, and drop it. Every worker must have gathered as much."""
        histories, truths, steps = (torch.from_numpy(np.concatenate(part)) for part in zip(*self._samples, strict=True))
        self._samples.clear()
        self.optimizer.param_groups[0]["lr"] = rate_share * self._settings.learning_rate
        network, physics, velocity = self.network, self._layout["physics"], self._layout["velocity"]
        errors, weight, count = [], self._settings.velocity_weight, histories.shape[1] // network.patch_steps
        ends = min(count - 1, 4)  # the histories cut a little short are samples too
        for rows in torch.randperm(len(histories)).chunk(max(len(histories) // self._minibatch, 1)):
            read = network.read(network.encode(histories.index_select(0, rows)), ends)
            guess = read[0], read[1].unflatten(0, (-1, ends))
            truth = network.outputs(truths[rows])
            in_units = guess[0] * network.outputs.spread[physics] + network.outputs.centre[physics]
            loss = self._physics_loss(in_units, truths[rows, -1, physics], steps[rows])
            loss = loss + weight * mse_loss(guess[1], truth[:, -ends:, velocity])
            descend(self.optimizer, loss, self._workers)
            errors.append((torch.cat([guess[0], guess[1][:, -1]], 1).detach() - truth[:, -1]).abs().mean(0))
        error = self._layout.unpack((torch.stack(errors).mean(0) * network.outputs.spread).numpy())
        figures = {"estimator/velocity_mae": float(error["velocity"].mean())}
        if self._explicit:
            figures["estimator/payload_mae"] = float(error["physics"][Parameter.PAYLOAD])
            figures["estimator/friction_mae"] = float(error["physics"][Parameter.FRICTION])
        return figures
