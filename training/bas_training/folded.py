"""Runs and differentiates a left-right symmetric MLP on the CPU for half the arithmetic.

Such a network treats the part of a signal that a mirror keeps (even) apart from the part that it negates (odd). So
each layer is two matrix products of a quarter of the size, and only the activation needs both. Its gradients come
out tied, as `symmetry.keep_tied` would make them.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
import torch
from torch import Tensor, nn

from bas_core.arrays import Floats, Ints, f32
from bas_core.layout import Layout


class _Part(NamedTuple):
    """The even or the odd part of a signal x, which is x[one] + sign * x[other]."""

    one: Ints
    other: Ints
    sign: Floats

    @classmethod
    def both(cls, order: Ints, sign: Floats) -> tuple["_Part", ...]:
        columns = np.arange(len(order))
        kept = [np.flatnonzero((columns < order) | ((columns == order) & (sign == parity))) for parity in (1, -1)]
        return tuple(
            cls(one.astype(np.uint32), order[one].astype(np.uint32), (parity * sign[one]).astype(np.float32))
            for parity, one in zip((1, -1), kept, strict=True)
        )


class Folded(nn.Module):
    """It shares the parameters of a network from `networks.mlp`, which `symmetry.tie_mlp` has tied."""

    def __init__(self, network: nn.Module, inputs: Layout, outputs: Layout | None) -> None:
        super().__init__()
        self.network = network
        linear = [layer for layer in network.children() if isinstance(layer, nn.Linear)]
        self._tensors = [tensor for layer in linear for tensor in (layer.weight, layer.bias)]
        hidden = [(np.arange(layer.out_features)[::-1], np.ones(layer.out_features)) for layer in linear[:-1]]
        last = (outputs.mirror_order(), outputs.gather("mirror_sign")) if outputs else (np.zeros(1, int), np.ones(1))
        self.sides = [_Part.both(*it) for it in ((inputs.mirror_order(), inputs.gather("mirror_sign")), *hidden, last)]
        self.centre, self.scale = inputs.gather("centre"), 1 / inputs.gather("spread")

    def forward(self, x: Tensor) -> Tensor:
        return _Pass.apply(self, x, *self._tensors)


class _Pass(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, network: Folded, x: Tensor, *tensors: Tensor) -> Tensor:
        sides, arrays = network.sides, [tensor.numpy(force=True) for tensor in tensors]
        weights = [
            [_fold(weight, rows.one, *columns) for rows, columns in zip(after, before, strict=True)]
            for weight, before, after in zip(arrays[::2], sides, sides[1:], strict=False)
        ]
        inputs = np.ascontiguousarray(x.numpy(), np.float32)
        signals, slopes = [tuple(_split(inputs, network.centre, network.scale, *part) for part in sides[0])], []
        for (even, odd), bias in zip(weights[:-1], arrays[1:-1:2], strict=True):
            slopes.append((signals[-1][0] @ even.T, signals[-1][1] @ odd.T))
            signals.append(_activate(*slopes[-1], bias))
        y = np.tile(arrays[-1], (len(x), 1))
        for signal, part, weight in zip(signals[-1], sides[-1], weights[-1], strict=True):
            _merge(signal @ weight.T, *part, y)
        context.kept = sides, weights, signals, slopes, [array.shape for array in arrays]
        return torch.from_numpy(y)

    @staticmethod
    def backward(context: Any, *gradient: Tensor) -> tuple[Tensor | None, ...]:
        sides, weights, signals, slopes, shapes = context.kept
        dy = np.ascontiguousarray(gradient[0].numpy())
        results, last = [np.zeros(shape, np.float32) for shape in shapes], sides[-1][0]
        back = [_split(dy, np.zeros_like(dy[0]), np.ones_like(dy[0]), *part) for part in sides[-1]]
        total = back[0].sum(axis=0, keepdims=True) * _shares(last.one, last.other)
        _merge(total, last.one, last.other, last.sign, results[-1][None])
        for layer in reversed(range(len(weights))):
            for part, signal, rows, columns in zip(back, signals[layer], sides[layer + 1], sides[layer], strict=True):
                _unfold(part.T @ signal, results[2 * layer], *rows, *columns)
            if layer:
                back = [np.dot(part, weight) for part, weight in zip(back, weights[layer], strict=True)]
                _deactivate(back[0], back[1], results[2 * layer - 1], *slopes[layer - 1])
        return None, None, *map(torch.from_numpy, results)


@numba.njit(cache=True, fastmath=True)
def _split(x: Floats, centre: Floats, scale: Floats, one: Ints, other: Ints, sign: Floats) -> Floats:
    """A part of the normalised x. A column that is its own mirror image counts once."""
    part, first, second = np.empty((len(x), len(one)), np.float32), scale[one], scale[other] * sign * (one != other)
    offset = centre[one] * first + centre[other] * second
    for row in range(len(x)):
        for k in range(len(one)):
            part[row, k] = x[row, one[k]] * first[k] + x[row, other[k]] * second[k] - offset[k]
    return part


@numba.njit(cache=True, fastmath=True)
def _merge(part: Floats, one: Ints, other: Ints, sign: Floats, y: Floats) -> None:
    for row in range(len(part)):
        for k in range(len(one)):
            y[row, one[k]] += part[row, k]
            if other[k] != one[k]:
                y[row, other[k]] += sign[k] * part[row, k]


@numba.njit(cache=True)
def _shares(one: Ints, other: Ints) -> Floats:
    return np.where(one == other, f32(1), f32(0.5))


@numba.njit(cache=True, fastmath=True)
def _fold(weight: Floats, rows: Ints, one: Ints, other: Ints, sign: Floats) -> Floats:
    folded = np.empty((len(rows), len(one)), np.float32)
    for r in range(len(rows)):
        for k in range(len(one)):
            folded[r, k] = f32(0.5) * (weight[rows[r], one[k]] + sign[k] * weight[rows[r], other[k]])
    return folded


@numba.njit(cache=True, fastmath=True)
def _unfold(
    folded: Floats, gradient: Floats, rows: Ints, twins: Ints, row_sign: Floats, one: Ints, other: Ints, sign: Floats
) -> None:
    part = folded * _shares(one, other) * _shares(rows, twins)[:, None]
    whole = np.zeros((len(rows), gradient.shape[1]), np.float32)
    _merge(part, one, other, sign, whole)
    for r in range(len(rows)):
        row, twin, factor = gradient[rows[r]], gradient[twins[r]], row_sign[r] * f32(rows[r] != twins[r])
        for k in range(len(row)):
            row[k] += whole[r, k]
        for k in range(len(row)):
            twin[k] += factor * whole[r, k]


@numba.njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _silu(x: float) -> tuple[float, float]:
    """Its value and slope, to 1e-5, by a Padé form of tanh. A call of `exp` would not be vectorised."""
    z = max(min(x * f32(0.5), f32(6.29)), f32(-6.29))
    s = z * z
    above = (((s + f32(990)) * s + f32(135135)) * s + f32(4729725)) * s + f32(34459425)
    below = (((f32(45) * s + f32(13860)) * s + f32(945945)) * s + f32(16216200)) * s + f32(34459425)
    gate = f32(0.5) + f32(0.5) * z * above / below
    return x * gate, gate + x * gate * (f32(1) - gate)


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _activate(even: Floats, odd: Floats, bias: Floats) -> tuple[Floats, Floats]:
    """The two parts after the activation. Its slopes on the left and on the right take the arguments' place."""
    new_even, new_odd = np.empty_like(even), np.empty_like(odd)
    for row in range(len(even)):
        for k in range(even.shape[1]):
            middle, aside = even[row, k] + bias[k], odd[row, k]
            (left, even[row, k]), (right, odd[row, k]) = _silu(middle + aside), _silu(middle - aside)
            new_even[row, k], new_odd[row, k] = left + right, left - right
    return new_even, new_odd


@numba.njit(cache=True, fastmath=True)
def _deactivate(even: Floats, odd: Floats, bias_gradient: Floats, left_slope: Floats, right_slope: Floats) -> None:
    """Takes a gradient back through `_activate`, in place."""
    total = np.zeros(even.shape[1], np.float32)
    for row in range(len(even)):
        for k in range(even.shape[1]):
            left = (even[row, k] + odd[row, k]) * left_slope[row, k]
            right = (even[row, k] - odd[row, k]) * right_slope[row, k]
            even[row, k], odd[row, k] = left + right, left - right
            total[k] += left + right
    for k in range(len(total)):
        bias_gradient[k] += total[k] / 2
        bias_gradient[-1 - k] += total[k] / 2
