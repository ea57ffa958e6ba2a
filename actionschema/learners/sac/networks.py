"""The actor and the twin critics, with their gradients written out.

At these sizes autograd's bookkeeping costs as much as the arithmetic. The tests compare the two.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from actionschema.policies.network import NORM_EPSILON, Layers

_LEAST_LOG_STD, _LOG_STD_SPAN = -5.0, 6.0
_norm_backward = torch.ops.aten.native_layer_norm_backward.default
_relu_backward = torch.ops.aten.threshold_backward.default

Tape = list[tuple[Tensor, ...]]  # each layer's input in both precisions, and what layer norm kept


class Stack:
    """Several ReLU networks of one shape, evaluated together in batched products.

    All their numbers lie in one vector, so that an optimizer step or an average is one operation.
    Call `refresh` after changing it. The hidden layers compute in `dtype`, the last in float32.
    """

    def __init__(
        self, copies: int, sizes: list[int], normalized: bool, device: str, dtype: torch.dtype
    ) -> None:
        self.normalized = normalized
        self._shapes = [(copies, inputs, outputs) for inputs, outputs in pairwise(sizes)]
        self._shapes += [(copies, 1, outputs) for outputs in sizes[1:]]
        self.parameters = torch.zeros(sum(map(math.prod, self._shapes)), device=device)
        self.parameters.grad = gradient = torch.zeros_like(self.parameters)
        self.layers, self._slopes = self._by_layer(self.parameters), self._by_layer(gradient)
        self._rounded = self.parameters.to(dtype)
        self._working = [*self._by_layer(self._rounded)[:-1], self.layers[-1]]

    def _by_layer(self, vector: Tensor) -> list[tuple[Tensor, Tensor]]:
        parts = vector.split([math.prod(shape) for shape in self._shapes])
        views = [part.view(shape) for part, shape in zip(parts, self._shapes, strict=True)]
        return list(zip(views[: len(views) // 2], views[len(views) // 2 :], strict=True))

    def initialize(self, generator: torch.Generator) -> None:
        for weight, bias in self.layers:
            uniform = 2 * torch.rand(weight.shape, generator=generator) - 1
            weight.copy_(uniform / math.sqrt(weight.shape[1]))
            bias.zero_()
        self.refresh()

    def refresh(self) -> None:
        self._rounded.copy_(self.parameters)

    def __call__(self, inputs: Tensor, tape: Tape | None = None) -> Tensor:
        """(batch, inputs) to (copies, batch, outputs). A `tape` records what `backward` needs."""
        signal = inputs.to(self._rounded.dtype).expand(len(self.layers[0][0]), -1, -1)
        kept: tuple[Tensor, ...] = ()
        for index, (weight, bias) in enumerate(self._working):
            if index and self.normalized:
                normal, *moments = torch.native_layer_norm(
                    signal, signal.shape[-1:], None, None, NORM_EPSILON
                )
                kept, signal = (signal, *moments), normal
            if index:
                signal.relu_()
            operand = signal.to(weight.dtype)
            if tape is not None:
                tape.append((operand, signal, *kept))
            wide = weight.shape[2] > 1
            signal = bias.baddbmm(operand, weight) if wide else _product(operand, weight) + bias
        return signal

    def backward(self, tape: Tape, slope: Tensor, by_last_inputs: int = 0) -> Tensor:
        """From a loss's slope by the outputs, fill `parameters.grad`.

        With `by_last_inputs`, return the slope by that many of the last inputs instead.
        """
        for index in reversed(range(len(self.layers))):
            (operand, signal, *kept), (weight, _) = tape[index], self._working[index]
            if not by_last_inputs:
                by_weight, by_bias = self._slopes[index]
                by_weight.copy_(_product(operand.mT, slope))
                by_bias.copy_(slope.sum(dim=1, keepdim=True))
            if index:
                slope = _product(slope.to(signal.dtype), weight.to(signal.dtype).mT)
                slope = _relu_backward(slope, signal, 0)
            if kept:
                before, mean, scale = kept
                slope = _norm_backward(
                    slope, before, before.shape[-1:], mean, scale, None, None, (True, False, False)
                )[0]
        if not by_last_inputs:
            return slope
        return torch.bmm(slope, weight[:, -by_last_inputs:].mT).float().sum(dim=0)

    def exported(self, copy: int) -> Layers:
        return tuple(
            (weight[copy].cpu().numpy().copy(), bias[copy, 0].cpu().numpy().copy())
            for weight, bias in self.layers
        )


def _product(left: Tensor, right: Tensor) -> Tensor:
    """A batched matrix product. BLAS is slow where a size is 1, as for a critic's value."""
    if left.shape[2] == 1:
        return left * right
    if right.shape[2] == 1:
        return torch.bmm(right.mT, left.mT).mT
    return torch.bmm(left, right)


class SquashedGaussian(NamedTuple):
    """An action in (−1, 1), drawn from the actor's output with unit noise."""

    action: Tensor
    log_density: Tensor
    offset: Tensor  # of the unsquashed action from its mean
    spread: Tensor  # the log standard deviation's place in its range

    @classmethod
    def draw(cls, head: Tensor, noise: Tensor) -> "SquashedGaussian":
        mean, spread = head.chunk(2, dim=-1)
        spread = (spread + 1).sigmoid_()
        log_std = _LEAST_LOG_STD + _LOG_STD_SPAN * spread
        offset = log_std.exp() * noise
        raw = mean + offset
        terms = 2 * (raw + functional.softplus(-2 * raw)) - log_std - 0.5 * noise.square()
        constant = noise.shape[-1] * math.log(4 * math.sqrt(2 * math.pi))
        return cls(raw.tanh(), terms.sum(dim=-1) - constant, offset, spread)

    def backward(self, by_action: Tensor, by_log_density: Tensor) -> Tensor:
        """A loss's slope by the actor's output."""
        by_mean = by_action * (1 - self.action.square()) + 2 * by_log_density * self.action
        by_log_std = by_mean * self.offset - by_log_density
        by_spread = by_log_std * _LOG_STD_SPAN * self.spread * (1 - self.spread)
        return torch.cat([by_mean, by_spread], dim=-1)
