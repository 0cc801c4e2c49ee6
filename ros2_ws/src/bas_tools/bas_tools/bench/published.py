"""The published design in torch, untrained, since only its speed is wanted. Nothing else imports it."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from bas_core.arrays import Floats

PICTURE = (1, 90, 160)
_FRAME, _HISTORY, _GOAL, _RAYS, _PHYSICS, _TWIST = 46, 50, 4, 11, 5, 3
_POLICY, _VALUE = (512, 256, 128), (64, 64)
_ESTIMATOR = (256, 128)  # the paper gives none; this is smaller than its policies
_SEARCH_STEPS, _SEARCH_RATE, _AHEAD_S = 10, 0.5, 0.05


def _mlp(*widths: int) -> nn.Sequential:
    layers = [part for pair in pairwise(widths) for part in (nn.ELU(), nn.Linear(*pair))][1:]
    return nn.Sequential(*layers).requires_grad_(False)


class Tick:
    """It is spared what it can be: no weight has a gradient, only one policy runs, and its inputs are ready."""

    def __init__(self) -> None:
        torch.set_num_threads(1)
        self._estimator = _mlp(_HISTORY * _FRAME, *_ESTIMATOR, _PHYSICS)
        self._agile = _mlp(_FRAME + _GOAL + _RAYS + _PHYSICS, *_POLICY, 12)
        self._recovery = _mlp(_FRAME + _TWIST, *_POLICY, 12)
        self._value = _mlp(_TWIST + 2 + _RAYS + _PHYSICS, *_VALUE, 1).append(nn.Tanh())
        self._history, self._most = torch.zeros(_HISTORY, _FRAME), torch.tensor([1.5, 0.3, 3.0])
        self._bend = _AHEAD_S**2 / 2 * torch.tensor([[0.0, -1.0], [1.0, 0.0]])  # the turn, to second order
        sizes = (_FRAME, _TWIST, _GOAL, _RAYS)
        self._inputs = [np.random.default_rng(0).random(size, np.float32) for size in sizes]

    def __call__(self, searching: bool) -> Floats:
        frame, twist, goal, rays = map(torch.from_numpy, self._inputs)
        self._history = torch.cat([self._history[1:], frame[None]])
        physics = self._estimator(self._history.flatten())
        known = torch.cat([goal[:2], rays, physics])
        self._value(torch.cat([twist, known])).item()
        if searching:
            return self._recovery(torch.cat([frame, self._search(twist, goal[:2], known)])).numpy()
        return self._agile(torch.cat([frame, goal, rays, physics])).numpy()

    def _search(self, twist: Tensor, goal: Tensor, known: Tensor) -> Tensor:
        for _ in range(_SEARCH_STEPS):
            twist = twist.detach().requires_grad_()
            risk = torch.relu(self._value(torch.cat([twist, known])) + 0.1).sum()
            velocity, turn = twist.split((2, 1))
            travel = _AHEAD_S * velocity + turn * (self._bend @ velocity)
            (slope,) = torch.autograd.grad(10 * risk + 0.02 * (goal - travel).square().sum(), twist)
            step = _SEARCH_RATE / max(slope.norm().item(), 1.0) * slope
            twist = torch.clamp(twist.detach() - step, -self._most, self._most)
        return twist


def _convolution(inputs: int, outputs: int, size: int, stride: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs))


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.main = nn.Sequential(
            _convolution(inputs, outputs, 3, stride), nn.ReLU(), _convolution(outputs, outputs, 3, 1)
        )
        self.shortcut = nn.Identity() if stride == 1 else _convolution(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.main(x) + self.shortcut(x))


def resnet18() -> nn.Module:
    """From one channel of depth to the rays."""
    widths = (64, 64, 64, 128, 128, 256, 256, 512, 512)
    stem = (_convolution(PICTURE[0], 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1))
    return nn.Sequential(
        *stem, *map(_Block, widths, widths[1:]), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, _RAYS)
    )
