"""Gradient steps that all workers take together."""

import torch
from rsl_rl.utils import reduce_gradients_in_buckets

_BUCKET_MB = 25
_FINAL_RATE_SHARE = 0.05


def descend(optimizer: torch.optim.Optimizer, loss: torch.Tensor, workers: int) -> None:
    optimizer.zero_grad()
    loss.backward()
    if workers > 1:
        parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        reduce_gradients_in_buckets([p for p in parameters if p.grad is not None], workers, _BUCKET_MB)
    optimizer.step()


def annealed(progress: float, start: float) -> float:
    """1 until `start`, then falling evenly almost to 0 at the end."""
    return max(min((1 - progress) / (1 - start), 1.0), _FINAL_RATE_SHARE)
