"""Scores a policy during training, on scenes that no evaluation uses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionschema.learners.sac.arena import Arena
from actionschema.policies import Policy
from actionschema.schemas.trials import Stream
from actionschema.studies.statistics import wilson_interval

SCREEN, FULL = 20, 100  # scenes
SOLVED = 0.95  # of the full set, with the grasp reached
_PROMISING = 0.85
_PROGRESS = 0.06  # of the reward


class Score(NamedTuple):
    scenes: int
    reached: float
    reward: float  # an episode's total
    position_error: float  # m, at the last step
    angle_error: float | None  # rad

    @property
    def solved(self) -> bool:
        return self.scenes == FULL and self.reached >= SOLVED

    @property
    def rank(self) -> tuple[float, float]:
        """By the least rate that its scenes make plausible, so that a lucky screen cannot win."""
        return (wilson_interval(round(self.reached * self.scenes), self.scenes)[0], self.reward)


def stagnant_for(history: Sequence[tuple[int, Score]]) -> int:
    """The steps for which a policy that had been improving has not, short of ever reaching a goal.

    A reward that has been flat from the start, as a sparse one is, shows no local optimum.
    """
    if not history or any(score.reached for _, score in history):
        return 0
    since, level = history[0][0], history[0][1].reward
    for steps, score in history:
        if score.reward > level + _PROGRESS * abs(level):
            since, level = steps, score.reward
    return history[-1][0] - since if since > history[0][0] else 0


def validate(arena: Arena, policy: Policy, seed: int, to_beat: float) -> Score:
    """Goes on past the screen only while the policy could still solve the task, or be the best."""
    results = []
    for first in range(0, FULL, SCREEN):
        generators = [Stream.VALIDATION.generator(seed, first + i) for i in range(SCREEN)]
        results.append(arena.play(generators, policy.unit_action))
        reached = float(np.mean([result.reached for result in results]))
        if reached < max(to_beat - 0.05, _PROMISING):
            break
    angles = [result.angle_errors for result in results if result.angle_errors is not None]
    return Score(
        SCREEN * len(results),
        reached,
        float(np.mean([result.returns for result in results])),
        float(np.mean([result.position_errors for result in results])),
        float(np.mean(angles)) if angles else None,
    )
