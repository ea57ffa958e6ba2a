"""Closing, holding and opening the fingers."""

from typing import ClassVar

import numpy as np

from actionschema.controllers.base import RobotAction
from actionschema.controllers.drive import stay
from actionschema.controllers.waypoints import tracked
from actionschema.controllers.world import World
from actionschema.geometry import norm
from actionschema.robots import Fingers, Robot
from actionschema.schemas import Outcome

_FINGER_SPEED = 0.06  # m/s
_STOPPED = 0.003  # m/s
_EMPTY = 0.003  # m between fingers that have closed on nothing
_TIMEOUT = 4.0  # s
_FORCE_LIMITS = {"force": (0.1, 200.0)}


def move_fingers(robot: Robot, goal: tuple[float, ...], force: float) -> bool:
    """Ramp the fingers toward `goal` until they stop. False if they never do."""
    start, began, pose = robot.state.fingers, robot.state.time, robot.state.hand
    travel = np.subtract(goal, start)
    while (elapsed := robot.state.time - began + robot.spec.tick) < _TIMEOUT:
        done = min(_FINGER_SPEED * elapsed / max(np.abs(travel).max(), 1e-9), 1)
        before = robot.state.fingers
        positions = goal if done == 1 else tuple((start + done * travel).tolist())
        robot.send(stay(robot, pose, Fingers(positions, force)))
        speed = np.abs(robot.state.fingers - before).max() / robot.spec.tick
        if speed < _STOPPED and elapsed > 0.15:
            robot.send(stay(robot, pose, Fingers(goal, force)))
            return True
    return False


def holding(robot: Robot) -> bool:
    """Whether the fingers are kept apart by something that they press on."""
    state = robot.state
    if "contacts" in robot.spec.sensors:
        return all(contact is not None for contact in state.contacts)
    return _EMPTY < state.fingers.sum() < robot.spec.hand.opening - _EMPTY


class Grasp(RobotAction):
    """Close with `force` newtons a finger, until the object is pinched between opposing faces.

    The margin is 1 for a square pinch, and falls as the contact normals stop opposing each other.
    With nothing in the hand, it falls with the distance to the object.
    """

    force: float = 20.0
    limits: ClassVar[dict[str, tuple[float, float]]] = _FORCE_LIMITS

    def execute(self, world: World) -> Outcome:
        robot = world.robot
        closed = (0.0,) * len(robot.state.fingers)
        if not move_fingers(robot, closed, self.force):
            return Outcome(False, reason="the fingers never came to rest")
        if not holding(robot):
            seen = world.track()
            gap = 0 if seen is None else norm(seen.pose.position - robot.state.hand.position)
            empty = robot.state.fingers.sum() < _EMPTY
            reason = "closed on nothing" if empty else "the fingers are blocked, and hold nothing"
            return Outcome(False, -1 - gap / robot.spec.hand.opening, reason)
        if "contacts" not in robot.spec.sensors:
            return Outcome(True)
        # Contact normals on a squeezed object point from each finger toward the other.
        hand = robot.state.hand
        inward = [
            -np.sign((contact.position - hand.position) @ hand.rotation[:, 0])
            * (contact.normal @ hand.rotation[:, 0])
            for contact in robot.state.contacts
            if contact is not None
        ]
        margin = 2 * float(min(inward)) - 1
        return Outcome(margin > 0, margin, "" if margin > 0 else "the contacts do not oppose")


class Hold(RobotAction):
    """Grip with `force` newtons a finger for `seconds`. The object must not slip by `slip` m."""

    force: float = 20.0
    seconds: float = 0.5
    slip: float = 0.005
    limits: ClassVar[dict[str, tuple[float, float]]] = {
        **_FORCE_LIMITS,
        "seconds": (0, 3600),
        "slip": (1e-4, 1),
    }

    def execute(self, world: World) -> Outcome:
        robot = world.robot

        def offset() -> np.ndarray:
            return robot.state.hand.inverse().apply(tracked(world).pose.position)

        grip = Fingers((0.0,) * len(robot.state.fingers), self.force)
        setpoint, before, began = stay(robot, robot.state.hand, grip), offset(), robot.state.time
        while True:
            robot.send(setpoint)
            slipped = norm(offset() - before)
            margin = 1 - slipped / self.slip
            if not holding(robot):
                return Outcome(False, min(margin, -1), "nothing is in the hand")
            if margin <= 0:
                return Outcome(False, margin, f"the object slipped by {1000 * slipped:.0f} mm")
            if robot.state.time - began >= self.seconds - 1e-9:
                return Outcome(True, margin)


class Release(RobotAction):
    """Open the fingers fully."""

    def execute(self, world: World) -> Outcome:
        robot, hand = world.robot, world.robot.spec.hand
        move_fingers(robot, hand.open_positions, hand.max_force)
        short = float(np.abs(robot.state.fingers - hand.open_positions).max())
        margin = 1 - short / 0.003
        return Outcome(margin > 0, margin, "" if margin > 0 else "the fingers cannot open")
