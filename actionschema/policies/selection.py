"""Which of several grasps a skill goes for: the rules of Zhou and Held's Table III."""

from collections.abc import Callable, Mapping

import numpy as np

from actionschema.errors import InputError, unknown
from actionschema.geometry import Array, Pose
from actionschema.policies.grasps import pose_difference
from actionschema.policies.interface import Observation

RULES = ("argmax-q", "argmax-q-once", "pose-diff", "pose-diff-once", "uniform")


def require_rule(rule: str) -> None:
    if rule not in RULES:
        raise InputError(unknown("selection", rule, RULES))


class Selector:
    """One episode's choices. `value` is the policy's Q, for a stack of observations."""

    def __init__(
        self,
        rule: str,
        grasps: Pose,
        value: Callable[[Mapping[str, Array]], Array],
        rng: np.random.Generator,
    ) -> None:
        self._rule, self._grasps, self._value = rule, grasps, value
        self._goals = grasps.xyz_wxyz
        self._index = int(rng.integers(len(self._goals)))
        self._open = rule != "uniform" and len(self._goals) > 1

    @property
    def grasp(self) -> Pose:
        return self._grasps[self._index]

    def aimed(self, observation: Observation) -> Observation:
        """The observation, with the chosen grasp as its goal."""
        if self._open:
            self._index = int(self._scores(observation).argmax())
            self._open = not self._rule.endswith("-once")
        return {**observation, "desired_goal": self._goals[self._index]}

    def _scores(self, observation: Observation) -> Array:
        if self._rule.startswith("pose-diff"):
            return -pose_difference(Pose.from_xyz_wxyz(observation["achieved_goal"]), self._grasps)
        seen = np.tile(observation["observation"], (len(self._goals), 1))
        return self._value({"observation": seen, "desired_goal": self._goals})
