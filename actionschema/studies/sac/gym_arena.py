"""Any Gymnasium goal environment with continuous actions, as SAC sees it."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from actionschema.errors import InputError
from actionschema.geometry import Array
from actionschema.learners.sac.arena import Actor, Collected, Ending, Rollout
from actionschema.policies import Policy
from actionschema.policies.interface import GoalInterface

PREFIX = "gym:"
_KEYS = ("observation", "achieved_goal", "desired_goal")
_PROBE_EPISODES = 8


class GymTask:
    """An environment that has been checked for what hindsight relabelling needs."""

    def __init__(self, env: gymnasium.Env | str, **keywords: Any) -> None:
        self.env = _made(env.removeprefix(PREFIX), keywords) if isinstance(env, str) else env
        self.name = self.env.spec.id if self.env.spec else type(self.env.unwrapped).__name__
        self._source = env if isinstance(env, str) else None
        self._keywords = keywords
        self.widening: dict[str, Any] = {}
        seen, actions = self.env.observation_space, self.env.action_space
        if not (isinstance(seen, spaces.Dict) and all(_is_vector(seen.get(k)) for k in _KEYS)):
            raise InputError(
                f"{self.name} must observe the vectors {', '.join(_KEYS)}, not {seen}."
            )
        if not (isinstance(actions, spaces.Box) and _is_vector(actions) and actions.is_bounded()):
            raise InputError(f"{self.name}'s actions must be a bounded vector, not {actions}.")
        if not self.env.has_wrapper_attr("compute_reward"):
            raise InputError(
                f"{self.name} needs compute_reward(achieved_goal, desired_goal, info)."
            )
        if not self.env.has_wrapper_attr("_max_episode_steps"):
            raise InputError(f"{self.name} has no time limit. Wrap it in gymnasium's TimeLimit.")
        self.interface = GoalInterface(
            self.env.get_wrapper_attr("_max_episode_steps"),
            spaces.flatdim(seen["observation"]),
            spaces.flatdim(seen["desired_goal"]),
            tuple(actions.low.tolist()),
            tuple(actions.high.tolist()),
        )

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "settings": self._keywords, "source": self._source, "gym": True}


def _made(name: str, keywords: Mapping[str, Any]) -> gymnasium.Env:
    try:
        return gymnasium.make(name, **keywords)
    except (gymnasium.error.Error, ImportError, TypeError) as error:
        raise InputError(f"Gymnasium cannot make {name!r}: {error}") from error


def _is_vector(space: Any) -> bool:
    return isinstance(space, spaces.Box) and len(space.shape) == 1


class GymArena:
    """Runs one episode after another, so that the environment need not be copied."""

    mirror: tuple[Array, Array] | None = None

    def __init__(self, task: GymTask) -> None:
        self._task, self._interface = task, task.interface
        self._compute_reward = task.env.get_wrapper_attr("compute_reward")
        self.horizon, self.action_size = task.interface.horizon, task.interface.action_size
        self._info_shapes = self._needed_info()
        rng = np.random.default_rng(0)
        probe = self.play(
            rng.spawn(_PROBE_EPISODES),
            lambda _: rng.uniform(-1, 1, (_PROBE_EPISODES, self.action_size)),
        )
        raw = np.vstack([self._interface.raw_features(_observed(r)) for r in probe.rollouts])
        # A feature that random actions hardly move, such as an object's place, may move later.
        spread = raw.std(axis=0).clip(min=max(0.1 * raw.std(axis=0).mean(), 1e-9))
        self._interface = dataclasses.replace(
            self._interface, centre=tuple(raw.mean(axis=0).tolist()), spread=tuple(spread.tolist())
        )
        self.features, self.feature_size = self._interface.features, raw.shape[1]
        self.blank_policy = Policy((), self._interface)
        self._require_recomputed(probe)

    def _needed_info(self) -> dict[str, tuple[int, ...]]:
        """The numeric entries of a step's info, unless the reward does without them."""
        env = self._task.env
        env.reset(seed=0)
        seen, _, _, _, info = env.step(self._action(np.zeros(self.action_size)))
        goals = (seen["achieved_goal"], seen["desired_goal"])
        try:
            if self._compute_reward(*goals, {}) == self._compute_reward(*goals, info):
                return {}
        except KeyError:
            pass
        return {k: np.shape(v) for k, v in info.items() if np.asarray(v).dtype.kind in "biuf"}

    def _require_recomputed(self, probe: Collected) -> None:
        for rollout, total in zip(probe.rollouts, probe.returns, strict=True):
            again = self.reward(rollout.achieved[1:], rollout.goal, rollout.reward_inputs).sum()
            if not np.isclose(again, total, rtol=1e-3, atol=1e-3):
                raise InputError(
                    f"{self._task.name}'s compute_reward gives {again:.4g} for an episode whose "
                    f"steps gave {total:.4g}. Relabelled goals need the two to agree."
                )

    def reward(self, achieved: Array, goal: Array, inputs: Array) -> Array:
        rows = achieved.reshape(-1, achieved.shape[-1])
        goals = np.broadcast_to(goal, achieved.shape).reshape(rows.shape)
        infos = np.full(len(rows), {})
        if self._info_shapes:
            infos[:] = [self._info(row) for row in inputs.reshape(len(rows), -1)]
        rewards = np.asarray(self._compute_reward(rows, goals, infos), dtype=float)
        if rewards.shape != (len(rows),):
            raise InputError(
                f"{self._task.name}'s compute_reward must take stacks of goals and return one "
                f"reward for each. For {len(rows)} goals it returned shape {rewards.shape}."
            )
        return rewards.reshape(achieved.shape[:-1])

    def _info(self, numbers: Array) -> dict[str, Array]:
        shapes = self._info_shapes
        parts = np.split(numbers, np.cumsum([int(np.prod(shape)) for shape in shapes.values()]))
        return {key: part.reshape(shapes[key]) for key, part in zip(shapes, parts, strict=False)}

    def cell(self, observations: Array) -> None:
        return None

    def _action(self, unit: Array) -> Array:
        return self._interface.action(unit).astype(self._task.env.action_space.dtype)

    def play(
        self,
        generators: Sequence[np.random.Generator],
        act: Actor,
        values: Sequence[Mapping[str, float]] | None = None,
    ) -> Collected:
        played = [self._episode(rng, act, len(generators)) for rng in generators]
        rollouts, returns, successes = zip(*played, strict=True)
        return Collected(
            list(rollouts),
            sum(len(rollout.actions) for rollout in rollouts),
            np.array(returns),
            np.array([flags[-1] for flags in successes]),
            np.array([any(flags) for flags in successes]),
            np.array([np.linalg.norm(r.achieved[-1] - r.goal) for r in rollouts]),
            None,
        )

    def _episode(
        self, rng: np.random.Generator, act: Actor, worlds: int
    ) -> tuple[Rollout, float, list[bool]]:
        env, total, ended = self._task.env, 0.0, False
        observations = [copy.deepcopy(env.reset(seed=int(rng.integers(2**31)))[0])]
        actions, inputs, successes = [], [], []
        while not ended:
            # An actor serves a whole round of worlds at once.
            stacked = {key: np.tile(observations[-1][key], (worlds, 1)) for key in _KEYS}
            actions.append(act(stacked)[0])
            seen, reward, terminated, truncated, info = env.step(self._action(actions[-1]))
            if not all(np.isfinite(seen[key]).all() for key in _KEYS) or not np.isfinite(
                float(reward)
            ):
                raise InputError(f"{self._task.name} gave a number that is not finite: {seen}.")
            observations.append(copy.deepcopy(seen))
            inputs.append(np.concatenate([[], *(np.ravel(info[k]) for k in self._info_shapes)]))
            successes.append(bool(info.get("is_success", info.get("success", False))))
            total, ended = total + float(reward), terminated or truncated
        ending = Ending.AT_GOAL if successes[-1] else Ending.FAILED
        seen, achieved, goals = (np.array([row[key] for row in observations]) for key in _KEYS)
        columns = (seen, achieved, goals[0], np.array(actions), np.array(inputs))
        return Rollout(*columns, ending if terminated else Ending.TRUNCATED), total, successes


def _observed(rollout: Rollout) -> dict[str, Array]:
    goals = np.broadcast_to(rollout.goal, rollout.achieved.shape)
    return dict(zip(_KEYS, (rollout.observations, rollout.achieved, goals), strict=True))
