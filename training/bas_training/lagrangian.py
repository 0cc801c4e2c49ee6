"""PPO-Lagrangian's multiplier: the price of a crash, which rises while there are more than the budget allows.

Advantages are linear in the reward, so one critic of reward minus price stands in for the usual two.
"""

import torch
import torch.distributed
from torch import Tensor, nn

from bas_training.settings import Lagrangian


class Multiplier(nn.Module):
    price: Tensor

    def __init__(self, settings: Lagrangian, workers: int = 1) -> None:
        super().__init__()
        self._settings, self._workers = settings, workers
        self.register_buffer("price", torch.zeros(()))

    def update(self, crashes: int, episodes: int, share: float = 1.0) -> None:
        """From the episodes that have ended on this worker. While only a `share` of it acts, it moves as slowly."""
        counts = torch.tensor([crashes, episodes])
        if self._workers > 1:
            torch.distributed.all_reduce(counts)
        if counts[1]:
            excess = counts[0] / counts[1] - self._settings.crash_budget
            self.price.add_(share * self._settings.rate * excess).clamp_(min=0)
