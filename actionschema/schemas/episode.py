"""What happened in one trial, as plain data."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from actionschema.schemas.actions import Outcome
from actionschema.schemas.parameters import Value


@dataclass(frozen=True)
class StepRecord:
    action: str  # its path, such as "reached.aligned"; "verdict" for the task's success test
    state: str  # where it started
    choices: Mapping[str, Value]  # made for this step, by path
    probability: float | None  # that this step would succeed, as predicted beforehand
    outcome: Outcome
    context: Mapping[str, float]  # what was known beforehand
    earlier: Mapping[str, Value]  # the choices of earlier steps that still stood
    failed: Mapping[str, Value]  # the choices that the latest recovery undid
    failures: int  # recoveries so far
    schema: str  # the name of the schema that the step is written in
    scope: str  # the prefix of that schema's paths
    ended: float | None = None  # s of robot time into the episode, where there is a clock

    def __str__(self) -> str:
        chosen = ", ".join(
            f"{path.removeprefix(f'{self.action}.')}={format_value(value)}"
            for path, value in self.choices.items()
            if path.startswith(f"{self.action}.")
        )
        expected = "" if self.probability is None else f" (predicted {self.probability:.0%})"
        result = "ok" if self.outcome.succeeded else f"failed: {self.outcome.reason}"
        return f"{self.action}({chosen}) {result}{expected}"


def format_value(value: Value) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Episode:
    steps: tuple[StepRecord, ...]
    succeeded: bool  # the task's verdict; without a task, whether a final state was reached
    reason: str = ""  # why not
    kind: str = ""  # the scene's label
    seconds: float = 0.0  # of robot time
    wall_seconds: float = field(default=0.0, compare=False)
    fault: bool = False  # the simulator went unstable: never a success, never learned from
    declined: bool = False  # a frozen learner chose not to act
    context: Mapping[str, float] = field(default_factory=dict)
    choices: Mapping[str, Value] = field(default_factory=dict)

    @property
    def failed_step(self) -> str | None:
        if self.succeeded or not self.steps or self.steps[-1].outcome.succeeded:
            return None
        return self.steps[-1].action

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Episode:
        steps = (
            StepRecord(**{**step, "outcome": Outcome(**step["outcome"])}) for step in row["steps"]
        )
        return cls(**{**row, "steps": tuple(steps)})

    @property
    def verdict(self) -> str:
        return "succeeded" if self.succeeded else f"failed: {self.reason}"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.steps), self.verdict])
