"""The actor and the twin critics."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

_LOG_STD_RANGE = (-5.0, 1.0)


class Stack(nn.Module):
    """Several ReLU networks of one shape, evaluated together in batched products."""

    def __init__(
        self, copies: int, sizes: list[int], normalized: bool, generator: torch.Generator
    ) -> None:
        super().__init__()
        self.normalized = normalized
        self.weights, self.biases = nn.ParameterList(), nn.ParameterList()
        for inputs, outputs in pairwise(sizes):
            uniform = 2 * torch.rand(copies, inputs, outputs, generator=generator) - 1
            self.weights.append(nn.Parameter(uniform / math.sqrt(inputs)))
            self.biases.append(nn.Parameter(torch.zeros(copies, 1, outputs)))
        # Indexing a ParameterList is slow enough to show in an update.
        self.layers = list(zip(self.weights, self.biases, strict=True))

    def forward(self, inputs: Tensor) -> Tensor:
        """(batch, inputs) to (copies, batch, outputs)."""
        signal = inputs.expand(len(self.layers[0][0]), -1, -1)
        for weight, bias in self.layers[:-1]:
            signal = torch.baddbmm(bias, signal, weight)
            if self.normalized:
                signal = functional.layer_norm(signal, signal.shape[-1:])
            signal = signal.relu_()
        weight, bias = self.layers[-1]
        return torch.baddbmm(bias, signal, weight)


def squashed_gaussian(head: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    """An action in (−1, 1) and its log density, from the actor's output and unit noise."""
    mean, spread = head.chunk(2, dim=-1)
    low, high = _LOG_STD_RANGE
    log_std = low + (high - low) * torch.sigmoid(spread + 1)
    raw = mean + log_std.exp() * noise
    log_slope = 2 * (math.log(2) - raw - functional.softplus(-2 * raw))
    log_density = -0.5 * noise.square() - 0.5 * math.log(2 * math.pi) - log_std - log_slope
    return raw.tanh(), log_density.sum(dim=-1)
