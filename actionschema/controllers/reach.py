"""Platt's two reaches: to a position along the object's major axis, and to an orientation."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from actionschema.controllers import effectors
from actionschema.controllers.base import Undefined
from actionschema.controllers.basis import Controller
from actionschema.controllers.potentials import Potential, Quadratic
from actionschema.controllers.waypoints import (
    APPROACH,
    Over,
    ToPosition,
    from_above,
    localized,
    overhang,
)
from actionschema.controllers.world import World
from actionschema.geometry import UP, Array, cross, norm, rotation_matrix, rotation_vector

_GAP = 0.005  # m kept between the palm and the object, and between the fingertips and the floor


class Reach(Controller):
    """Bring the grip point to the object from above, leaving the orientation free.

    along: the place on the major axis, from its centre (0) to its end (1).
    """

    along: float = 0.0
    limits: ClassVar[dict[str, tuple[float, float]]] = {"along": (-1, 1)}

    def stages(self, world: World) -> Iterator[Controller]:
        seen, hand = localized(world), world.robot.spec.hand
        goal = seen.pose.position + seen.axis * (self.along * seen.length / 2)
        if not seen.upright:
            goal[2] = max(goal[2], seen.top - hand.palm_depth + _GAP)
        goal[2] = max(goal[2], seen.bottom + hand.tip_reach + _GAP)
        rise, over = from_above(world, goal)
        yield from (*rise, Over(over))
        clearance = goal[2] - overhang(world) - seen.bottom
        if clearance < 0:
            raise Undefined("tilted so, the hand would hit the floor", clearance / _GAP - 1)
        # A tilted hand goes in along its own axis, or a finger would come down on the object.
        approach = world.robot.state.hand.rotation[:, 2]
        if -approach[2] < math.cos(0.1):
            drop = over[2] - goal[2]
            outside = goal - approach * min(drop / max(-approach[2], 1e-3), seen.width / 2 + 0.1)
            yield Over(np.append(outside[:2], over[2]))
            yield ToPosition(outside, 0.008, APPROACH)
        yield ToPosition(goal, motion=APPROACH)


class Orient(Controller):
    """Turn the hand until the line between its fingers is at `angle` to the major axis.

    Of the orientations that do so, it takes the one that approaches most nearly from above.
    """

    angle: float = math.pi / 2
    limits: ClassVar[dict[str, tuple[float, float]]] = {"angle": (-math.pi, math.pi)}

    def stages(self, world: World) -> Sequence[Controller]:
        seen = localized(world)
        across = seen.narrow_axis if seen.upright else cross(UP, seen.axis)
        across = across / norm(across)
        if seen.upright:
            across = across if across[0] >= 0 else -across
            square = np.column_stack([across, cross(across, UP), -UP])
            rotation = square @ rotation_matrix(np.array([0, self.angle - math.pi / 2, 0]))
        else:
            opening = math.cos(self.angle) * cross(across, UP) + math.sin(self.angle) * across
            rotation = np.column_stack([opening, cross(opening, UP), -UP])
        return [ToRotation(nearer_twin(rotation))]


def nearer_twin(rotation: Array) -> Array:
    """A gripper is the same after half a turn. Take the way that keeps the wrist off its limits."""
    return rotation if rotation[0, 0] <= 0 else rotation * (-1, -1, 1)


class ToRotation(Controller):
    rotation: Array

    def sense(self, world: World) -> Array:
        return rotation_vector(world.robot.state.hand.rotation @ self.rotation.T)

    def potential(self) -> Potential:
        return Quadratic(0.05)

    def effector(self, world: World) -> Array:
        return effectors.ROTATION
