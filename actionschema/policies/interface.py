"""How a skill sees and moves, the same in training and in a schema."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionschema.errors import InputError, unknown
from actionschema.geometry import Array, Pose, as_numbers
from actionschema.policies.features import grasp_features
from actionschema.robots import Impedance, JointPosition, JointTorque, Setpoint

Observation = dict[str, Array]
_JOINT_CLEARANCE = 0.1  # rad
_JOINT_STEP = 0.05  # rad for an action of 1
_JOINT_TORQUES = np.array([8.0, 8, 8, 8, 3, 3, 3])  # N·m for an action of 1: about 15 N at the hand
_STIFF = (3000.0, 300.0)  # N/m and N·m/rad: near position control, and stable at 100 Hz
_RIDGE = 1e-12 * np.eye(6)  # so that a singular arm can be solved for
CONTROLS = ("compliant", "stiff", JointPosition.law, JointTorque.law)


@dataclass(frozen=True)
class SkillInterface:
    """Relative pose actions at a low rate, over impedance control. Defaults: Zhou and Held."""

    period: float = 0.5  # s an action
    horizon: int = 40  # actions an episode
    translation_scale: float = 0.03  # m for an action of 1
    rotation_scale: float = 0.2 / math.sqrt(3)  # rad for an action of 1
    stiffness: tuple[float, float] = (300.0, 30.0)
    workspace_low: tuple[float, float, float] = (0.4, -0.2, 0.0)  # of the target, base frame
    workspace_high: tuple[float, float, float] = (0.8, 0.2, 0.25)
    observes_size: bool = False
    law: str = Impedance.law  # with either joint law, an action has one number a joint

    def __post_init__(self) -> None:
        laws = (Impedance.law, JointPosition.law, JointTorque.law)
        if self.law not in laws:
            raise InputError(unknown("law for a skill", self.law, laws))

    def with_control(self, control: str) -> SkillInterface:
        """For Zhou and Held's ablation of the controller."""
        if control not in CONTROLS:
            raise InputError(unknown("control", control, CONTROLS))
        if control == "stiff":
            return dataclasses.replace(self, stiffness=_STIFF)
        return self if control == "compliant" else dataclasses.replace(self, law=control)

    @property
    def sizes(self) -> dict[str, int]:
        """Of the entries of an observation that a policy reads."""
        return {"observation": 24 if self.observes_size else 21, "desired_goal": 7}

    @property
    def action_size(self) -> int:
        return 6 if self.law == Impedance.law else len(_JOINT_TORQUES)

    @property
    def symmetric(self) -> bool:
        return self.law == Impedance.law and self.workspace_low[1] == -self.workspace_high[1]

    @functools.cached_property
    def scales(self) -> Array:
        return np.repeat([self.translation_scale, self.rotation_scale], 3)

    def observe(self, hand: Pose, solid: Pose, extents: Array, grasp: Pose) -> Observation:
        """A Gymnasium goal dictionary. The poses may be stacks."""
        *poses, goal = Pose.stack([hand, solid, solid.inverse() @ hand, grasp]).xyz_wxyz
        return {
            "observation": np.concatenate([*poses, *([extents] * self.observes_size)], axis=-1),
            "achieved_goal": poses[-1],
            "desired_goal": goal,
        }

    def features(self, observation: Mapping[str, Array]) -> Array:
        return grasp_features(observation["observation"], observation["desired_goal"])

    def action(self, unit: Array) -> Array:
        return unit

    def setpoint(
        self,
        action: Array,
        gains: Array,
        hand: Pose,
        joints: Array,
        jacobian: Array,
        joint_limits: Array,
    ) -> tuple[Setpoint, Array]:
        """What an action asks for, and whether to keep the last setpoint: it nears a joint limit.

        `gains` is how much of the translation and of the rotation this robot is given. All but
        the limits may be stacks.
        """
        action, (low, high) = action.clip(-1, 1), joint_limits.T
        never = np.zeros(action.shape[:-1], bool)
        if self.law == JointTorque.law:
            outward = np.where(action > 0, high - joints, joints - low) < _JOINT_CLEARANCE
            return JointTorque(action * _JOINT_TORQUES * ~outward), never
        if self.law == JointPosition.law:
            bounds = (low + _JOINT_CLEARANCE, high - _JOINT_CLEARANCE)
            return JointPosition((joints + action * _JOINT_STEP).clip(*bounds)), never
        step = action * self.scales * gains.repeat(3, axis=-1)
        position = np.maximum(hand.position + step[..., :3], self.workspace_low)
        step[..., :3] = np.minimum(position, self.workspace_high) - hand.position
        weights = np.linalg.solve(jacobian @ jacobian.swapaxes(-1, -2) + _RIDGE, step[..., None])
        ahead = joints + (weights * jacobian).sum(axis=-2)  # q + J⁺ΔE
        refused = np.minimum(ahead - low, high - ahead).min(axis=-1) < _JOINT_CLEARANCE
        return Impedance(hand.displaced(step), self.stiffness), refused


@dataclass(frozen=True)
class GoalInterface:
    """Of any other Gymnasium goal environment: flat vectors in, and a bounded action out."""

    horizon: int
    observation_size: int
    goal_size: int
    action_low: tuple[float, ...]
    action_high: tuple[float, ...]
    # Of each feature under random actions, so that networks see numbers near 1 in any unit.
    centre: tuple[float, ...] = (0.0,)
    spread: tuple[float, ...] = (1.0,)

    @property
    def sizes(self) -> dict[str, int]:
        goals = dict.fromkeys(("achieved_goal", "desired_goal"), self.goal_size)
        return {"observation": self.observation_size, **goals}

    @property
    def action_size(self) -> int:
        return len(self.action_low)

    def raw_features(self, observation: Mapping[str, Array]) -> Array:
        goal = observation["desired_goal"]
        parts = [observation["observation"], goal, goal - observation["achieved_goal"]]
        return np.concatenate(parts, axis=-1)

    def features(self, observation: Mapping[str, Array]) -> Array:
        scaled = (self.raw_features(observation) - self.centre) / self.spread
        return scaled.clip(-10, 10).astype(np.float32)

    def action(self, unit: Array) -> Array:
        low, high = np.array(self.action_low), np.array(self.action_high)
        return low + (unit + 1) / 2 * (high - low)


def interface_from_dict(fields: Mapping[str, Any]) -> SkillInterface | GoalInterface:
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()
    }
    return GoalInterface(**values) if "goal_size" in values else SkillInterface(**values)


def checked_actions(actions: Any, shape: tuple[int, ...]) -> Array:
    array = as_numbers("The action", actions)
    if array.shape != shape:
        raise InputError(f"The action must have shape {shape}, not {array.shape}.")
    if not np.isfinite(array).all():
        raise InputError(f"The action must be finite, not {array}.")
    return array
