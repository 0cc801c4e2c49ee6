"""Networks that treat left and right alike, by tying their weights.

Training on each sample's mirror image as well would teach the same for twice the work. A hidden layer's
mirror image is its units in reverse order.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from bas_core.layout import Layout

Mirror = Callable[[Tensor], Tensor]  # acts on the last axis


def mirror_of(layout: Layout) -> Mirror:
    order, sign = torch.from_numpy(layout.mirror_order()), torch.from_numpy(layout.gather("mirror_sign"))
    return lambda x: x[..., order] * sign.to(x.device)


def _reverse(x: Tensor) -> Tensor:
    return x.flip(-1)


def tie_mlp(network: nn.Sequential, inputs: Layout, outputs: Layout | None) -> dict[nn.Parameter, Mirror]:
    """Each parameter's mirror. With no `outputs`, the output is the same in the mirror image."""
    linear = [layer for layer in network if isinstance(layer, nn.Linear)]
    mirrors = [
        mirror_of(inputs),
        *[_reverse] * (len(linear) - 1),
        mirror_of(outputs) if outputs else torch.clone,
    ]
    ties: dict[Any, Mirror] = {}
    for layer, before, after in zip(linear, mirrors, mirrors[1:], strict=False):
        ties[layer.weight], ties[layer.bias] = _both_sides(before, after), after
    with torch.no_grad():
        for parameter, mirror in ties.items():
            # Two independent random draws are averaged, so this keeps the spread that they started with.
            parameter.copy_((parameter + mirror(parameter)) / np.sqrt(2))
    return ties


def _both_sides(before: Mirror, after: Mirror) -> Mirror:
    return lambda weight: after(before(weight).T).T


def keep_tied(optimizer: torch.optim.Optimizer, ties: dict[nn.Parameter, Mirror]) -> None:
    """Adam acts on each weight alone, so tied weights that get tied gradients stay tied."""

    def average_gradients(*_: Any) -> None:
        for parameter, mirror in ties.items():
            if parameter.grad is not None:
                parameter.grad.add_(mirror(parameter.grad)).div_(2)

    optimizer.register_step_pre_hook(average_gradients)
