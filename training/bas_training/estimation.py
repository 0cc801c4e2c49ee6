"""Running the estimator during rollouts, and fitting it to what they show."""

import numpy as np
import torch
from rsl_rl.utils import reduce_gradients_in_buckets
from torch.nn.functional import mse_loss

from bas_core.arrays import Floats, Ints
from bas_core.history import History
from bas_core.observations import Observer
from bas_core.signals import Estimate, Parameter
from bas_training.networks import EstimatorNetwork
from bas_training.settings import Estimator


class StreamingEstimator:
    """Gives what the network gives on the whole history, for a tenth of the work."""

    def __init__(self, network: EstimatorNetwork, observer: Observer, count: int) -> None:
        self.network, self._layout = network, observer.estimate
        self.history = History(count, observer.spec.history_steps, observer.frame.size)
        self._patches = History(count, observer.spec.history_steps, network.features)

    def restart(self, ids: Ints) -> None:
        self.history.restart(ids)
        self._patches.restart(ids)

    @torch.no_grad()
    def update(self, frame: Floats) -> Estimate:
        stride = self.network.patch_steps
        self.history.push(frame)
        self._patches.push(
            self.network.encode(torch.from_numpy(self.history.window[:, -stride:]))[:, 0].numpy()
        )
        patches = torch.from_numpy(self._patches.window[:, stride - 1 :: stride])
        return Estimate(**self._layout.unpack(self.network.decode(patches).numpy()))


class EstimatorTrainer:
    """Gathers histories with their truth, and takes MSE + L2 steps on them."""

    def __init__(
        self, network: EstimatorNetwork, observer: Observer, settings: Estimator, count: int
    ) -> None:
        self.network, self._settings, self._layout = network, settings, observer.estimate
        self.optimizer = torch.optim.Adam(
            network.parameters(), settings.learning_rate, weight_decay=settings.l2
        )
        self._truth = History(count, observer.spec.history_steps, observer.estimate.size)
        self._samples: list[tuple[Floats, Floats]] = []

    def restart(self, ids: Ints) -> None:
        self._truth.restart(ids)

    def gather(self, history: History, truth: Estimate, chosen: Ints) -> None:
        """Call it every tick. It keeps the `chosen` robots' histories."""
        self._truth.push(self._layout.pack(physics=truth.physics, velocity=truth.velocity))
        stride = self.network.patch_steps
        self._samples.append((history.window[chosen], self._truth.window[chosen, 2 * stride - 1 :: stride]))

    def fit(self, rate_share: float, workers: int = 1, epochs: int = 1) -> dict[str, float]:
        """Learn from what was gathered, and drop it. Every worker must have gathered as much."""
        histories, truths = (
            torch.from_numpy(np.concatenate(part)) for part in zip(*self._samples, strict=True)
        )
        self._samples.clear()
        self.optimizer.param_groups[0]["lr"] = rate_share * self._settings.learning_rate
        network, physics, velocity = self.network, self._layout["physics"], self._layout["velocity"]
        errors = []
        for _ in range(epochs):
            for rows in torch.randperm(len(histories)).chunk(
                max(len(histories) // self._settings.minibatch, 1)
            ):
                patches, truth = network.encode(histories[rows]), network.outputs(truths[rows])
                guess = network.physics(patches), network.velocities(patches)
                loss = mse_loss(guess[0], truth[:, -1, physics]) + 3 * mse_loss(
                    guess[1], truth[..., velocity]
                )
                self.optimizer.zero_grad()
                loss.backward()
                if workers > 1:
                    reduce_gradients_in_buckets(network.parameters(), workers, 25)
                self.optimizer.step()
                errors.append(
                    (torch.cat([guess[0], guess[1][:, -1]], 1).detach() - truth[:, -1]).abs().mean(0)
                )
        error = self._layout.unpack((torch.stack(errors).mean(0) * network.outputs.spread).numpy())
        return {
            "estimator/payload_mae": float(error["physics"][Parameter.PAYLOAD]),
            "estimator/friction_mae": float(error["physics"][Parameter.FRICTION]),
            "estimator/velocity_mae": float(error["velocity"].mean()),
        }
