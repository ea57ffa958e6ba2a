"""Platt's grasp controller: feel for the object, then slide the contacts to a good grasp."""

import dataclasses
import math
from typing import Any, ClassVar

import numpy as np

from actionschema.controllers.base import RobotAction, Undefined
from actionschema.controllers.drive import Drive, stay
from actionschema.controllers.grip import move_fingers
from actionschema.controllers.residuals import (
    CONVERGED,
    TOUCH,
    ForceResidual,
    MomentResidual,
    Touch,
)
from actionschema.controllers.waypoints import ToPose
from actionschema.controllers.world import World
from actionschema.errors import InputError, SchemaError, unknown
from actionschema.geometry import Pose, cross, norm
from actionschema.robots import Fingers
from actionschema.robots.hands import ThreeFingeredSpec
from actionschema.schemas import Outcome

VARIANTS = ("virtual", "three")
_MEASURED = ("force residual", "moment residual")
_TRIES = 5
_CORRECTION = 0.014  # m, between tries
_TURN = 0.65  # rad, between tries
_EDGING = Drive(speed=0.08, force_limit=10)
_FEELING_TIME = 2.0  # s
_AVERAGING_TIME = 0.15  # s
_FEELING_SPEED = 0.06  # m/s


class TouchGrasp(RobotAction):
    """The moment residual in the null space of the force residual, with no model of the object.

    contacts: "three" spreads the fingers for three contacts. "virtual" keeps two side by side, as
        one virtual finger against the thumb.

    first_residual: the most that the two residuals may sum to at first contact. The controller
        can mend a poor reach, so without this limit a learner has no reason to improve one.

    It ends with the fingers resting on the object: follow it with `Hold`.
    """

    contacts: str = "virtual"
    first_residual: float = 10.0
    limits: ClassVar[dict[str, tuple[float, float]]] = {"first_residual": (CONVERGED, 100)}
    sensors: ClassVar[frozenset[str]] = frozenset({"contacts"})
    moves_fingers: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        for variant in getattr(self.contacts, "options", [self.contacts]):
            if variant not in VARIANTS:
                raise InputError(unknown("kind of contacts", variant, VARIANTS))

    def verify(self, world: Any) -> None:
        super().verify(world)
        _hand_of(world)

    def execute(self, world: World) -> Outcome:
        robot, hand, virtual = world.robot, _hand_of(world), self.contacts == "virtual"
        opened = hand.spread_to(0 if virtual else hand.tripod_spread)
        controller = MomentResidual(virtual).subject_to(ForceResidual(virtual))
        measurements: dict[str, float] = {}
        retry: Pose | None = None
        start = robot.state.hand
        for attempt in range(_TRIES):
            if np.abs(robot.state.fingers - opened.positions).max() > 0.05:
                move_fingers(robot, opened, speed=0.4)
            if retry and not ToPose(retry, 0.003, motion=_EDGING).descend(world).succeeded:
                break
            try:
                residuals = [norm(net) ** 2 / 2 for net in _feel(world).residuals(virtual)]
                measurements = measurements or dict(zip(_MEASURED, residuals, strict=True))
                first = sum(measurements.values())
                quality = math.log(self.first_residual / max(first, CONVERGED / 2)) / 5
                if quality <= 0:
                    reason = f"the residuals at first contact summed to {first:.2g}"
                    return Outcome(False, quality, reason, measurements=measurements)
                outcome = controller.descend(world)
            except Undefined:
                missing = int((~Touch.of(world).present).sum())
                # If a shift has not helped, the hand straddles a corner.
                turned = _turned(world, start) if attempt % 2 else None
                retry = turned or _correction(world)
                continue
            if outcome.succeeded:
                robot.send(stay(robot, robot.state.hand))
                return Outcome(True, quality, measurements=measurements)
            margin = -math.log1p(-(outcome.margin or 0)) / 5
            return dataclasses.replace(outcome, margin=margin, measurements=measurements)
        reason = f"{missing} of the fingers found nothing to rest on"
        return Outcome(False, -0.5 - missing / 6, reason, measurements=measurements)


def _hand_of(world: World) -> ThreeFingeredSpec:
    if not isinstance(world.robot.spec.hand, ThreeFingeredSpec):
        raise SchemaError(
            "TouchGrasp needs fingers that move one by one. Use Grasp, or give the scene "
            'hand="three-fingered".'
        )
    return world.robot.spec.hand


def _feel(world: World) -> Touch:
    """Close lightly until every finger has touched, or one has plainly missed."""
    robot = world.robot
    world.memory.pop("touch", None)
    pose, deadline = robot.state.hand, robot.state.time + _FEELING_TIME
    goal = robot.state.fingers.copy()
    stride = _FEELING_SPEED * robot.spec.tick / robot.spec.hand.lever
    while True:
        # A finger that has arrived waits for the others, or it would tip a tall object over.
        free = [contact is None for contact in robot.state.contacts]
        knuckles = robot.state.fingers[:3]
        goal[:3] = np.where(free, np.minimum(goal[:3], knuckles + stride) + stride, knuckles)
        robot.send(stay(robot, pose, Fingers(tuple(goal.tolist()), TOUCH)))
        touch = Touch.of(world)
        if touch.present.all():
            deadline = min(deadline, robot.state.time + _AVERAGING_TIME)
        if touch.missed.any() or touch.grazed or robot.state.time >= deadline:
            return touch


def _correction(world: World) -> Pose:
    """Where to try again, judging by the fingers that found nothing to rest on."""
    hand, touch = world.robot.state.hand, Touch.of(world)
    floor = world.localized.bottom if world.localized else -math.inf
    shifts = []
    for finger in touch.grazed or np.flatnonzero(~touch.present).tolist():
        grazed = touch.grazed.get(finger)
        if grazed is None:
            # It passed over the object, or beside it.
            sideways = (-1, 1, 0)[finger] * touch.present[:2].any()
            shifts.append(hand.rotation @ (0, sideways, 1))
        else:
            # It slid round an edge, beyond which lies the middle; or else it met the floor.
            shifts.append(grazed.normal * (-1 if grazed.position[2] < floor + 0.008 else 1))
    return Pose(hand.position + _CORRECTION * np.mean(shifts, axis=0), hand.rotation)


def _turned(world: World, start: Pose) -> Pose | None:
    """If a finger grazed a side, the hand back over `start` and turned to face that side."""
    state = world.robot.state
    hand, approach = state.hand, state.hand.rotation[:, 2]
    closing = world.robot.spec.hand.closing_directions(state.fingers) @ hand.rotation.T
    for finger, grazed in Touch.of(world).grazed.items():
        sine = cross(closing[finger], grazed.normal) @ approach
        if abs(sine) > 0.5:
            back = start.position - hand.position
            back -= approach * (back @ approach)
            return hand.displaced(np.append(back, approach * math.copysign(_TURN, sine)))
    return None
