"""Reaches a grasp that is fixed to the object, following the object if it moves."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from actionschema.controllers import effectors
from actionschema.controllers.base import Undefined
from actionschema.controllers.basis import Controller
from actionschema.controllers.convergence import Pace
from actionschema.controllers.drive import Drive
from actionschema.controllers.faces import Face
from actionschema.controllers.potentials import PoseQuadratic, Potential, Quadratic
from actionschema.controllers.waypoints import localized, tracked
from actionschema.controllers.world import World
from actionschema.geometry import Array, Pose
from actionschema.policies.grasps import NEAR_SIDE, side_grasp
from actionschema.schemas import Outcome

_AMPLE_CLEARANCE = 0.04  # m
_TOPPLING = 0.4  # rad


class ReachGrasp(Controller):
    """Go to the task's grasp, or else to the middle of the box's side that faced the robot.

    The hand backs out to `standoff` metres behind the grasp, lines up, and goes in. It gives up
    if the floor occludes the grasp.
    """

    standoff: float = 0.05
    speed: float = 0.12  # m/s
    limits: ClassVar[dict[str, tuple[float, float]]] = {"standoff": (0, 0.3), "speed": (0.01, 0.5)}

    def stages(self, world: World) -> Sequence[Controller]:
        grasp, drive = _wanted_grasp(world), Drive(self.speed, turn_rate=0.8)
        return [
            _BackOut(grasp, drive, self.standoff),
            _Follow(grasp, drive, self.standoff),
            _Follow(grasp, drive),
        ]

    def execute(self, world: World) -> Outcome:
        seen, grasp = tracked(world), _wanted_grasp(world)
        turn = float(world.robot.state.hand.angle_to(seen.pose @ grasp))
        try:
            outcome = super().execute(world)
        except Undefined as occluded:
            # How far the grasp was from facing the hand is what tells such failures apart.
            return Outcome(False, -1 - 5 * turn, str(occluded))
        if not outcome.succeeded:
            return outcome
        # The final error says nothing of how nearly a fingertip caught the box on the way.
        approach = grasp.rotation[:, 2]
        depth = np.abs(approach) @ seen.extents / 2 + approach @ grasp.position
        clearance = self.standoff - float(depth) - world.robot.spec.hand.tip_reach
        # Nor of how nearly a box that was let go of fell the other way.
        steadiness = 1 - float(seen.pose.angle_to(tracked(world).pose)) / _TOPPLING
        return Outcome(True, max(min(clearance / _AMPLE_CLEARANCE, steadiness), 0.05))


def _wanted_grasp(world: World) -> Pose:
    if world.grasps:
        return world.grasps[0]
    face = Face.chosen(world)
    return Pose(np.zeros(3), face.axes) @ side_grasp(face.extents, NEAR_SIDE)


class _Follow(Controller):
    grasp: Pose
    motion: Drive
    standoff: float = 0.0

    def target(self, world: World) -> Pose:
        target, hand = tracked(world).pose @ self.grasp, world.robot.spec.hand
        opening, _, approach = target.rotation[2]
        palm = target.position[2] - approach * hand.palm_depth - abs(opening) * hand.palm_width / 2
        if palm < localized(world).bottom:
            raise Undefined("the floor occludes the grasp")
        return Pose(target.position - self.standoff * target.rotation[:, 2], target.rotation)

    def sense(self, world: World) -> Array:
        return self.target(world).displacement_to(world.robot.state.hand)

    def potential(self) -> Potential:
        return PoseQuadratic(0.008, math.radians(5))

    def effector(self, world: World) -> Array:
        return effectors.POSE

    def drive(self, world: World) -> Drive:
        return self.motion

    def pace(self) -> Pace:
        return Pace(settles=self.standoff == 0, patience=1.5)


class _BackOut(_Follow):
    def sense(self, world: World) -> Array:
        target = self.target(world)
        ahead = (world.robot.state.hand.position - target.position) @ target.rotation[:, 2]
        return np.array([max(ahead, 0)])

    def potential(self) -> Potential:
        return Quadratic(0.005)

    def effector(self, world: World) -> Array:
        return effectors.along(self.target(world).rotation[:, 2])
