"""Scores a policy during training, on scenes that no evaluation uses."""

from typing import NamedTuple

import numpy as np

from actionschema.learners.sac.trainer import collect
from actionschema.policies import Policy
from actionschema.schemas.trials import Stream
from actionschema.tasks import Task
from actionschema.tasks.environment import REWARD_KEY, GraspVectorEnv

SCREEN, FULL = 20, 100  # scenes
SOLVED = 0.95  # of the full set, with the grasp reached


class Score(NamedTuple):
    scenes: int
    reached: float
    reward: float  # an episode's total
    position_error: float  # m, at the last step
    angle_error: float  # rad

    @property
    def solved(self) -> bool:
        return self.scenes == FULL and self.reached >= SOLVED

    @property
    def rank(self) -> tuple[float, float]:
        """A rate from the screen alone is too noisy to outrank one from the full set."""
        return (self.reached if self.scenes == FULL else 0, self.reward)


class Validator:
    def __init__(self, task: Task, seed: int, threads: int) -> None:
        self._env, self._seed = GraspVectorEnv(SCREEN, task, threads=threads), seed

    def score(self, policy: Policy, to_beat: float) -> Score:
        """Runs the full set only while the policy could still be the best so far."""
        rows = np.empty((4, 0))
        for first in range(0, FULL, SCREEN):
            generators = [Stream.VALIDATION.generator(self._seed, first + i) for i in range(SCREEN)]
            result = collect(
                self._env, generators, policy.act, policy.interface.horizon, REWARD_KEY
            )
            last = result.last_info
            scores = [
                last["is_success"],
                result.returns,
                last["position_error"],
                last["angle_error"],
            ]
            rows = np.hstack([rows, scores])
            if rows[0].mean() < max(to_beat - 0.1, 0.3):
                break
        return Score(rows.shape[1], *rows.mean(axis=1).tolist())
