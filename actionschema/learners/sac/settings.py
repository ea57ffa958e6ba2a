"""The recipe for soft actor-critic."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from actionschema.errors import InputError, require_count, require_number, require_positive, unknown

# Zhou and Held's settings, with everything that this recipe adds turned off.
_PAPER = {
    "hidden": 512,
    "layers": 3,
    "layer_norm": False,
    "bfloat16": False,
    "updates_per_step": 4.0,
    "actor_every": 1,
    "pessimism": 1.0,
    "discount": 0.99,
    "return_steps": 1,
    "reward_scale": 1.0,
    "critic_rate": 5e-4,
    "target_rate": 0.005,
    "initial_temperature": 1.0,
    "first_entropy": -1.0,
    "averaging_rate": 1.0,
    "novelty": 0.0,
    "mirror": False,
    "patience": 0,
    "noise_correlation": 0.0,
}
PRESETS: dict[str, dict[str, Any]] = {"default": {}, "paper": _PAPER}


@dataclass(frozen=True)
class SACSettings:
    hidden: int = 128  # units a layer
    layers: int = 2
    layer_norm: bool = True  # in the critics
    bfloat16: bool = True  # for the hidden layers' arithmetic, on hardware that has it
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
    mirror: bool = True  # half of each batch, where the task is the same from left and right
    taught_share: float = 0.4  # of each batch, from a teacher's successes
    imitation: float = 3.0  # the weight of the squared distance to the teacher's actions
    taught_updates_per_step: float = 1.5
    taught_steps: int = 20_000  # those three last this long, and the first two fade meanwhile
    patience: int = 19_200  # steps in a local optimum before a fresh start; 0 for never
    worlds: int = 8  # episodes collected between rounds of updates
    random_episodes: int = 32  # before the policy takes over
    replay_episodes: int = 25_000
    validate_every: int = 6400  # steps

    @classmethod
    def preset(cls, name: str) -> Self:
        if name not in PRESETS:
            raise InputError(unknown("preset", name, PRESETS))
        return cls(**PRESETS[name])

    def changed(self, values: Mapping[str, Any]) -> Self:
        """A copy with other values. A `preset` among them is the new starting point."""
        names = [*(field.name for field in fields(self)), "preset"]
        for name in values.keys() - names:
            raise InputError(unknown("SAC setting", name, names))
        base = self.preset(values["preset"]) if "preset" in values else self
        return replace(base, **{name: values[name] for name in values if name != "preset"})

    def __post_init__(self) -> None:
        counts = ("hidden", "layers", "batch", "actor_every", "return_steps", "worlds")
        for name in (*counts, "replay_episodes", "validate_every", "taught_steps"):
            object.__setattr__(self, name, require_count(name, getattr(self, name)))
        for name in ("layer_norm", "bfloat16", "mirror"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        require_number("imitation", self.imitation, at_least=0)
        require_count("cooling_steps", self.cooling_steps, at_least=0)
        require_count("patience", self.patience, at_least=0)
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
