"""A policy that was trained elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from actionschema.errors import InputError
from actionschema.geometry import Array
from actionschema.policies.interface import SkillInterface, checked_actions
from actionschema.policies.start import Start
from actionschema.schemas.actions import describe


@dataclass(frozen=True, eq=False)
class ExternalPolicy:
    function: Callable[[Mapping[str, Array]], Any]
    fingerprint: str
    interface: SkillInterface = field(default_factory=SkillInterface)
    start: Start = field(default_factory=Start)
    training: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def wrap(cls, model: Any, env: Any = None, name: str | None = None) -> ExternalPolicy:
        if hasattr(model, "predict"):
            function = lambda seen: model.predict(seen, deterministic=True)[0]  # noqa: E731
        elif callable(model):
            function = model
        else:
            raise InputError(
                f"A policy must be a function of the observation, or have predict(), not {model!r}."
            )
        name = name or getattr(model, "__name__", None) or type(model).__name__
        training = {"steps": int(getattr(model, "num_timesteps", 0))}
        if env is None:
            return cls(function, name, training=training)
        task = getattr(getattr(env, "unwrapped", None), "task", env)
        if not hasattr(task, "start"):
            raise InputError(
                f"env must be the actionschema environment or task that it was trained on, not "
                f"{describe(env)}."
            )
        training["task"] = task.describe()
        return cls(function, name, task.skill_interface, task.start(), training)

    def act(self, observation: Mapping[str, Any]) -> Array:
        return checked_actions(self.function(observation), (self.interface.action_size,))
