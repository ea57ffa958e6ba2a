"""Closing, holding and opening the fingers."""

from typing import ClassVar

import numpy as np

from actionschema.controllers.base import RobotAction
from actionschema.controllers.drive import stay
from actionschema.controllers.waypoints import ToPose, tracked
from actionschema.controllers.world import World
from actionschema.geometry import Array, Pose, norm
from actionschema.robots import Fingers, Impedance, Robot
from actionschema.schemas import Outcome

_FINGER_SPEED = 0.06  # m/s
_STOPPED = 0.003  # m/s
_SHUT = 0.96  # of the way closed: fingers that get this far have met nothing
_PRESSING_TIME = 0.09  # s
_CENTRING_TIME = 0.8  # s
_BACKED_OFF = Pose(np.array([0, 0, -0.01]), np.eye(3))
_TIMEOUT = 4.0  # s
_FORCE_LIMITS = {"force": (0.1, 200.0)}


def move_fingers(robot: Robot, goal: Fingers, speed: float = _FINGER_SPEED) -> bool:
    """Ramp the fingers toward `goal` until they stop. False if they never do."""
    start, began, pose = robot.state.fingers, robot.state.time, robot.state.hand
    travel, lever = np.subtract(goal.positions, start), robot.spec.hand.lever
    duration = max(robot.spec.hand.steered * lever * np.abs(travel).max() / speed, 1e-9)
    while (elapsed := robot.state.time - began + robot.spec.tick) < _TIMEOUT:
        before = robot.state.fingers
        ramped = Fingers(tuple((start + elapsed / duration * travel).tolist()), goal.force)
        # A soft arm lets the hand centre itself on an object that cannot move.
        robot.send(Impedance(pose, fingers=goal if elapsed >= duration else ramped))
        moved = lever * np.abs(robot.state.fingers - before).max()
        if moved < _STOPPED * robot.spec.tick and elapsed > min(0.15, duration):
            return True
    return False


def holding(robot: Robot) -> bool:
    """Whether the fingers are kept apart by something that they press on."""
    state, hand = robot.state, robot.spec.hand
    if "contacts" in robot.spec.sensors:
        return all(any(state.contacts[finger] for finger in side) for side in hand.opposing)
    return 1 - _SHUT < hand.closure(state.fingers).mean() < _SHUT


def _shut(robot: Robot) -> bool:
    return bool(robot.spec.hand.closure(robot.state.fingers).max() >= _SHUT)


def _grip(robot: Robot, force: float) -> None:
    state = robot.state
    robot.send(stay(robot, state.hand, robot.spec.hand.gripping(state.fingers, force)))


class Grasp(RobotAction):
    """Simply close, with `force` newtons from each side, until the object is pinched.

    The margin is 1 for a square pinch, and falls as the contact normals turn away from the way
    that the fingers close. With nothing in the hand, it falls with the distance to the object.
    """

    force: float = 20.0
    limits: ClassVar[dict[str, tuple[float, float]]] = _FORCE_LIMITS
    moves_fingers: ClassVar[bool] = True

    def execute(self, world: World) -> Outcome:
        robot, hand = world.robot, world.robot.spec.hand
        at_rest = self._close(robot)
        if at_rest and not (holding(robot) or _shut(robot)):
            # An object that touches the palm can wedge there. Let go, back off, and close again.
            move_fingers(robot, hand.opened)
            ToPose(robot.state.hand @ _BACKED_OFF, 0.003).descend(world)
            at_rest = self._close(robot)
        if not at_rest:
            return Outcome(False, reason="the fingers never came to rest")
        if holding(robot):
            _grip(robot, self.force)
        state = robot.state
        if not holding(robot):
            seen = world.track()
            gap = 0 if seen is None else norm(seen.pose.position - state.hand.position)
            reason = "closed on nothing" if _shut(robot) else "blocked, with nothing pinched"
            return Outcome(False, -1 - gap / hand.opening, reason)
        if "contacts" not in robot.spec.sensors:
            return Outcome(True)
        directions = hand.closing_directions(state.fingers) @ state.hand.rotation.T
        touching = zip(state.contacts, directions, strict=True)
        margin = 2 * min(float(contact.normal @ way) for contact, way in touching if contact) - 1
        return Outcome(margin > 0, margin, "" if margin > 0 else "the contacts do not oppose")

    def _close(self, robot: Robot) -> bool:
        closing = robot.spec.hand.closing(robot.state.fingers, self.force)
        yielding = Impedance(robot.state.hand, fingers=closing)
        at_rest = move_fingers(robot, closing)
        deadline = robot.state.time + _CENTRING_TIME
        while not (holding(robot) or _shut(robot) or robot.state.time > deadline):
            robot.send(yielding)
        return at_rest


class Hold(RobotAction):
    """Grip with `force` newtons for `seconds`. The object must not shift by `slip` metres."""

    force: float = 20.0
    seconds: float = 0.5
    slip: float = 0.01
    limits: ClassVar[dict[str, tuple[float, float]]] = {
        **_FORCE_LIMITS,
        "seconds": (0, 3600),
        "slip": (1e-4, 1),
    }
    moves_fingers: ClassVar[bool] = True

    def execute(self, world: World) -> Outcome:
        robot = world.robot

        def offset() -> Array:
            return robot.state.hand.inverse().apply(tracked(world).pose.position)

        before, began, still = offset(), robot.state.time, stay(robot, robot.state.hand)
        # Pressing first takes up the give in the fingertips, which would otherwise eat the grip.
        pressing = stay(
            robot, robot.state.hand, robot.spec.hand.closing(robot.state.fingers, self.force)
        )
        while robot.state.time - began < _PRESSING_TIME:
            robot.send(pressing)
        _grip(robot, self.force)
        while robot.state.time - began < self.seconds - 1e-9:
            robot.send(still)
        slipped = norm(offset() - before)
        margin = 1 - slipped / self.slip
        if not holding(robot):
            return Outcome(False, min(margin, -1), "nothing is in the hand")
        reason = "" if margin > 0 else f"the object shifted by {1000 * slipped:.0f} mm"
        return Outcome(margin > 0, margin, reason)


class Release(RobotAction):
    """Open the fingers fully."""

    moves_fingers: ClassVar[bool] = True

    def execute(self, world: World) -> Outcome:
        robot, hand = world.robot, world.robot.spec.hand
        move_fingers(robot, hand.opened)
        robot.send(stay(robot, robot.state.hand, hand.opened))
        margin = 1 - float(hand.closure(robot.state.fingers).max()) / 0.08
        return Outcome(margin > 0, margin, "" if margin > 0 else "the fingers cannot open")
