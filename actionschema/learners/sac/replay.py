"""Whole episodes, sampled as n-step transitions with hindsight goals."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.sac.arena import Ending, GoalProblem, Rollout
from actionschema.learners.sac.settings import SACSettings

_CELLS = 100_003  # a prime; cells are hashed into this many visit counts
_COLUMNS = ("observations", "achieved", "goal", "actions", "reward_inputs")


class Transitions(NamedTuple):
    features: Array
    actions: Array
    returns: Array  # the discounted rewards of up to n steps
    discounts: Array  # for the value of `next_features`
    next_features: Array


class Replay:
    def __init__(self, problem: GoalProblem, settings: SACSettings, horizon: int) -> None:
        self.problem, self.settings, self.horizon = problem, settings, horizon
        self.added = 0
        self._cells = np.zeros((settings.replay_episodes, horizon + 1), np.int32)
        self._visits = np.zeros(_CELLS, np.int32)
        self._lengths = np.zeros(settings.replay_episodes, int)
        self._endings = np.zeros(settings.replay_episodes, np.int8)
        self._arrays: dict[str, Array] = {}

    def __len__(self) -> int:
        return min(self.added, self.settings.replay_episodes)

    def add(self, rollout: Rollout) -> None:
        slot = self.added % self.settings.replay_episodes
        for name in _COLUMNS:
            rows = np.atleast_2d(getattr(rollout, name))
            self._array(name, rows.shape[-1])[slot, : len(rows)] = rows
        self._lengths[slot], self._endings[slot] = len(rollout.actions), rollout.ending
        self.added += 1
        cells = self.problem.cell(rollout.observations) if self.settings.novelty else None
        if cells is not None:
            self._cells[slot, : len(cells)] = cells % _CELLS
            np.add.at(self._visits, cells % _CELLS, 1)

    def sample(self, count: int, rng: np.random.Generator, curiosity: float = 1.0) -> Transitions:
        settings = self.settings
        episodes = rng.integers(len(self), size=count)
        lengths, first_rows = self._lengths[episodes], episodes * (self.horizon + 1)
        starts = rng.integers(lengths)
        later = self._rows("achieved", first_rows + rng.integers(starts, lengths) + 1)
        relabelled = rng.random(count) < settings.relabel_share
        goals = np.where(relabelled[:, None], later, self._rows("goal", episodes))

        offsets = np.arange(settings.return_steps)
        spans, rows = np.minimum(settings.return_steps, lengths - starts), first_rows + starts
        steps = rows[:, None] + np.minimum(offsets, spans[:, None] - 1)
        rewards = self.problem.reward(
            self._rows("achieved", steps + 1), goals[:, None], self._rows("reward_inputs", steps)
        )
        if bonus := curiosity * settings.novelty:
            # Without a pull toward rarely seen states, the policy settles for the nearest pose
            # that needs no contact, or jams the box against the wall and stays there.
            visits = self._visits[self._cells.take(steps + 1)]
            rewards = rewards + (visits > 0) * bonus / np.sqrt(visits.clip(min=1))
        weights = (offsets < spans[:, None]) * settings.discount**offsets * settings.reward_scale
        endings = self._endings[episodes]
        final = (endings == Ending.FAILED) | ((endings == Ending.AT_GOAL) & ~relabelled)
        goes_on = ~(final & (starts + spans == lengths))
        drawn = Transitions(
            self._features(rows, goals),
            self._rows("actions", rows),
            (rewards * weights).sum(axis=1).astype(np.float32),
            (goes_on * settings.discount**spans).astype(np.float32),
            self._features(rows + spans, goals),
        )
        if settings.mirror and self.problem.mirror:
            # Else the critics' errors steer the hand sideways, where the reward is indifferent.
            of_features, of_actions = self.problem.mirror
            drawn.features[::2] *= of_features
            drawn.next_features[::2] *= of_features
            drawn.actions[::2] *= of_actions
        return drawn

    def _rows(self, name: str, rows: Array) -> Array:
        array = self._arrays[name]
        return array.reshape(len(array) * array.shape[1], array.shape[2]).take(rows, axis=0)

    def _features(self, rows: Array, goals: Array) -> Array:
        seen, achieved = self._rows("observations", rows), self._rows("achieved", rows)
        return self.problem.features(
            {"observation": seen, "achieved_goal": achieved, "desired_goal": goals}
        )

    def _by_episode(self) -> dict[str, Array]:
        own = {"lengths": self._lengths, "endings": self._endings, "cells": self._cells}
        return self._arrays | own

    def state(self) -> dict[str, Array]:
        filled = {name: array[: len(self)] for name, array in self._by_episode().items()}
        return {**filled, "visits": self._visits, "added": np.array(self.added)}

    def restore(self, state: Mapping[str, Array]) -> None:
        self.added, self._visits[:] = int(state["added"]), state["visits"]
        for name in state.keys() & _COLUMNS:
            self._array(name, state[name].shape[-1])
        for name, array in self._by_episode().items():
            array[: len(self)] = state[name]

    def _array(self, name: str, width: int) -> Array:
        if name not in self._arrays:
            # Pages of zeros take no memory until they are written to.
            rows = 1 if name == "goal" else self.horizon + 1
            self._arrays[name] = np.zeros((self.settings.replay_episodes, rows, width), np.float32)
        return self._arrays[name]
