"""Soft actor-critic's networks and their update (Haarnoja et al., 2018)."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from actionschema.geometry import Array
from actionschema.learners.sac.networks import Stack, squashed_gaussian
from actionschema.learners.sac.replay import Transitions
from actionschema.learners.sac.settings import SACSettings

_IMITATION = 1.0  # the weight of the cloning term


class Agent(nn.Module):
    def __init__(self, features: int, actions: int, settings: SACSettings, seed: int) -> None:
        super().__init__()
        self.settings, self.action_size, self.updates = settings, actions, 0
        generator = torch.Generator().manual_seed(seed)
        hidden = [settings.hidden] * settings.layers
        self.actor = Stack(1, [features, *hidden, 2 * actions], False, generator)
        self.critics = Stack(2, [features + actions, *hidden, 1], True, generator)
        self.targets = Stack(2, [features + actions, *hidden, 1], True, generator)
        self.targets.requires_grad_(False).load_state_dict(self.critics.state_dict())
        self.average = Stack(1, [features, *hidden, 2 * actions], False, generator)
        self.average.requires_grad_(False).load_state_dict(self.actor.state_dict())
        self.log_temperature = nn.Parameter(torch.tensor(math.log(settings.initial_temperature)))
        self._actor_parameters: list[Tensor] = [*self.actor.parameters(), self.log_temperature]
        self._average_parameters: list[Tensor] = list(self.average.parameters())
        self._critic_parameters: list[Tensor] = list(self.critics.parameters())
        self._target_parameters: list[Tensor] = list(self.targets.parameters())
        self._optimizers = {
            "actor": torch.optim.Adam(self._actor_parameters, settings.actor_rate, fused=True),
            "critic": torch.optim.Adam(self._critic_parameters, settings.critic_rate, fused=True),
        }

    @torch.no_grad()
    def explore(self, features: Array, noise: Array) -> Array:
        head = self.actor(torch.from_numpy(features))[0]
        return squashed_gaussian(head, torch.from_numpy(noise))[0].numpy()

    def actor_layers(self) -> tuple[tuple[Array, Array], ...]:
        """A copy of the averaged actor, without its noise."""
        layers = [(w[0].detach().numpy(), b[0, 0].detach().numpy()) for w, b in self.average.layers]
        weight, bias = layers.pop()
        layers.append((weight[:, : self.action_size], bias[: self.action_size]))
        return tuple((weight.copy(), bias.copy()) for weight, bias in layers)

    def learn(
        self, transitions: Transitions, rng: np.random.Generator, entropy: float, imitated: int = 0
    ) -> None:
        """One update for each batch that `transitions` holds.

        `entropy` is for one action dimension. The first `imitated` rows of a batch are a teacher's.
        """
        noise = rng.standard_normal((2, *transitions.actions.shape), dtype=np.float32)
        columns = [torch.from_numpy(array) for array in (*transitions, *noise)]
        for batch in zip(*(column.split(self.settings.batch) for column in columns), strict=True):
            features, actions, returns, discounts, next_features, next_noise, own_noise = batch
            wanted = returns + discounts * self._soft_value(next_features, next_noise)
            self._update_critics(features, actions, wanted)
            self.updates += 1
            if self.updates % self.settings.actor_every == 0:
                self._update_actor(features, own_noise, entropy, actions[:imitated])

    @torch.no_grad()
    def _soft_value(self, features: Tensor, noise: Tensor) -> Tensor:
        actions, log_density = squashed_gaussian(self.actor(features)[0], noise)
        values = self._blend(self.targets(torch.cat([features, actions], dim=-1))[..., 0])
        return values - self.log_temperature.exp() * log_density

    def _update_critics(self, features: Tensor, actions: Tensor, wanted: Tensor) -> None:
        values = self.critics(torch.cat([features, actions], dim=-1))[..., 0]
        self._descend("critic", (values - wanted).square().mean(), self._critic_parameters)
        with torch.no_grad():
            rate = self.settings.target_rate
            torch._foreach_lerp_(self._target_parameters, self._critic_parameters, rate)

    def _update_actor(self, features: Tensor, noise: Tensor, entropy: float, shown: Tensor) -> None:
        head = self.actor(features)[0]
        actions, log_density = squashed_gaussian(head, noise)
        values = self._blend(self.critics(torch.cat([features, actions], dim=-1))[..., 0])
        loss = (self.log_temperature.detach().exp() * log_density - values).mean()
        loss = loss - self.log_temperature * (
            log_density.detach().mean() + entropy * self.action_size
        )
        if len(shown):
            own = head[: len(shown), : self.action_size].tanh()
            loss = loss + _IMITATION * (own - shown).square().sum(dim=-1).mean()
        self._descend("actor", loss, self._actor_parameters)
        with torch.no_grad():
            rate = max(self.settings.averaging_rate, 10 / (10 + self.updates))
            torch._foreach_lerp_(self._average_parameters, self._actor_parameters[:-1], rate)

    def _blend(self, values: Tensor) -> Tensor:
        first, second = values
        return (first + second - self.settings.pessimism * (first - second).abs()) / 2

    def _descend(self, optimizer: str, loss: Tensor, parameters: list[Tensor]) -> None:
        for parameter, gradient in zip(
            parameters, torch.autograd.grad(loss, parameters), strict=True
        ):
            parameter.grad = gradient.contiguous()
        self._optimizers[optimizer].step()

    def state(self) -> dict[str, Array]:
        tensors = dict(self.state_dict())
        for name, optimizer in self._optimizers.items():
            for index, moments in optimizer.state_dict()["state"].items():
                tensors |= {f"adam.{name}.{index}.{key}": value for key, value in moments.items()}
        return {"updates": np.array(self.updates)} | {k: v.numpy() for k, v in tensors.items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        self.updates = int(state["updates"])
        self.load_state_dict({key: torch.tensor(state[key]) for key in self.state_dict()})
        for name, optimizer in self._optimizers.items():
            moments: dict[int, dict[str, Tensor]] = {}
            for key, value in state.items():
                if key.startswith(f"adam.{name}."):
                    index, moment = key.split(".")[2:]
                    moments.setdefault(int(index), {})[moment] = torch.tensor(value)
            optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
