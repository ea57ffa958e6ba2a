"""Sliding a box over the floor, with both fingertips pressed on its top."""

import math
from typing import ClassVar

import numpy as np

from actionschema.controllers.base import RobotAction
from actionschema.controllers.convergence import Convergence, Pace, Status
from actionschema.controllers.drive import Drive, Driver, describe_motion
from actionschema.controllers.faces import Face
from actionschema.controllers.move import go_to_posture
from actionschema.controllers.waypoints import APPROACH, ToPose, from_above, tracked
from actionschema.controllers.world import World
from actionschema.geometry import UP, Array, Pose, as_vector, cross, norm, rotation_vector
from actionschema.schemas import Outcome

_NEAR, _SQUARE = 0.005, 0.03  # m and rad from the goal
_ROUGHLY = 0.02  # m, which is near enough to turn in
_SLIP = 0.03  # m of the hand over the box
_WRIST_ROOM = 0.25  # rad kept from the last joint's limits
_SINK = 0.001  # m aimed into the box, so that the fingers have landed before they pull
_CHATTER = 150.0  # N
_STROKES = 5
_LAWS = frozenset({"impedance", "joint-position"})
_LIMITS = {"force": (0.5, 60.0), "speed": (0.01, 0.5)}


class Turn(RobotAction):
    """Drag the box to `at`, clear of the walls, and turn the wanted side to face the robot.

    The fingers press with `force` newtons. If they slip, or the wrist cannot make the whole turn,
    they take hold again. They end on the box, ready for `Drag`.
    """

    at: tuple[float, float] = (0.55, 0.0)  # x and y of its centre, base frame
    force: float = 25.0
    speed: float = 0.05  # m/s, also of a point 10 cm from the centre
    laws: ClassVar[frozenset[str]] = _LAWS
    limits: ClassVar[dict[str, tuple[float, float]]] = _LIMITS

    def execute(self, world: World) -> Outcome:
        face, spot = Face.chosen(world), as_vector("Turn's at", self.at, 2)
        for _ in range(_STROKES):
            wanted = -_heading(face.frame(world).rotation[:, 0])
            grip, stroke = _plan_stroke(world, spot, wanted)
            if not (outcome := _press_on(world, spot, grip)).succeeded:
                return outcome
            for turn in (0, stroke):
                if outcome.succeeded:
                    outcome = _slide(world, spot, turn, _ROUGHLY, self.force, self.speed)
            askew = abs(_heading(face.frame(world).rotation[:, 0])) / (5 * _SQUARE)
            if outcome.succeeded and askew < 1:
                return outcome
        reason = f"still askew after {_STROKES} strokes: {outcome.reason or 'the wrist ran out'}"
        return Outcome(False, -math.log1p(askew), reason)


class Drag(RobotAction):
    """Drag the box, square to the base, until the middle of its far side is at `to` (x and y)."""

    to: tuple[float, float]
    force: float = 25.0
    speed: float = 0.05  # m/s
    laws: ClassVar[frozenset[str]] = _LAWS
    limits: ClassVar[dict[str, tuple[float, float]]] = _LIMITS

    def execute(self, world: World) -> Outcome:
        face = Face.chosen(world)
        spot = as_vector("Drag's to", self.to, 2) - (face.extents[0] / 2, 0)
        turn, outcome = -_heading(face.frame(world).rotation[:, 0]), Outcome(True)
        if not _on_top(world):
            outcome = _press_on(world, spot, _plan_stroke(world, spot, turn)[0])
        if outcome.succeeded:
            outcome = _slide(world, spot, turn, _NEAR, self.force, self.speed)
        return outcome


def _heading(direction: Array) -> float:
    return math.atan2(direction[1], direction[0])


def _on_top(world: World) -> bool:
    seen, hand = tracked(world), world.robot.state.hand.position
    low = hand[2] - world.robot.spec.hand.tip_reach < seen.top + 0.003
    return bool(low and norm((hand - seen.pose.position)[:2]) < _SLIP)


def _wrist_runs_out(world: World) -> bool:
    """In time to stop and take hold again, which the guard on joint limits would not be."""
    state, (low, high) = world.robot.state, world.robot.spec.joint_limits[-1]
    ahead = state.joints[-1] + 0.15 * state.joint_velocities[-1]
    return bool(min(ahead - low, high - ahead) < _WRIST_ROOM / 2)


def _plan_stroke(world: World, spot: Array, wanted: float) -> tuple[float, float]:
    """How far to turn the hand before pressing, and then how far it can turn the box.

    The palm lies along the box's length, where it clears the walls.
    """
    state, seen = world.robot.state, tracked(world)
    # Turns of the hand that the last joint allows: here, over the box, and over the spot.
    limits = world.robot.spec.joint_limits[-1] + (_WRIST_ROOM, -_WRIST_ROOM)
    here = np.sort((limits - state.joints[-1]) * np.sign(state.jacobian[5, -1]))
    box, there = (
        here + _heading(place) - _heading(state.hand.position)
        for place in (seen.pose.position, spot)
    )
    along = math.remainder(_heading(seen.axis) - _heading(state.hand.rotation[:, 0]), math.pi)
    plans = []
    for grip in along + math.pi * np.arange(-2, 3):
        beyond = max(np.maximum(box, there)[0] - grip, grip - np.minimum(box, there)[1], 0)
        for way in (wanted, wanted - math.copysign(math.tau, wanted)):
            stroke = float(np.clip(grip + way, *there) - grip)
            cost = 100 * beyond + 10 * abs(way - stroke) + abs(stroke) + 0.3 * abs(grip)
            plans.append((cost, float(grip), stroke))
    return min(plans)[1:]


def _press_on(world: World, spot: Array, grip: float) -> Outcome:
    """Turn the hand by `grip` about the vertical, and bring its fingertips to the box's top."""
    robot, seen = world.robot, tracked(world)
    opening = _heading(robot.state.hand.rotation[:, 0]) + grip
    # In joint space, since the short way round may lead through the wrist's limit.
    joints, limits = robot.state.joints.copy(), robot.spec.joint_limits[-1]
    joints[-1] += grip * np.sign(robot.state.jacobian[5, -1])
    joints[-1] = np.clip(joints[-1], limits[0] + _WRIST_ROOM, limits[1] - _WRIST_ROOM)
    outcome = go_to_posture(world, joints, speed=1.5)
    axis = np.array([math.cos(opening), math.sin(opening), 0])
    rotation = np.column_stack([axis, cross(axis, UP), -UP])
    # A little toward the open floor, or the palm would land on a wall that the box touches.
    inward = np.clip((spot - seen.pose.position[:2]) @ axis[:2], -0.012, 0.012) * axis
    goal = np.append(seen.pose.position[:2], seen.top + robot.spec.hand.tip_reach - _SINK) + inward
    over = Pose(from_above(world, goal)[1], rotation)
    for stage in (ToPose(over, 0.008), ToPose(Pose(goal, rotation), 0.0035, motion=APPROACH)):
        if outcome.succeeded:
            outcome = stage.descend(world)
    return outcome


def _slide(
    world: World, spot: Array, turn: float, tolerance: float, force: float, speed: float
) -> Outcome:
    """Hybrid control: force along the vertical, and the box's place and heading across it."""
    robot, seen = world.robot, tracked(world)
    # A box that is pinched against the floor chatters as it slides. A steady pull is bounded
    # anyway, by the fingers' friction.
    pressing = np.append(-force * UP, np.zeros(3))
    drive = Drive(speed, 10 * speed, force=pressing, force_limit=_CHATTER + force)
    driver, convergence = Driver(robot, drive), Convergence(robot, Pace(20, patience=1.5))
    hold = seen.pose.inverse().apply(robot.state.hand.position)
    while True:
        hand, before, seen = robot.state.hand, seen, tracked(world)
        turn -= rotation_vector(seen.pose.rotation @ before.pose.rotation.T)[2]
        shift, level = spot - seen.pose.position[:2], cross(hand.rotation[:, 2], -UP)
        motion = np.array([*shift, 0, *level[:2], turn])
        slipped = norm(seen.pose.inverse().apply(hand.position) - hold) / _SLIP
        margin = 1 - max(norm(shift) / tolerance, abs(turn) / _SQUARE * _NEAR / tolerance)
        if convergence.update(margin) is Status.CONVERGED:
            return Outcome(True, max(1 - slipped, 0.05))
        cause = "the fingers slipped" if slipped > 1 else convergence.cause or driver.obstruction()
        if _wrist_runs_out(world):
            cause = "the wrist ran out"
        if cause:
            return Outcome(False, -math.log(2 - margin), f"{cause}, {describe_motion(motion)}")
        driver.send(motion)
