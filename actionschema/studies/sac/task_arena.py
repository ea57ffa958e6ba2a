"""One of this package's tasks, as SAC sees it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.sac.arena import Actor, Collected, Rollout
from actionschema.policies import Policy
from actionschema.policies.features import contact_cell, mirror_signs
from actionschema.tasks import Task
from actionschema.tasks.environment import REWARD_KEY, GraspVectorEnv


class TaskArena:
    def __init__(self, task: Task, threads: int) -> None:
        self._task, self._threads = task, threads
        self._envs: dict[int, GraspVectorEnv] = {}
        interface, probe = task.skill_interface, self._env(1)
        self.features, self._compute_reward = interface.features, probe.compute_reward
        self.horizon, self.action_size = interface.horizon, interface.action_size
        self.feature_size = self.features(probe.reset(seed=0)[0]).shape[-1]
        self.mirror = mirror_signs(interface.observes_size) if task.symmetric() else None
        self.blank_policy = Policy((), interface, task.start())

    def _env(self, worlds: int) -> GraspVectorEnv:
        if worlds not in self._envs:
            self._envs[worlds] = GraspVectorEnv(worlds, self._task, threads=self._threads)
        return self._envs[worlds]

    def reward(self, achieved: Array, goal: Array, inputs: Array) -> Array:
        return self._compute_reward(achieved, goal, {REWARD_KEY: inputs})

    def cell(self, observations: Array) -> Array:
        return contact_cell(observations)

    def play(
        self,
        generators: Sequence[np.random.Generator],
        act: Actor,
        values: Sequence[Mapping[str, float]] | None = None,
    ) -> Collected:
        env = self._env(len(generators))
        observations = [env.reset(options={"generators": generators, "values": values})[0]]
        actions, infos, returns = [], [], np.zeros(env.num_envs)
        for _ in range(self.horizon):
            actions.append(act(observations[-1]))
            observation, rewards, _, _, info = env.step(actions[-1])
            observations.append(observation)
            infos.append(info)
            returns += rewards

        def by_world(steps: list[Any], key: str) -> Array:
            return np.stack([step[key] for step in steps], axis=1)

        sound = by_world(infos, "fault").sum(axis=1) == 0
        reached = by_world(infos, "is_success") & sound[:, None]
        columns = (
            by_world(observations, "observation"),
            by_world(observations, "achieved_goal"),
            observations[0]["desired_goal"],
            np.stack(actions, axis=1),
            by_world(infos, REWARD_KEY),
        )
        return Collected(
            [Rollout(*(column[world] for column in columns)) for world in np.flatnonzero(sound)],
            env.num_envs * self.horizon,
            returns,
            reached[:, -1],
            reached.max(axis=1),
            infos[-1]["position_error"],
            infos[-1]["angle_error"],
        )
