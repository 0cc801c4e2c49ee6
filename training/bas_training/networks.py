"""The networks. Each takes its layout in physical units, and holds its own normaliser."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from bas_core.bundle import Network
from bas_core.layout import Layout
from bas_core.methods import Method
from bas_core.observations import Observer
from bas_training.folded import Folded
from bas_training.ray_network import RayNetwork
from bas_training.settings import Estimator, Settings
from bas_training.symmetry import Mirror, tie_mlp

_ENCODER_WIDTHS = (32, 32)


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


def mlp(layout: Layout, hidden: Sequence[int], outputs: int, gain: float = 0.05) -> nn.Sequential:
    """With the default `gain`, its output starts near zero."""
    network = nn.Sequential(Normaliser(layout), *layers(layout.size, *hidden, outputs))
    linear = [layer for layer in network if isinstance(layer, nn.Linear)]
    for layer in linear:
        nn.init.orthogonal_(layer.weight, gain if layer is linear[-1] else 1.3)
        nn.init.zeros_(layer.bias)
    return network


def with_term(inputs: Tensor, layout: Layout, name: str, term: Tensor) -> Tensor:
    """The inputs with one term replaced, so that a gradient reaches it."""
    return torch.cat([inputs[:, : layout[name].start], term.to(inputs.device), inputs[:, layout[name].stop :]], dim=1)


class PhysicsEncoder(nn.Module):
    """(N, 5) -> (N, 5) from the true physics to what a teacher is told: RMA's latent, or else the physics as it is.

    The latent is bounded by the physics' ranges, and mirrors as the physics does.
    """

    def __init__(self, observer: Observer, method: Method) -> None:
        super().__init__()
        layout = Layout(observer.estimate.terms[0])
        self.network = mlp(layout, _ENCODER_WIDTHS, layout.size, gain=2.0) if method.told == "latent" else None
        self.ties: dict[nn.Parameter, Mirror] = tie_mlp(self.network, layout, layout) if self.network else {}

    def forward(self, physics: Tensor) -> Tensor:
        if self.network is None:
            return physics
        return cast(Normaliser, self.network[0]).undo(self.network(physics.float()).tanh())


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

    def silence_physics(self) -> None:
        """Until it learns otherwise, it gives the middle of every range."""
        for parameter in self.physics_head[-1].parameters():
            nn.init.zeros_(parameter)

    def straying(self, latent: Tensor) -> Tensor:
        """A loss for a latent that is off centre, or beyond the physics' ranges.

        Reward alone would drive it ever further out, as a bias for the policy that swamps its other inputs.
        """
        size = latent.shape[1]
        normalised = (latent - self.outputs.centre[:size]) / self.outputs.spread[:size]
        return (normalised.mean(0).square().mean() + nn.functional.softshrink(normalised, 1.0).square().mean()) / 2

    def encode(self, frames: Tensor) -> Tensor:
        """(N, patches * patch_steps, frame) -> (N, patches, features)."""
        patches = self.inputs(frames).reshape(-1, self.patch_steps * frames.shape[2])
        return self.encoder(patches).reshape(-1, frames.shape[1] // self.patch_steps, self.features)

    def read(self, patches: Tensor, ends: int = 1) -> tuple[Tensor, Tensor]:
        """(N, 5) physics, and (N * ends, 3) velocity as of each of the last patches; both normalised.

        The mean of the newest patches lets it follow a change quickly. Feet that slip say little, so the velocity
        also needs what went before.
        """
        count = patches.shape[1]
        picks = [_picks(end, count) for end in range(count - ends + 1, count + 1)]
        summaries = (torch.cat(picks) @ patches).reshape(-1, 4 * self.features)
        return self.physics_head(summaries[ends - 1 :: ends, 2 * self.features :]), self.velocity_head(summaries)

    def decode(self, patches: Tensor) -> Tensor:
        return self.outputs.undo(torch.cat(self.read(patches), dim=-1))

    def forward(self, history: Tensor) -> Tensor:
        return self.decode(self.encode(history))


def _picks(end: int, count: int) -> Tensor:
    """(4, count) weights that take, of the first `end` patches: the last but one, the last, the mean, and that of 3.

    The mean fades at both ends. Otherwise the part of a stride that the history cuts off would read as weight.
    """
    taper = np.sin(np.pi * (np.arange(end) + 1) / (end + 1))
    picks = np.zeros((4, count), np.float32)
    picks[0, end - 2] = picks[1, end - 1] = 1
    picks[2, :end], picks[3, max(end - 3, 0) : end] = taper / taper.sum(), 1 / min(end, 3)
    return torch.from_numpy(picks)


class Networks:
    """Those of a bundle, untrained."""

    def __init__(self, settings: Settings) -> None:
        self.observer = observer = Observer(settings.spec)
        self.agile = mlp(observer.agile, settings.agile.ppo.actor, observer.action.size)
        self.recovery = mlp(observer.recovery, settings.recovery.ppo.actor, observer.action.size)
        self.estimator = EstimatorNetwork(observer, settings.estimator)
        self.value = mlp(observer.value, settings.value.hidden, 1).append(nn.Tanh())
        self.rays = RayNetwork(settings.rays)
        self.encoder = PhysicsEncoder(observer, settings.parts)

    def folded(self, name: str) -> nn.Sequential:
        """A policy or the value, whose weights must be tied."""
        observer = self.observer
        if name == "value":
            return nn.Sequential(Folded(self.value[:-1], observer.value, None), self.value[-1])
        return nn.Sequential(Folded(getattr(self, name), getattr(observer, name), observer.action))

    def running(self, name: str) -> Network:
        return as_function(self.folded(name))


def as_function(network: nn.Module) -> Network:
    """For the stages of `bas_core`, in place of the exported model."""
    device = next(network.parameters(), torch.zeros(0)).device
    return torch.no_grad()(lambda batch: network(torch.from_numpy(batch).to(device)).cpu().numpy())
