"""A policy trained by RL, as an action."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from actionschema import storage
from actionschema.controllers.base import RobotAction
from actionschema.controllers.move import go_to_posture
from actionschema.controllers.waypoints import tracked
from actionschema.controllers.world import World
from actionschema.errors import SchemaError
from actionschema.geometry import Array, Pose
from actionschema.policies import Policy
from actionschema.policies.adapter import ActionDriver
from actionschema.policies.grasps import grasp_margin, natural_grasp
from actionschema.schemas import Outcome

_NEAR_START = 0.1  # rad on every joint; training episodes begin well within this
_SETTLED = 0.05  # change in the margin over one action


class Skill(RobotAction):
    """Reaches the task's grasp, or the natural one for the object, ready for `Grasp`.

    It first takes the posture that it was trained from. It stops once it rests at the grasp, or
    at the end of its horizon.
    """

    policy: Policy
    laws: ClassVar[frozenset[str]] = frozenset({"impedance", "joint-position"})

    @classmethod
    def load(cls, source: storage.PathLike) -> Skill:
        """A shipped skill by name, or the one in a folder."""
        return cls(Policy.load(source))

    def act(self, observation: Mapping[str, Any]) -> Array:
        """The action for one of its Gymnasium environment's observations."""
        return self.policy.act(observation)

    def verify(self, world: World) -> None:
        super().verify(world)
        ticks = self.policy.interface.period / world.robot.spec.tick
        if not math.isclose(ticks, round(ticks)):
            raise SchemaError(
                f"{self!r} acts every {self.policy.interface.period} s, which is not a whole "
                f"number of this robot's {world.robot.spec.tick} s ticks."
            )

    def execute(self, world: World) -> Outcome:
        robot, interface = world.robot, self.policy.interface
        start = np.array(self.policy.start_joints)
        if np.abs(robot.state.joints - start).max() > _NEAR_START:
            outcome = go_to_posture(world, start)
            if not outcome.succeeded:
                return Outcome(False, reason=f"could not take its start posture: {outcome.reason}")
        seen = tracked(world)
        grasp = (
            world.grasps[0]
            if world.grasps
            else natural_grasp(seen.extents, robot.spec.hand.opening)
        )
        driver, margin = ActionDriver(robot, interface), -math.inf
        for _ in range(interface.horizon):
            observation = interface.observe(robot.state.hand, seen.pose, seen.extents, grasp)
            driver.apply(self.act(observation))
            seen, before = tracked(world), margin
            margin = float(grasp_margin(robot.state.hand, seen.pose @ grasp))
            if min(margin, before) > 0.4 and abs(margin - before) < _SETTLED:
                break
        return Outcome(
            margin > 0, margin, "" if margin > 0 else _miss(robot.state.hand, seen.pose @ grasp)
        )

    def __repr__(self) -> str:
        return f"Skill({self.policy.fingerprint})"


def _miss(hand: Pose, grasp: Pose) -> str:
    distance, angle = 1000 * hand.distance_to(grasp), math.degrees(hand.angle_to(grasp))
    return f"ended {distance:.0f} mm and {angle:.0f}° from the grasp"
