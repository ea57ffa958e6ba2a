"""Whole episodes, sampled as n-step transitions with hindsight goals."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.sac.settings import SACSettings

_CELLS = 100_003  # a prime; cells are hashed into this many visit counts


class Rollout(NamedTuple):
    """One episode of T steps. It ends by truncation, so its last observation is bootstrapped."""

    observations: Array  # (T + 1, ...)
    achieved: Array  # (T + 1, ...)
    goal: Array
    actions: Array  # (T, ...)
    reward_inputs: Array  # (T, ...): what the reward needs to know of each step's result

    def pieces(self, length: int) -> Iterator["Rollout"]:
        for start in range(0, len(self.actions), length):
            states, steps = slice(start, start + length + 1), slice(start, start + length)
            yield Rollout(
                self.observations[states],
                self.achieved[states],
                self.goal,
                self.actions[steps],
                self.reward_inputs[steps],
            )


class Transitions(NamedTuple):
    features: Array
    actions: Array
    returns: Array  # the discounted rewards of up to n steps
    discounts: Array  # for the value of `next_features`
    next_features: Array


@dataclass(frozen=True)
class GoalProblem:
    """What the learner must be able to compute for any observation and any goal."""

    features: Callable[[Array, Array], Array]  # (observation, goal)
    reward: Callable[[Array, Array, Array], Array]  # (achieved, goal, reward inputs)
    cell: Callable[[Array], Array]  # an integer that similar observations share


class Replay:
    def __init__(self, problem: GoalProblem, settings: SACSettings, horizon: int) -> None:
        self.problem, self.settings, self.horizon = problem, settings, horizon
        self.added = 0
        self._cells = np.zeros((settings.replay_episodes, horizon + 1), np.int32)
        self._visits = np.zeros(_CELLS, np.int32)
        self._lengths = np.zeros(settings.replay_episodes, int)
        self._arrays: dict[str, Array] = {}

    def __len__(self) -> int:
        return min(self.added, self.settings.replay_episodes)

    def add(self, rollout: Rollout) -> None:
        slot = self.added % self.settings.replay_episodes
        for name, values in rollout._asdict().items():
            rows = np.atleast_2d(values)
            self._array(name, rows.shape[-1])[slot, : len(rows)] = rows
        self._lengths[slot] = len(rollout.actions)
        self.added += 1
        cells = self.problem.cell(rollout.observations) % _CELLS
        self._cells[slot, : len(cells)] = cells
        np.add.at(self._visits, cells, 1)

    def sample(self, count: int, rng: np.random.Generator) -> Transitions:
        settings, stored = self.settings, self._arrays
        episodes = rng.integers(len(self), size=count)
        lengths = self._lengths[episodes]
        starts = rng.integers(lengths)
        later = stored["achieved"][episodes, rng.integers(starts, lengths) + 1]
        relabelled = rng.random((count, 1)) < settings.relabel_share
        goals = np.where(relabelled, later, stored["goal"][episodes, 0])

        offsets = np.arange(settings.return_steps)
        spans = np.minimum(settings.return_steps, lengths - starts)
        steps = starts[:, None] + np.minimum(offsets, spans[:, None] - 1)
        rewards = self.problem.reward(
            stored["achieved"][episodes[:, None], steps + 1],
            goals[:, None],
            stored["reward_inputs"][episodes[:, None], steps],
        )
        # Without a pull toward rarely seen states, the policy settles for the nearest pose that
        # needs no contact, or jams the box against the wall and stays there.
        visits = self._visits[self._cells[episodes[:, None], steps + 1]]
        rewards = rewards + settings.novelty / np.sqrt(visits)
        weights = (offsets < spans[:, None]) * settings.discount**offsets * settings.reward_scale
        return Transitions(
            self.problem.features(stored["observations"][episodes, starts], goals),
            stored["actions"][episodes, starts],
            (rewards * weights).sum(axis=1).astype(np.float32),
            (settings.discount**spans).astype(np.float32),
            self.problem.features(stored["observations"][episodes, starts + spans], goals),
        )

    def state(self) -> dict[str, Array]:
        filled = {name: array[: len(self)] for name, array in self._arrays.items()}
        counts = {"lengths": self._lengths[: len(self)], "cells": self._cells[: len(self)]}
        return {**filled, **counts, "visits": self._visits, "added": np.array(self.added)}

    def restore(self, state: Mapping[str, Array]) -> None:
        self.added = int(state["added"])
        self._lengths[: len(self)] = state["lengths"]
        self._cells[: len(self)], self._visits[:] = state["cells"], state["visits"]
        for name in state.keys() & Rollout._fields:
            self._array(name, state[name].shape[-1])[: len(self)] = state[name]

    def _array(self, name: str, width: int) -> Array:
        if name not in self._arrays:
            # Pages of zeros take no memory until they are written to.
            shape = (
                self.settings.replay_episodes,
                1 if name == "goal" else self.horizon + 1,
                width,
            )
            self._arrays[name] = np.zeros(shape, np.float32)
        return self._arrays[name]
