"""How a skill sees and moves, the same in training and in a schema."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import lapack

from actionschema.errors import InputError
from actionschema.geometry import Array, Pose

Observation = dict[str, Array]
ACTION_SIZE = 6
_JOINT_CLEARANCE = 0.1  # rad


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

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> SkillInterface:
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in fields.items()
        }
        return cls(**values)

    @property
    def observation_size(self) -> int:
        return 24 if self.observes_size else 21

    @functools.cached_property
    def scales(self) -> Array:
        return np.repeat([self.translation_scale, self.rotation_scale], 3)

    def observe(self, hand: Pose, solid: Pose, extents: Array, grasp: Pose) -> Observation:
        """A Gymnasium goal dictionary. The poses may be stacks."""
        achieved = (solid.inverse() @ hand).xyz_wxyz
        parts = [hand.xyz_wxyz, solid.xyz_wxyz, achieved, *([extents] * self.observes_size)]
        return {
            "observation": np.concatenate(parts, axis=-1),
            "achieved_goal": achieved,
            "desired_goal": grasp.xyz_wxyz,
        }

    def target(
        self, action: Array, hand: Pose, joints: Array, jacobian: Array, joint_limits: Array
    ) -> Pose | None:
        """The pose that one action asks for, or None to keep the last: it nears a joint limit."""
        step = action.clip(-1, 1) * self.scales
        position = np.maximum(hand.position + step[:3], self.workspace_low)
        step[:3] = np.minimum(position, self.workspace_high) - hand.position
        ahead = joints + lapack.dposv(jacobian @ jacobian.T, step)[1] @ jacobian  # q + J⁺ΔE
        clearance = np.minimum(ahead - joint_limits[:, 0], joint_limits[:, 1] - ahead).min()
        return hand.displaced(step) if clearance >= _JOINT_CLEARANCE else None


def checked_actions(actions: Any, shape: tuple[int, ...]) -> Array:
    array = np.asarray(actions, dtype=float)
    if array.shape != shape:
        raise InputError(f"The action must have shape {shape}, not {array.shape}.")
    if not np.isfinite(array).all():
        raise InputError(f"The action must be finite, not {array}.")
    return array
