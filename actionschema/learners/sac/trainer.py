"""Alternates collecting episodes from a vector goal environment with updating the agent."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import VectorEnv

from actionschema.geometry import Array
from actionschema.learners.sac.agent import Agent
from actionschema.learners.sac.replay import GoalProblem, Replay, Rollout, Transitions
from actionschema.learners.sac.settings import SACSettings
from actionschema.schemas.trials import Stream

_UPDATES_A_DRAW = 16  # relabelling many batches at once spreads NumPy's overhead
_MASTERY_RATE = 0.1


class Collected(NamedTuple):
    rollouts: list[Rollout]  # without those that a simulator fault spoiled
    returns: Array
    ever_reached: Array
    last_info: Mapping[str, Array]


def collect(
    env: VectorEnv,
    generators: list[np.random.Generator],
    act: Callable[[Mapping[str, Array]], Array],
    horizon: int,
    reward_key: str,
) -> Collected:
    """One whole episode in each world."""
    observations = [env.reset(options={"generators": generators})[0]]
    actions, infos, returns = [], [], np.zeros(env.num_envs)
    for _ in range(horizon):
        actions.append(act(observations[-1]))
        observation, rewards, _, _, info = env.step(actions[-1])
        observations.append(observation)
        infos.append(info)
        returns += rewards

    def by_world(steps: list[Any], key: str) -> Array:
        return np.stack([step[key] for step in steps], axis=1)

    faulted = by_world(infos, "fault").any(axis=1)
    columns = (
        by_world(observations, "observation"),
        by_world(observations, "achieved_goal"),
        observations[0]["desired_goal"],
        np.stack(actions, axis=1),
        by_world(infos, reward_key),
    )
    rollouts = [Rollout(*(column[i] for column in columns)) for i in np.flatnonzero(~faulted)]
    last = {**infos[-1], "fault": faulted, "is_success": infos[-1]["is_success"] & ~faulted}
    return Collected(rollouts, returns, by_world(infos, "is_success").max(axis=1), last)


def _interleaved(first: Transitions, second: Transitions, batches: int) -> Transitions:
    """Batches that each begin with their share of `first`."""
    pairs = (
        zip(np.split(a, batches), np.split(b, batches), strict=True)
        for a, b in zip(first, second, strict=True)
    )
    return Transitions(
        *(np.concatenate([part for pair in column for part in pair]) for column in pairs)
    )


class Trainer:
    """Each round draws its own random numbers, so a resumed run equals an unbroken one."""

    def __init__(
        self,
        env: VectorEnv,
        problem: GoalProblem,
        settings: SACSettings,
        *,
        horizon: int,
        reward_key: str,
        seed: int,
    ) -> None:
        self.env, self.settings, self.seed, self.reward_key = env, settings, seed, reward_key
        self.replay = Replay(problem, settings, horizon)
        as_shown = dataclasses.replace(settings, relabel_share=0, novelty=0)
        self.examples = Replay(problem, as_shown, horizon)
        self.rounds = self.steps = 0
        self.mastery = 0.0  # the recent share of episodes that were at the goal at some step
        observation = env.reset(seed=0)[0]
        features = problem.features(observation["observation"], observation["desired_goal"])
        actions = np.shape(env.single_action_space.sample())[0]
        self.agent = Agent(features.shape[-1], actions, settings, seed)

    def run_round(self) -> Collected:
        rng = Stream.TRAINING.generator(self.seed, self.rounds)
        worlds, horizon = self.env.num_envs, self.replay.horizon
        collected = collect(
            self.env, rng.spawn(worlds), self._explorer(rng), horizon, self.reward_key
        )
        for rollout in collected.rollouts:
            self.replay.add(rollout)
        self.rounds += 1
        self.steps += worlds * horizon
        self.mastery += _MASTERY_RATE * (collected.ever_reached.mean() - self.mastery)
        self._update(rng)
        return collected

    def take_lessons(self, lessons: Sequence[tuple[Rollout, bool]]) -> None:
        """A teacher's trials, and whether each reached its goal. Their steps count too."""
        for rollout, reached in lessons:
            self.steps += len(rollout.actions)
            for piece in rollout.pieces(self.replay.horizon):
                self.replay.add(piece)
                if reached:
                    self.examples.add(piece)

    def _update(self, rng: np.random.Generator) -> None:
        settings = self.settings
        if self.replay.added < max(settings.random_episodes, 1) and not self.examples:
            return
        cooled = (
            min(self.steps / settings.cooling_steps, 1) if settings.cooling_steps else self.mastery
        )
        # A taught policy has been shown the way, and need not search for it.
        cooled = 1 if self.examples else cooled
        entropy = settings.first_entropy + cooled * (settings.last_entropy - settings.first_entropy)
        rate = settings.taught_updates_per_step if self.examples else settings.updates_per_step
        taught = int(settings.taught_share * settings.batch) if self.examples else 0
        due = int(self.steps * rate) - self.agent.updates
        for done in range(0, due, _UPDATES_A_DRAW):
            batches = min(_UPDATES_A_DRAW, due - done)
            drawn = self.replay.sample(batches * (settings.batch - taught), rng)
            if taught:
                drawn = _interleaved(self.examples.sample(batches * taught, rng), drawn, batches)
            self.agent.learn(drawn, rng, entropy, imitated=taught)

    def _explorer(self, rng: np.random.Generator) -> Callable[[Mapping[str, Array]], Array]:
        shape = (self.env.num_envs, self.agent.action_size)
        kept, noise = self.settings.noise_correlation, rng.standard_normal(shape, np.float32)

        def act(observation: Mapping[str, Array]) -> Array:
            nonlocal noise
            noise = kept * noise + math.sqrt(1 - kept**2) * rng.standard_normal(shape, np.float32)
            if self.replay.added < self.settings.random_episodes and not self.examples:
                return np.tanh(noise)
            features = self.replay.problem.features(
                observation["observation"], observation["desired_goal"]
            )
            return self.agent.explore(features, noise)

        return act

    def state(self) -> dict[str, Array]:
        arrays = {name: np.array(getattr(self, name)) for name in ("rounds", "steps", "mastery")}
        for prefix, part in (
            ("agent", self.agent),
            ("replay", self.replay),
            ("examples", self.examples),
        ):
            arrays |= {f"{prefix}/{key}": value for key, value in part.state().items()}
        return arrays

    def restore(self, state: Mapping[str, Array]) -> None:
        def part(prefix: str) -> dict[str, Array]:
            return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}

        self.rounds, self.steps = int(state["rounds"]), int(state["steps"])
        self.mastery = float(state["mastery"])
        self.agent.restore(part("agent/"))
        self.replay.restore(part("replay/"))
        self.examples.restore(part("examples/"))
