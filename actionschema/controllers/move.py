"""Sends the hand somewhere: to a pose, or home."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from actionschema.controllers.base import RobotAction
from actionschema.controllers.basis import Controller
from actionschema.controllers.convergence import Convergence, Pace, Status
from actionschema.controllers.drive import Drive, Driver
from actionschema.controllers.waypoints import ToPose, ToPosition, from_above, tracked
from actionschema.controllers.world import World
from actionschema.errors import InputError, unknown
from actionschema.geometry import Array, Pose, as_vector, norm
from actionschema.robots import JointPosition
from actionschema.schemas import Outcome

FRAMES = ("base", "hand", "object")
_CONTACT_FORCE = 3.0  # N


class Move(Controller):
    """Operational-space control to a pose, in a straight line.

    pose: a `Pose`, or three numbers for a position with the orientation kept.
    frame: "base", "hand" (as it is when the move starts) or "object" (likewise).
    stiffness: in N/m; the rotational stiffness is a tenth of it, in N·m/rad.
    force: a force to exert meanwhile, in N along the frame's axes. The hand is then a true
        spring, and comes to rest where the force and the spring balance.
    until: "contact", or `until(world) -> bool`. The move succeeds when this happens, and fails
        if it arrives first.
    """

    pose: Pose | ArrayLike
    frame: str = "base"
    stiffness: float = 1500.0
    force: ArrayLike | None = None
    until: str | Callable[[World], bool] | None = None
    speed: float = 0.2  # m/s
    tolerance: float = 0.005  # m
    limits: ClassVar[dict[str, tuple[float, float]]] = {
        "stiffness": (10, 5000),
        "speed": (0.001, 1),
        "tolerance": (1e-4, 1),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.parameters:
            return
        if self.frame not in FRAMES:
            raise InputError(unknown("frame", self.frame, FRAMES))
        if not (self.until in (None, "contact") or callable(self.until)):
            raise InputError(f"until must be 'contact' or a function, not {self.until!r}.")
        if isinstance(self.pose, Pose):
            as_vector("Move's pose's position", self.pose.position, 3)
            Pose.from_matrix(self.pose.matrix)
        else:
            as_vector("Move's pose, unless it is a Pose,", self.pose, 3)
        if self.force is not None:
            as_vector("Move's force", self.force, 3)

    def verify(self, world: World) -> None:
        super().verify(world)
        if self.until == "contact":
            self.require(world, sensors={"wrench"})

    def stages(self, world: World) -> Sequence[Controller]:
        hand = world.robot.state.hand
        frame = {"base": Pose(np.zeros(3), np.eye(3)), "hand": hand}.get(self.frame)
        frame = frame or tracked(world).pose
        if isinstance(self.pose, Pose):
            goal = frame @ self.pose
        else:
            goal = Pose(frame.apply(np.asarray(self.pose, dtype=float)), hand.rotation)
        distance = norm(goal.position - hand.position)
        speed = min(self.speed, 0.04) if self.until == "contact" else self.speed
        drive = Drive(speed, stiffness=(self.stiffness, self.stiffness / 10))
        tolerance = self.tolerance
        if self.force is not None:
            force = frame.rotation @ np.asarray(self.force, dtype=float)
            tolerance += norm(force) / self.stiffness
            drive = dataclasses.replace(
                drive,
                compliant=True,
                force=np.concatenate([force, np.zeros(3)]),
                force_limit=drive.force_limit + norm(force),
            )
        timeout = 10 + 2 * distance / speed
        keeps_rotation = not isinstance(self.pose, Pose)
        return [_Line(goal, tolerance, 0.05, drive, timeout, keeps_rotation, self._event(world))]

    def _event(self, world: World) -> Callable[[World], bool] | None:
        if not isinstance(self.until, str):
            return self.until
        before = world.robot.state.wrench[:3]
        return lambda world: norm(world.robot.state.wrench[:3] - before) > _CONTACT_FORCE


class _Line(ToPose):
    duration: float = 10.0
    position_only: bool = False
    event: Callable[[World], bool] | None = None

    def evaluate(self, world: World) -> tuple[list[tuple[Array, Array]], float]:
        if self.position_only:
            # The orientation is left to a subordinate, or else held as it is.
            return ToPosition(self.pose.position, self.position_tolerance).evaluate(world)
        return super().evaluate(world)

    def pace(self) -> Pace:
        return Pace(self.duration, until=self.event)


class Home(RobotAction):
    """Rise clear of the objects, then take the robot's home posture."""

    speed: float = 0.8  # rad/s, of the joint with the farthest to go
    limits: ClassVar[dict[str, tuple[float, float]]] = {"speed": (0.05, 2)}

    def verify(self, world: World) -> None:
        super().verify(world)
        if world.robot.spec.home_pose is None:
            self.require(world, laws={JointPosition.law})

    def execute(self, world: World) -> Outcome:
        spec = world.robot.spec
        if spec.home_pose is not None and JointPosition.law not in spec.laws:
            return go_to_pose(world, spec.home_pose)
        return go_to_posture(world, spec.home, self.speed)


def go_to_pose(world: World, pose: Pose) -> Outcome:
    """Over the objects."""
    rise, over = from_above(world, pose.position)
    for stage in (*rise, ToPose(Pose(over, pose.rotation), 0.01), ToPose(pose, 0.01)):
        if not (outcome := stage.descend(world)).succeeded:
            break
    return outcome


def go_to_posture(world: World, joints: Array, speed: float = 0.8) -> Outcome:
    for rise in from_above(world, world.robot.state.hand.position)[0]:
        if not (outcome := rise.descend(world)).succeeded:
            return outcome
    robot, gain, tolerance = world.robot, 100.0, 0.02
    leash = speed * (2 / np.sqrt(gain) + robot.spec.tick / 2)
    distance = float(np.abs(joints - robot.state.joints).max())
    convergence, guard = Convergence(robot, Pace(5 + 2 * distance / speed)), Driver(robot, Drive())
    while True:
        error = joints - robot.state.joints
        distance = float(np.abs(error).max())
        margin = 1 - distance / tolerance
        if convergence.update(margin) is Status.CONVERGED:
            return Outcome(True, margin)
        if cause := convergence.cause or guard.obstruction():
            return Outcome(False, min(margin, 0), f"{cause}, {distance:.2f} rad to go")
        robot.send(JointPosition(robot.state.joints + error * leash / max(distance, leash), gain))
