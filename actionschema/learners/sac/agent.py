"""Soft actor-critic's networks and their update (Haarnoja et al., 2018)."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from actionschema.errors import InputError
from actionschema.geometry import Array
from actionschema.learners.sac.adam import Adam
from actionschema.learners.sac.networks import SquashedGaussian, Stack, Tape
from actionschema.learners.sac.replay import Transitions
from actionschema.learners.sac.settings import SACSettings
from actionschema.policies.network import Layers


def require_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        raise InputError(
            f"PyTorch cannot use the device {device!r}: {str(error).splitlines()[0]}"
        ) from error


def _has_bfloat16(device: str) -> bool:
    if torch.device(device).type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


class Agent:
    def __init__(
        self, features: int, actions: int, settings: SACSettings, seed: int, device: str = "cpu"
    ) -> None:
        self.settings, self.action_size, self.updates = settings, actions, 0
        self._device, hidden = device, [settings.hidden] * settings.layers
        dtype = torch.bfloat16 if settings.bfloat16 and _has_bfloat16(device) else torch.float32
        self.actor, self.average = (
            Stack(1, [features, *hidden, 2 * actions], False, device, dtype) for _ in range(2)
        )
        self.critics, self.targets = (
            Stack(2, [features + actions, *hidden, 1], settings.layer_norm, device, dtype)
            for _ in range(2)
        )
        generator = torch.Generator().manual_seed(seed)
        for learned, copy in ((self.actor, self.average), (self.critics, self.targets)):
            learned.initialize(generator)
            copy.parameters.copy_(learned.parameters)
            copy.refresh()
        self.log_temperature = torch.full((1,), math.log(settings.initial_temperature)).to(device)
        self._actor_adam = Adam([self.actor.parameters, self.log_temperature], settings.actor_rate)
        self._critic_adam = Adam([self.critics.parameters], settings.critic_rate)

    def explore(self, features: Array, noise: Array) -> Array:
        head = self.actor(self._tensor(features))[0]
        return SquashedGaussian.draw(head, self._tensor(noise)).action.cpu().numpy()

    def actor_layers(self) -> Layers:
        """A copy of the averaged actor, without its noise."""
        *hidden, (weight, bias) = self.average.exported(0)
        return (*hidden, (weight[:, : self.action_size], bias[: self.action_size]))

    def critic_layers(self) -> tuple[Layers, ...]:
        return (self.targets.exported(0), self.targets.exported(1))

    def learn(
        self,
        transitions: Transitions,
        rng: np.random.Generator,
        entropy: float,
        imitated: int = 0,
        imitation: float = 0.0,
    ) -> None:
        """One update for each batch that `transitions` holds.

        `entropy` is for one action dimension. The first `imitated` rows of a batch are a teacher's,
        and `imitation` weighs the squared distance to their actions.
        """
        noise = rng.standard_normal((2, *transitions.actions.shape), dtype=np.float32)
        columns = [self._tensor(array) for array in (*transitions, *noise)]
        for batch in zip(*(column.split(self.settings.batch) for column in columns), strict=True):
            features, actions, returns, discounts, next_features, next_noise, own_noise = batch
            wanted = returns + discounts * self._soft_value(next_features, next_noise)
            self._update_critics(features, actions, wanted)
            self.updates += 1
            if self.updates % self.settings.actor_every == 0:
                self._update_actor(features, own_noise, entropy, actions[:imitated], imitation)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def _soft_value(self, features: Tensor, noise: Tensor) -> Tensor:
        drawn = SquashedGaussian.draw(self.actor(features)[0], noise)
        values = self.targets(torch.cat([features, drawn.action], dim=-1))
        blended = (values * self._shares(values)).sum(dim=0)[:, 0]
        return blended - self.log_temperature.exp() * drawn.log_density

    def _shares(self, values: Tensor) -> Tensor:
        """Each twin's weight in the value. Pessimism moves it toward the lower one."""
        return 0.5 + 0.5 * self.settings.pessimism * (values.flip(0) - values).sign_()

    def _update_critics(self, features: Tensor, actions: Tensor, wanted: Tensor) -> None:
        """Descends the mean squared error."""
        tape: Tape = []
        values = self.critics(torch.cat([features, actions], dim=-1), tape)
        self.critics.backward(tape, (values - wanted[:, None]) / len(wanted))
        self._critic_adam.step()
        self.targets.parameters.lerp_(self.critics.parameters, self.settings.target_rate)
        self.critics.refresh()
        self.targets.refresh()

    def _update_actor(
        self, features: Tensor, noise: Tensor, entropy: float, shown: Tensor, imitation: float
    ) -> None:
        """Descends the mean of temperature × log density − value, plus the cloning term."""
        own_tape: Tape = []
        critics_tape: Tape = []
        rows, size = noise.shape
        head = self.actor(features, own_tape)[0]
        drawn = SquashedGaussian.draw(head, noise)
        values = self.critics(torch.cat([features, drawn.action], dim=-1), critics_tape)
        by_action = self.critics.backward(critics_tape, self._shares(values) / -rows, size)
        slope = drawn.backward(by_action, self.log_temperature.exp() / rows)
        if len(shown):
            own = head[: len(shown), :size].tanh()
            pull = (own - shown) * (1 - own.square())
            slope[: len(shown), :size].add_(pull, alpha=2 * imitation / len(shown))
        self.actor.backward(own_tape, slope[None])
        self.log_temperature.grad = -entropy * size - drawn.log_density.mean(0, keepdim=True)
        self._actor_adam.step()
        self.actor.refresh()
        rate = max(self.settings.averaging_rate, 10 / (10 + self.updates))
        self.average.parameters.lerp_(self.actor.parameters, rate)

    def _vectors(self) -> dict[str, Tensor]:
        names = ("actor", "average", "critics", "targets")
        vectors = {name: getattr(self, name).parameters for name in names}
        moments = self._actor_adam.state("adam.actor") | self._critic_adam.state("adam.critic")
        return vectors | moments | {"log_temperature": self.log_temperature}

    def state(self) -> dict[str, Array]:
        arrays = {key: tensor.cpu().numpy() for key, tensor in self._vectors().items()}
        return arrays | {"updates": np.array(self.updates)}

    def restore(self, state: Mapping[str, Array]) -> None:
        self.updates = int(state["updates"])
        for name, vector in self._vectors().items():
            vector.copy_(torch.tensor(state[name]))
        for network in (self.actor, self.critics, self.targets):
            network.refresh()
