"""What SAC trains in: a source of whole episodes, whose rewards can be recomputed for any goal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from actionschema.geometry import Array

Actor = Callable[[Mapping[str, Array]], Array]  # a stack of observations to actions in [−1, 1]


class Ending(IntEnum):
    TRUNCATED = 0  # by the clock, so the last observation is bootstrapped
    AT_GOAL = 1  # the end for this episode's own goal, and not for another
    FAILED = 2  # the end for any goal


class Rollout(NamedTuple):
    """One episode of T steps."""

    observations: Array  # (T + 1, ...)
    achieved: Array  # (T + 1, ...)
    goal: Array
    actions: Array  # (T, ...)
    reward_inputs: Array  # (T, ...): what the reward needs to know of each step's result
    ending: Ending = Ending.TRUNCATED

    def pieces(self, length: int) -> Iterator[Rollout]:
        """Of a truncated episode."""
        for start in range(0, len(self.actions), length):
            states, steps = slice(start, start + length + 1), slice(start, start + length)
            yield Rollout(
                self.observations[states],
                self.achieved[states],
                self.goal,
                self.actions[steps],
                self.reward_inputs[steps],
            )


class Collected(NamedTuple):
    """Each array has one entry a world."""

    rollouts: list[Rollout]  # without those that a simulator fault spoiled
    steps: int
    returns: Array
    reached: Array  # at the last step
    ever_reached: Array
    position_errors: Array  # at the last step
    angle_errors: Array | None


class GoalProblem(Protocol):
    """Arrays may be stacks."""

    # Signs for the features and for an action that give an equally true transition, if any do.
    mirror: tuple[Array, Array] | None

    def features(self, observation: Mapping[str, Array]) -> Array: ...

    def reward(self, achieved: Array, goal: Array, inputs: Array) -> Array: ...

    def cell(self, observations: Array) -> Array | None:
        """An integer that similar observations share, or None to go without a novelty bonus."""


class Arena(GoalProblem, Protocol):
    horizon: int
    feature_size: int
    action_size: int

    def play(
        self,
        generators: Sequence[np.random.Generator],
        act: Actor,
        values: Sequence[Mapping[str, float]] | None = None,
    ) -> Collected:
        """One episode for each generator. `values` pins each one's randomized settings."""
