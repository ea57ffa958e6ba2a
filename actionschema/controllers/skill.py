"""A policy trained by RL, as an action."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from actionschema import storage
from actionschema.controllers.base import RobotAction
from actionschema.controllers.move import go_to_pose, go_to_posture
from actionschema.controllers.waypoints import tracked
from actionschema.controllers.world import World
from actionschema.errors import InputError, SchemaError
from actionschema.geometry import UP, Array, Pose, rotation_matrix
from actionschema.perception import Sighting
from actionschema.policies import Policy
from actionschema.policies.adapter import ActionDriver
from actionschema.policies.external import ExternalPolicy
from actionschema.policies.grasps import grasp_margin, natural_grasp
from actionschema.policies.interface import SkillInterface
from actionschema.policies.selection import Selector, require_rule
from actionschema.policies.start import Start
from actionschema.robots import JointPosition
from actionschema.schemas import Outcome

_NEAR_START = 0.1  # rad on every joint; training episodes begin well within this
_SETTLED = 0.05  # change in the margin over one action


class Skill(RobotAction):
    """Reaches one of the task's grasps, or the natural one for the object, ready for `Grasp`.

    It first takes the posture that it was trained from. It stops once it rests at the grasp, or
    at the end of its horizon.

    selection: how it picks among several grasps, one of `policies.selection.RULES`. By default,
        "argmax-q" if the policy has critics, and else "pose-diff".
    """

    policy: Policy | ExternalPolicy
    selection: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.policy, Policy | ExternalPolicy):
            raise InputError("Skill takes a Policy. Use Skill.load(folder) or Skill.wrap(model).")
        self.interface  # noqa: B018
        for rule in getattr(self.selection, "options", [self.selection or "uniform"]):
            require_rule(rule)
            if rule.startswith("argmax-q") and not self._has_critics:
                raise InputError(f"{self!r} has no critics to select by. Use 'pose-diff'.")

    @classmethod
    def load(cls, source: storage.PathLike, selection: str | None = None) -> Skill:
        """A shipped skill by name, or the one in a folder."""
        return cls(Policy.load(source), selection)

    @classmethod
    def wrap(cls, model: Any, env: Any = None, *, name: str | None = None) -> Skill:
        """A Stable-Baselines3 model, or any function from an observation to an action.

        `env` is the environment or task that it was trained on; by default, `occluded-grasp`.
        """
        return cls(ExternalPolicy.wrap(model, env, name))

    @property
    def interface(self) -> SkillInterface:
        if not isinstance(self.policy.interface, SkillInterface):
            raise InputError(
                f"{self.policy!r} was trained on an environment that is not one of this package's "
                "tasks, so it cannot drive a robot. Call its act() in that environment."
            )
        return self.policy.interface

    @property
    def _has_critics(self) -> bool:
        return isinstance(self.policy, Policy) and bool(self.policy.critics)

    def act(self, observation: Mapping[str, Any]) -> Array:
        """The action for one of its Gymnasium environment's observations."""
        return self.policy.act(observation)

    def verify(self, world: World) -> None:
        self.require(world, laws=self.laws | {self.interface.law})
        ticks = self.interface.period / world.robot.spec.tick
        if not math.isclose(ticks, round(ticks)):
            raise SchemaError(
                f"{self!r} acts every {self.interface.period} s, which is not a whole "
                f"number of this robot's {world.robot.spec.tick} s ticks."
            )

    def execute(self, world: World) -> Outcome:
        robot, interface = world.robot, self.interface
        if failure := take_start_posture(world, self.policy.start):
            return failure
        seen = tracked(world)
        turn = _squaring(seen) if self.policy.start.square else np.eye(3)
        frame = Pose(np.zeros(3), turn)  # the object's frame as the policy knows it
        solid, extents = seen.pose @ frame, np.abs(turn).T @ seen.extents
        wanted = [frame.inverse() @ grasp for grasp in world.grasps]
        selector = self._selector(
            wanted or [natural_grasp(extents, robot.spec.hand.opening)], world
        )
        driver, margin = ActionDriver(robot, interface, world.action_gains), -math.inf
        for _ in range(interface.horizon):
            observation = interface.observe(robot.state.hand, solid, extents, selector.grasp)
            driver.apply(self.act(selector.aimed(observation)))
            solid, before = tracked(world).pose @ frame, margin
            margin = float(grasp_margin(robot.state.hand, solid @ selector.grasp))
            if min(margin, before) > 0.4 and abs(margin - before) < _SETTLED:
                break
        reason = "" if margin > 0 else _miss(robot.state.hand, solid @ selector.grasp)
        return Outcome(margin > 0, margin, reason)

    def _selector(self, grasps: list[Pose], world: World) -> Selector:
        rule = self.selection or ("argmax-q" if self._has_critics else "pose-diff")
        stack = Pose.stack(grasps)
        # Seeded by the situation, so that the same episode makes the same draw.
        seed = zlib.crc32(stack.position.tobytes() + world.robot.state.joints.tobytes())
        return Selector(
            rule, stack, getattr(self.policy, "value", self.act), np.random.default_rng(seed)
        )

    def __repr__(self) -> str:
        rule = f", selection={self.selection!r}" if self.selection else ""
        return f"Skill({self.policy.fingerprint}{rule})"


def take_start_posture(world: World, start: Start) -> Outcome | None:
    """Returns the failure, if there is one."""
    robot = world.robot
    if robot.spec.arm != start.arm or JointPosition.law not in robot.spec.laws:
        outcome = go_to_pose(world, start.pose)
    elif np.abs(robot.state.joints - start.joints).max() > _NEAR_START:
        outcome = go_to_posture(world, np.array(start.joints))
    else:
        return None
    reason = f"could not take its start posture: {outcome.reason}"
    return None if outcome.succeeded else Outcome(False, reason=reason)


def _squaring(seen: Sighting) -> Array:
    """The quarter turns about its z that bring the object's x axis nearest to the base's."""
    yaw = math.atan2(seen.pose.rotation[1, 0], seen.pose.rotation[0, 0])
    return rotation_matrix(-UP * math.pi / 2 * round(yaw / (math.pi / 2))).round()


def _miss(hand: Pose, grasp: Pose) -> str:
    distance, angle = 1000 * hand.distance_to(grasp), math.degrees(hand.angle_to(grasp))
    return f"ended {distance:.0f} mm and {angle:.0f}° from the grasp"
