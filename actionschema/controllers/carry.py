"""Lifting what is in the hand, and putting it down."""

import math
from typing import ClassVar

import numpy as np

from actionschema.controllers.base import RobotAction
from actionschema.controllers.drive import Drive
from actionschema.controllers.grip import holding
from actionschema.controllers.move import Move
from actionschema.controllers.waypoints import ToPosition, localized, tracked
from actionschema.controllers.world import World
from actionschema.geometry import UP, Pose, as_vector, norm
from actionschema.schemas import Outcome

_CARRYING = Drive(speed=0.15)


def _in_hand(world: World) -> Pose:
    return world.robot.state.hand.inverse() @ tracked(world).pose


class Lift(RobotAction):
    """Raise the hand by `height`, drawing it `back` toward the robot to come clear of a wall.

    It fails if the object drops, or swings by more than `swing` (rad) or slips by `slip` (m).
    """

    height: float = 0.1
    back: float = 0.03
    swing: float = math.radians(30)
    slip: float = 0.04
    limits: ClassVar[dict[str, tuple[float, float]]] = {
        "height": (0.001, 1),
        "back": (-0.5, 0.5),
        "swing": (0.001, math.pi),
        "slip": (1e-4, 1),
    }

    def execute(self, world: World) -> Outcome:
        robot = world.robot
        if not holding(robot):
            return Outcome(False, reason="nothing is in the hand")
        start, before = robot.state.hand.position, _in_hand(world)
        outward = start * (1, 1, 0) / norm(start[:2])
        goal = start + self.height * UP - self.back * outward
        moved = ToPosition(goal, 0.01, _CARRYING).descend(world)
        after = _in_hand(world)
        swung, slipped = float(before.angle_to(after)), float(before.distance_to(after))
        margin = 1 - max(swung / self.swing, slipped / self.slip)
        if not holding(robot):
            return Outcome(False, min(margin, -1), "the object dropped")
        if not moved.succeeded:
            return moved
        if margin <= 0:
            reason = f"the object swung {math.degrees(swung):.0f}° and slipped {1000 * slipped:.0f} mm"
            return Outcome(False, margin, reason)
        return Outcome(True, margin)


class Place(RobotAction):
    """Carry the held object over `at` (x and y, base frame), and lower it until it rests.

    It is expected to meet a surface no lower than the one that it was localized on.
    """

    at: tuple[float, float]
    tolerance: float = 0.015  # m
    sensors: ClassVar[frozenset[str]] = frozenset({"wrench"})
    limits: ClassVar[dict[str, tuple[float, float]]] = {"tolerance": (1e-3, 1)}

    def execute(self, world: World) -> Outcome:
        robot, spot = world.robot, as_vector("Place's at", self.at, 2)
        floor = localized(world).bottom
        if not holding(robot):
            return Outcome(False, reason="nothing is in the hand")
        shift = np.append(spot - tracked(world).pose.position[:2], 0)
        outcome = ToPosition(robot.state.hand.position + shift, motion=_CARRYING).descend(world)
        if outcome.succeeded:
            drop = tracked(world).bottom - floor + 0.02
            outcome = Move(robot.state.hand.position - drop * UP, until="contact").execute(world)
        if not outcome.succeeded:
            return outcome
        robot.hold_still()
        miss = norm(tracked(world).pose.position[:2] - spot)
        margin = 1 - miss / self.tolerance
        return Outcome(margin > 0, margin, "" if margin > 0 else f"{1000 * miss:.0f} mm off")
