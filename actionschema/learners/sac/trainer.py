"""Alternates collecting episodes from a vector goal environment with updating the agent."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import VectorEnv

from actionschema.geometry import Array
from actionschema.learners.sac.agent import Agent
from actionschema.learners.sac.replay import GoalProblem, Replay, Rollout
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
    return Collected(rollouts, returns, by_world(infos, "is_success").any(axis=1), last)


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
        first, last = self.settings.first_entropy, self.settings.last_entropy
        entropy = first + self.mastery * (last - first)
        due = int(self.steps * self.settings.updates_per_step) - self.agent.updates
        if self.replay.added >= max(self.settings.random_episodes, 1):
            for done in range(0, due, _UPDATES_A_DRAW):
                count = min(_UPDATES_A_DRAW, due - done) * self.settings.batch
                self.agent.learn(self.replay.sample(count, rng), rng, entropy)
        return collected

    def _explorer(self, rng: np.random.Generator) -> Callable[[Mapping[str, Array]], Array]:
        shape = (self.env.num_envs, self.agent.action_size)
        kept, noise = self.settings.noise_correlation, rng.standard_normal(shape, np.float32)

        def act(observation: Mapping[str, Array]) -> Array:
            nonlocal noise
            noise = kept * noise + math.sqrt(1 - kept**2) * rng.standard_normal(shape, np.float32)
            if self.replay.added < self.settings.random_episodes:
                return np.tanh(noise)
            features = self.replay.problem.features(
                observation["observation"], observation["desired_goal"]
            )
            return self.agent.explore(features, noise)

        return act

    def state(self) -> dict[str, Array]:
        arrays = {name: np.array(getattr(self, name)) for name in ("rounds", "steps", "mastery")}
        for prefix, part in (("agent", self.agent.state()), ("replay", self.replay.state())):
            arrays |= {f"{prefix}/{key}": value for key, value in part.items()}
        return arrays

    def restore(self, state: Mapping[str, Array]) -> None:
        def part(prefix: str) -> dict[str, Array]:
            return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}

        self.rounds, self.steps = int(state["rounds"]), int(state["steps"])
        self.mastery = float(state["mastery"])
        self.agent.restore(part("agent/"))
        self.replay.restore(part("replay/"))
