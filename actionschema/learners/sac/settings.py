"""The recipe for soft actor-critic."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from actionschema.errors import InputError, require_count, require_number, require_positive, unknown


@dataclass(frozen=True)
class SACSettings:
    hidden: int = 128  # units a layer
    layers: int = 2
    batch: int = 256
    updates_per_step: float = 0.25
    actor_every: int = 2  # critic updates for each of the actor's
    pessimism: float = 0.0  # 0 takes the twin critics' mean, and 1 their minimum
    discount: float = 0.97
    return_steps: int = 3
    reward_scale: float = 0.1
    actor_rate: float = 1e-3
    critic_rate: float = 1e-3
    target_rate: float = 0.01
    initial_temperature: float = 0.05
    # The entropy to keep for each action dimension: high to explore while no episode reaches its
    # goal, and low to be precise once all do.
    first_entropy: float = 0.0
    last_entropy: float = -1.0
    # If not 0, it falls over this many steps instead. That suits a mix of easy and hard scenes,
    # where mastering the easy ones would end the exploration of the hard ones.
    cooling_steps: int = 0
    averaging_rate: float = 0.005  # the policy is a running average of the actor, which swings
    novelty: float = 10.0  # a bonus of novelty / √visits, in the reward's unit, while learning
    noise_correlation: float = 0.7  # of exploration noise, from one step to the next
    relabel_share: float = 0.6  # of each batch, with a goal that the episode reached later
    taught_share: float = 0.25  # of each batch, from a teacher's successes, which are imitated
    taught_updates_per_step: float = 1.0
    worlds: int = 8  # episodes collected between rounds of updates
    random_episodes: int = 32  # before the policy takes over
    replay_episodes: int = 25_000
    validate_every: int = 6400  # steps

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        names = [field.name for field in fields(cls)]
        for name in values.keys() - names:
            raise InputError(unknown("SAC setting", name, names))
        return cls(**values)

    def __post_init__(self) -> None:
        counts = ("hidden", "layers", "batch", "actor_every", "return_steps", "worlds")
        for name in (*counts, "replay_episodes", "validate_every"):
            require_count(name, getattr(self, name))
        require_count("cooling_steps", self.cooling_steps, at_least=0)
        require_count("random_episodes", self.random_episodes, at_least=0)
        rates = (
            "updates_per_step",
            "taught_updates_per_step",
            "reward_scale",
            "actor_rate",
            "critic_rate",
        )
        for name in (*rates, "initial_temperature"):
            require_positive(name, getattr(self, name))
        for name in (
            "discount",
            "pessimism",
            "taught_share",
            "averaging_rate",
            "target_rate",
            "noise_correlation",
            "relabel_share",
        ):
            require_number(name, getattr(self, name), at_least=0, at_most=1)
        require_number("novelty", self.novelty, at_least=0)
        require_number("first_entropy", self.first_entropy)
        require_number("last_entropy", self.last_entropy)
