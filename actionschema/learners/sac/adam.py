"""Adam through PyTorch's function. Its class costs as much again a step, and a second to load."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    def __init__(self, parameters: Sequence[Tensor], rate: float) -> None:
        self._parameters, self._rate = list(parameters), rate
        self._moments = {
            "exp_avg": [torch.zeros_like(each) for each in parameters],
            "exp_avg_sq": [torch.zeros_like(each) for each in parameters],
            "step": [each.new_zeros(()) for each in parameters],
        }

    def step(self) -> None:
        """Descends each parameter's `grad`."""
        means, squares, steps = self._moments.values()
        slopes = [each.grad for each in self._parameters if each.grad is not None]
        adam(
            *(self._parameters, slopes, means, squares, [], steps),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self._rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )

    def state(self, prefix: str) -> dict[str, Tensor]:
        """The live tensors."""
        return {
            f"{prefix}.{index}.{name}": tensor
            for name, tensors in self._moments.items()
            for index, tensor in enumerate(tensors)
        }
