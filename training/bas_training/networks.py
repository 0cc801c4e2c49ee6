"""The networks. Each takes its layout in physical units, and holds its own normaliser."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from bas_core.bundle import Network
from bas_core.layout import Layout
from bas_core.observations import Observer
from bas_training.ray_network import RayNetwork
from bas_training.settings import Estimator, Settings


class Normaliser(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.register_buffer("centre", torch.from_numpy(layout.gather("centre")))
        self.register_buffer("spread", torch.from_numpy(layout.gather("spread")))

    def forward(self, x: Tensor) -> Tensor:
        return torch.addcmul(-self.centre / self.spread, x, 1 / self.spread)  # one pass over x

    def undo(self, x: Tensor) -> Tensor:
        return x * self.spread + self.centre


def layers(*widths: int) -> Sequence[nn.Module]:
    """Linear layers of these widths, with an activation between each two."""
    return [part for a, b in pairwise(widths) for part in (nn.SiLU(), nn.Linear(a, b))][1:]


def mlp(layout: Layout, hidden: Sequence[int], outputs: int) -> nn.Sequential:
    """Its output starts near zero."""
    network = nn.Sequential(Normaliser(layout), *layers(layout.size, *hidden, outputs))
    linear = [layer for layer in network if isinstance(layer, nn.Linear)]
    for layer in linear:
        nn.init.orthogonal_(layer.weight, 0.05 if layer is linear[-1] else 1.3)
        nn.init.zeros_(layer.bias)
    return network


class EstimatorNetwork(nn.Module):
    """(N, steps, frame) -> (N, estimate).

    One small encoder reads each patch of a few steps. Physics comes from the patches' means, and
    velocity from the last two and those means. A rollout can therefore encode each patch once, as it arrives.
    """

    def __init__(self, observer: Observer, settings: Estimator) -> None:
        super().__init__()
        self.patch_steps = settings.patch_steps
        self.features = settings.encoder[-1]
        self.inputs, self.outputs = Normaliser(observer.frame), Normaliser(observer.estimate)
        self.encoder = nn.Sequential(*layers(self.patch_steps * observer.frame.size, *settings.encoder), nn.SiLU())
        physics, velocity = observer.estimate.terms
        self.physics_head = nn.Sequential(*layers(2 * self.features, *settings.head, physics.size))
        self.velocity_head = nn.Sequential(*layers(4 * self.features, *settings.head, velocity.size))

    def encode(self, frames: Tensor) -> Tensor:
        """(N, patches * patch_steps, frame) -> (N, patches, features)."""
        return self.encoder(self.inputs(frames).unflatten(1, (-1, self.patch_steps)).flatten(2))

    def physics(self, patches: Tensor) -> Tensor:
        """(N, 5), normalised. The mean of the newest patches lets it follow a change quickly."""
        return self.physics_head(_means(patches))

    def velocity(self, patches: Tensor) -> Tensor:
        """(N, 3), normalised. Feet that slip say little, so it also needs what went before."""
        return self.velocity_head(torch.cat([patches[:, -2], patches[:, -1], _means(patches)], dim=-1))

    def decode(self, patches: Tensor) -> Tensor:
        return self.outputs.undo(torch.cat([self.physics(patches), self.velocity(patches)], dim=-1))

    def forward(self, history: Tensor) -> Tensor:
        return self.decode(self.encode(history))


def _means(patches: Tensor) -> Tensor:
    return torch.cat([patches.mean(1), patches[:, -3:].mean(1)], dim=-1)


class Networks:
    """Those of a bundle, untrained."""

    def __init__(self, settings: Settings) -> None:
        self.observer = observer = Observer(settings.spec)
        self.agile = mlp(observer.agile, settings.agile.ppo.actor, observer.action.size)
        self.recovery = mlp(observer.recovery, settings.recovery.ppo.actor, observer.action.size)
        self.estimator = EstimatorNetwork(observer, settings.estimator)
        self.value = mlp(observer.value, settings.value.hidden, 1).append(nn.Tanh())
        self.rays = RayNetwork(settings.rays)


def as_function(network: nn.Module) -> Network:
    """For the stages of `bas_core`, in place of the exported model."""
    return torch.no_grad()(lambda batch: network(torch.from_numpy(batch)).numpy())
