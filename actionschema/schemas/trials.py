"""The small protocol that a task meets, and the loop that runs one trial of it."""

import dataclasses
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from enum import IntEnum
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from actionschema.errors import SimulatorFault, require_count
from actionschema.schemas.actions import Outcome
from actionschema.schemas.episode import Episode


class Stream(IntEnum):
    """Each use of a seed has its own random numbers, so that no test scene is ever trained on."""

    PRACTICE = 0
    DECISIONS = 1
    TRAINING = 2
    VALIDATION = 3
    EVALUATION = 4

    def generator(self, seed: int, *index: int) -> np.random.Generator:
        entropy = require_count("seed", seed, at_least=0)
        return np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(self, *index)))


class Replayable(Protocol):
    def write(self, path: Path) -> None: ...


class Trial(Protocol):
    """A scene that has been set up."""

    @property
    def world(self) -> Any: ...

    @property
    def kind(self) -> str: ...

    @property
    def seconds(self) -> float:
        """Robot time used so far."""

    def judge(self) -> Outcome | None:
        """The task's success test, or None where the schema's own steps decide."""

    def recording(self) -> Replayable | None:
        """What the trial can be replayed from, if it can be."""


class TrialSource(Protocol):
    def trial(self, rng: np.random.Generator) -> AbstractContextManager[Trial]:
        """Set up a scene drawn with `rng`, and leave the robot still afterwards."""

    def describe(self) -> dict[str, Any]:
        """Plain data that tells this task from any other."""


def play(trial: Trial, player: Callable[..., Episode], *arguments: Any) -> Episode:
    """One judged episode. An unstable simulation gives a fault, not a result."""
    began = time.perf_counter()
    try:
        episode = player(trial, *arguments)
    except SimulatorFault as fault:
        episode = Episode((), False, f"simulator fault: {fault}", fault=True)
    return dataclasses.replace(
        episode, kind=trial.kind, seconds=trial.seconds, wall_seconds=time.perf_counter() - began
    )
