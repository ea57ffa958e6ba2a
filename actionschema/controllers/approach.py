"""Chooses one of many grasps on an object that stands free, and goes to it."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from actionschema.controllers.base import Undefined
from actionschema.controllers.basis import Controller
from actionschema.controllers.reach import nearer_twin
from actionschema.controllers.waypoints import APPROACH, ToPose, from_above, localized
from actionschema.controllers.world import World
from actionschema.geometry import Pose
from actionschema.perception import Sighting
from actionschema.policies.antipodal import centred_grasps
from actionschema.robots import Box, HandSpec, Mesh
from actionschema.robots.surfaces import hand_boxes

_SAMPLES = 1500
_FLOOR_GAP = 0.003  # m
_STANDOFF = 0.05  # m


class Approach(Controller):
    """Go to the best of the task's grasps, or else of antipodal ones sampled on the object.

    Grasps that would put the hand into the floor, or that come from below, are left out.
    balance: 0 prefers the grasp that comes most nearly from above, and 1 the one whose approach
        passes nearest to the centre of mass.
    """

    balance: float = 0.5
    limits: ClassVar[dict[str, tuple[float, float]]] = {"balance": (0, 1)}

    def stages(self, world: World) -> Iterator[Controller]:
        seen, hand = localized(world), world.robot.spec.hand
        grasps = seen.pose @ _candidates(world, seen)
        usable = (_lowest(grasps, hand) > seen.bottom + _FLOOR_GAP) & (
            grasps.rotation[:, 2, 2] < 0.1
        )
        if not usable.any():
            raise Undefined(f"the floor occludes all {len(usable)} grasps")
        centre = seen.pose.apply(seen.shape.centre_of_mass if seen.shape else np.zeros(3))
        lever = (centre - grasps.position) * (1, 1, 0.3)
        costs = self.balance * np.linalg.norm(lever, axis=1) / 0.02
        costs += (1 - self.balance) * np.arccos(-grasps.rotation[:, 2, 2].clip(-1, 1)) / 0.3
        best = grasps[np.where(usable, costs, np.inf).argmin()]
        rotation = nearer_twin(best.rotation)
        outside = best.position - _STANDOFF * rotation[:, 2]
        rise, over = from_above(world, outside)
        yield from (*rise, ToPose(Pose(over, rotation), 0.008))
        yield ToPose(Pose(outside, rotation), 0.005)
        yield ToPose(Pose(best.position, rotation), motion=APPROACH)


def _candidates(world: World, seen: Sighting) -> Pose:
    if world.grasps:
        return Pose.stack(world.grasps)
    solid = Mesh(seen.shape) if seen.shape else Box(tuple(seen.extents.round(3).tolist()))
    if (sampled := centred_grasps(solid, _SAMPLES, world.robot.spec.hand)) is None:
        raise Undefined("the hand fits round the object nowhere")
    return sampled


def _lowest(grasps: Pose, hand: HandSpec) -> np.ndarray:
    up = grasps.rotation[:, 2]
    bottoms = [
        up @ centre - np.abs(up) @ size / 2 for centre, size in hand_boxes(hand, hand.opening)
    ]
    return grasps.position[:, 2] + np.min(bottoms, axis=0)
