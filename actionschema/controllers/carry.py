"""Lifting what is in the hand, and putting it down."""

import dataclasses
import math
from typing import ClassVar

import numpy as np

from actionschema.controllers.base import RobotAction, Undefined
from actionschema.controllers.drive import Drive
from actionschema.controllers.grip import holding
from actionschema.controllers.move import Move
from actionschema.controllers.waypoints import ToPosition, localized, tracked
from actionschema.controllers.world import World
from actionschema.errors import InputError
from actionschema.geometry import UP, Array, as_vector, cross, norm
from actionschema.perception import Sighting
from actionschema.robots import Robot
from actionschema.schemas import Outcome

_ELONGATED = 1.5  # the eccentricity below which a blob's axis says nothing
_CARRYING = Drive(speed=0.15)
# An object that the grip has pressed against a wall comes free with a jerk. The leash still bounds
# a steady pull, at about 40 N.
_LIFTING = Drive(speed=0.15, force_limit=80)


def _in_hand(world: World) -> Sighting:
    seen = tracked(world)
    return dataclasses.replace(seen, pose=world.robot.state.hand.inverse() @ seen.pose)


def _swing(before: Sighting, after: Sighting) -> float:
    if before.rigid:
        return float(before.pose.angle_to(after.pose))
    if before.eccentricity < _ELONGATED:
        return 0.0
    return math.acos(min(abs(float(before.axis @ after.axis)), 1))


def _load_moment(robot: Robot) -> float:
    """Of the load about the middle of the contacts, in N·m."""
    state = robot.state
    touching = [c.position for c in state.contacts if c] if "contacts" in robot.spec.sensors else []
    middle = np.mean(touching or [state.hand.position], axis=0)
    return norm(state.wrench[3:] + cross(state.hand.position - middle, state.wrench[:3]))


class Lift(RobotAction):
    """Raise the hand by `height`, drawing it `back` toward the robot to come clear of a wall.

    It fails if the object drops, swings by more than `swing` (rad), slips by `slip` (m), or
    exerts more than `moment` (N·m) about the contacts.
    """

    height: float = 0.1
    back: float = 0.03
    swing: float = math.radians(30)
    slip: float = 0.04
    moment: float | None = None
    limits: ClassVar[dict[str, tuple[float, float]]] = {
        "height": (0.001, 1),
        "back": (-0.5, 0.5),
        "swing": (0.001, math.pi),
        "slip": (1e-4, 1),
        "moment": (1e-3, 100),
    }

    def verify(self, world: World) -> None:
        super().verify(world)
        if self.moment is not None:
            self.require(world, sensors={"wrench"})

    def execute(self, world: World) -> Outcome:
        robot = world.robot
        if not holding(robot):
            return Outcome(False, reason="nothing is in the hand")
        start, before = robot.state.hand.position, _in_hand(world)
        outward = start * (1, 1, 0) / norm(start[:2])
        goal = start + self.height * UP - self.back * outward
        moved = ToPosition(goal, 0.01, _LIFTING).descend(world)
        after = _in_hand(world)
        swung, slipped = _swing(before, after), float(before.pose.distance_to(after.pose))
        loads = {
            f"swung by {math.degrees(swung):.0f}°": swung / self.swing,
            f"slipped by {1000 * slipped:.0f} mm": slipped / self.slip,
        }
        if self.moment is not None:
            moment = _load_moment(robot)
            loads[f"exerts a moment of {moment:.2f} N·m"] = moment / self.moment
        worst = max(loads, key=loads.__getitem__)
        margin = 1 - loads[worst]
        if not holding(robot):
            return Outcome(False, min(margin, -1), "the object dropped")
        if not moved.succeeded:
            return moved
        return Outcome(margin > 0, margin, "" if margin > 0 else f"the object {worst}")


class Place(RobotAction):
    """Carry the held object over `at` (x and y, base frame), or over object number `on`, and
    lower it until it rests.

    It is expected to meet a surface no lower than the one that it was localized on.
    """

    at: tuple[float, float] | None = None
    tolerance: float = 0.015  # m
    on: int | None = None
    sensors: ClassVar[frozenset[str]] = frozenset({"wrench"})
    limits: ClassVar[dict[str, tuple[float, float]]] = {"tolerance": (1e-3, 1), "on": (0, 1000)}

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.at is None) == (self.on is None):
            raise InputError("Place needs either at=(x, y) or on=the number of an object.")

    def _spot(self, world: World) -> Array:
        if self.at is not None:
            return as_vector("Place's at", self.at, 2)
        for below in world.poses.locate()[int(self.on or 0) :]:
            return below.pose.position[:2]
        raise Undefined(f"there is no object {self.on} to place it on")

    def execute(self, world: World) -> Outcome:
        robot, spot = world.robot, self._spot(world)
        floor = localized(world).bottom
        if not holding(robot):
            return Outcome(False, reason="nothing is in the hand")
        shift = np.append(spot - tracked(world).pose.position[:2], 0)
        outcome = ToPosition(robot.state.hand.position + shift, motion=_CARRYING).descend(world)
        if outcome.succeeded:
            # Far enough for an object that hangs askew to swing flat as it lands.
            held = tracked(world)
            drop = held.pose.position[2] - held.extents.min() / 2 - floor + 0.02
            outcome = Move(robot.state.hand.position - drop * UP, until="contact").execute(world)
        if not outcome.succeeded:
            return outcome
        robot.hold_still()
        miss = norm(tracked(world).pose.position[:2] - spot)
        margin = 1 - miss / self.tolerance
        return Outcome(margin > 0, margin, "" if margin > 0 else f"{1000 * miss:.0f} mm off")
