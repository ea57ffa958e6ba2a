"""The side of a box that the hand works on, tracked as the box turns."""

from dataclasses import dataclass

import numpy as np

from actionschema.controllers.waypoints import localized, tracked
from actionschema.controllers.world import World
from actionschema.geometry import Array, Pose, cross
from actionschema.perception import Sighting


@dataclass(frozen=True, eq=False)
class Face:
    """A frame at the box's centre, with x into the chosen side and z up as it was localized."""

    axes: Array  # in the object's own frame
    extents: Array  # depth, width and thickness

    @classmethod
    def chosen(cls, world: World) -> "Face":
        """The side that the wanted grasp approaches, or else the one that faces the robot."""
        seen = localized(world)
        up = _nearest_axis(seen.pose.rotation[2])
        inward = world.grasps[0].rotation[:, 2] if world.grasps else seen.pose.rotation[0]
        inward = _nearest_axis((inward + 1e-9) * (1 - np.abs(up)))
        axes = np.column_stack([inward, cross(up, inward), up])
        return cls(axes, np.abs(axes).T @ seen.extents)

    def frame(self, world: World) -> Pose:
        return self.frame_of(tracked(world))

    def frame_of(self, seen: Sighting) -> Pose:
        return Pose(seen.pose.position, seen.pose.rotation @ self.axes)


def _nearest_axis(direction: Array) -> Array:
    index = np.abs(direction).argmax()
    return np.eye(3)[index] * np.sign(direction[index])


def leading_tip(world: World) -> Array:
    """The outer edge of the fingertip on E's −x side, which does the pushing, in frame E."""
    hand = world.robot.spec.hand
    return np.array([-hand.opening / 2 - hand.tip_thickness, 0, hand.tip_reach])
