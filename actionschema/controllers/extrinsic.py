"""Extrinsic dexterity: pushing a box to a wall, and pivoting it there with one finger."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from actionschema.controllers.base import RobotAction
from actionschema.controllers.basis import Controller
from actionschema.controllers.drive import Drive, Driver
from actionschema.controllers.faces import Face, leading_tip
from actionschema.controllers.waypoints import APPROACH, ToPose, from_above
from actionschema.controllers.world import World
from actionschema.geometry import Array, Pose, norm, rotation_matrix
from actionschema.schemas import Outcome

_DOWNWARD = np.diag([-1.0, 1, -1])
_TOUCHING = 0.008  # m
_PUSHING_SPEED = 0.05  # m/s; any faster, and the box meets the wall with over 30 N
_TIMEOUT, _PATIENCE = 20.0, 1.5  # s


class Beside(Controller):
    """Come down next to the box, with one fingertip facing its side.

    height: of the fingertip on that side, from its bottom (0) to its top (1).
    tilt: of the fingers toward the box, in radians.
    """

    height: float = 0.5
    tilt: float = 0.0
    gap: float = 0.015  # m
    limits: ClassVar[dict[str, tuple[float, float]]] = {
        "height": (0, 1),
        "tilt": (-1.5, 1.5),
        "gap": (0, 0.2),
    }

    def stages(self, world: World) -> Sequence[Controller]:
        face = Face.chosen(world)
        depth, _, thickness = face.extents
        tip = np.array([-depth / 2 - self.gap, 0, (self.height - 0.5) * thickness])
        rotation = rotation_matrix(np.array([0, -self.tilt, 0])) @ _DOWNWARD
        goal = face.frame(world) @ Pose(tip - rotation @ leading_tip(world), rotation)
        rise, over = from_above(world, goal.position)
        return [
            *rise,
            ToPose(Pose(over, goal.rotation), 0.012, 0.08),
            ToPose(goal, 0.008, 0.06, APPROACH),
        ]


class _Finger:
    """The leading fingertip on the box's side. The hand keeps its orientation meanwhile."""

    def __init__(self, world: World, drive: Drive) -> None:
        self._world, self.face = world, Face.chosen(world)
        self._driver = Driver(world.robot, drive)
        self._rotation, self._began = world.robot.state.hand.rotation, world.robot.state.time
        self._look()
        self.start = self.tip

    @property
    def gap(self) -> float:
        return float(-self.face.extents[0] / 2 - self.tip[0])

    @property
    def elapsed(self) -> float:
        return self._world.robot.state.time - self._began

    @property
    def velocity(self) -> Array:
        state = self._world.robot.state
        return (state.jacobian[:3] @ state.joint_velocities) @ self.frame.rotation

    def press(self, velocity: Array, force: float) -> str | None:
        """One tick at `velocity`, in the box's frame, with `force` into its side.

        Returns what is in the way, if anything.
        """
        hand, axes = self._world.robot.state.hand, self.frame.rotation
        drift = (self.start - self.tip) * (0, 1, 0 if velocity.any() else 1)
        goal = Pose(hand.position + axes @ (velocity * self._driver.lag + drift), self._rotation)
        self._driver.send(hand.displacement_to(goal), np.append(force * axes[:, 0], np.zeros(3)))
        self._look()
        if self.elapsed > _TIMEOUT:
            return f"timed out after {_TIMEOUT:g} s"
        return self._driver.obstruction()

    def _look(self) -> None:
        self.frame = self.face.frame(self._world)
        hand = self._world.robot.state.hand
        self.tip = self.frame.inverse().apply(hand.apply(leading_tip(self._world)))


class Push(RobotAction):
    """Push the box with up to `force` newtons, from `Beside`.

    With a `distance`, it must slide that far. Without one, it must come to rest against a wall.
    """

    force: float = 8.0
    distance: float | None = None
    limits: ClassVar[dict[str, tuple[float, float]]] = {"force": (0.1, 60), "distance": (1e-3, 2)}

    def execute(self, world: World) -> Outcome:
        finger = _Finger(world, Drive(0.3, 1.5, (300, 30), True, force_limit=30 + self.force))
        origin, thickness = finger.frame.position, finger.face.extents[2]
        farthest = 0.3 if self.distance is None else self.distance
        marker, marked = world.robot.state.hand.position, 0.0
        while True:
            # Easing off with speed keeps the arm's momentum from slamming the box into the wall.
            ease = max(1 - finger.velocity[0] / _PUSHING_SPEED, -1)
            cause = finger.press(np.zeros(3), self.force * min(ease, 1))
            slid = norm(finger.frame.position - origin)
            if norm(world.robot.state.hand.position - marker) > 0.002:
                marker, marked = world.robot.state.hand.position, finger.elapsed
            at_rest = finger.elapsed - marked >= 0.3
            margin = 1 - max(finger.gap, 0) / _TOUCHING
            on_side = 1 - (abs(finger.tip[2]) - 0.003) / (thickness / 2)
            if on_side <= 0:
                return Outcome(False, on_side, "the finger slid off the side")
            if slid >= farthest and self.distance is None:
                return Outcome(False, -1, f"nothing stopped the box in {farthest:g} m")
            if at_rest and margin <= 0:
                return Outcome(
                    False, margin, f"stalled {1000 * finger.gap:.0f} mm short of the box"
                )
            if slid >= farthest or (at_rest and self.distance is None):
                return Outcome(True, on_side)
            if at_rest or cause:
                reason = f"{cause or 'stalled'}, after sliding {1000 * slid:.0f} mm"
                return Outcome(False, slid / farthest - 1, reason)


class Pivot(RobotAction):
    """Turn the box up against the wall until it has tilted by `angle` (rad).

    Hybrid control: the finger presses into the side with `push` newtons, and moves at `speed`
    (m/s) along the path that keeps one edge of the box on the floor and one on the wall.
    """

    angle: float = 1.4
    push: float = 10.0
    speed: float = 0.05
    limits: ClassVar[dict[str, tuple[float, float]]] = {
        "angle": (0.01, math.pi / 2),
        "push": (0, 60),
        "speed": (0.001, 0.5),
    }

    def execute(self, world: World) -> Outcome:
        finger = _Finger(world, Drive(force_limit=30 + self.push))
        depth, _, thickness = finger.face.extents
        tilt = peak = marker = moved = 0.0
        while True:
            cosine, sine = math.cos(tilt), math.sin(tilt)
            inward = finger.tip[2] + thickness / 2 - thickness * cosine**2
            tangent = np.array([inward, 0, depth - thickness * cosine * sine])
            # Just past its diagonal the wedged box lets go, and a fast finger would lose it.
            care = min(max(abs(tilt - math.atan2(thickness, depth) - 0.05) / 0.5, 0.3), 1)
            cause = finger.press(care * self.speed * tangent / norm(tangent), self.push)
            tilt = math.atan2(-finger.frame.rotation[2, 0], finger.frame.rotation[2, 2])
            peak = max(peak, tilt)
            # The box rocks as it comes free, so any turning counts as being under way.
            if abs(tilt - marker) > 0.02:
                marker, moved = tilt, finger.elapsed
            # What is left of the side above the fingertip.
            room = (thickness / 2 + _TOUCHING - finger.tip[2]) / thickness
            if tilt >= self.angle:
                return Outcome(True, max(float(room), 0.05))
            if room <= 0 or finger.gap > 3 * _TOUCHING:
                cause = "the finger slipped off"
            elif finger.elapsed - moved > _PATIENCE:
                cause = "stalled"
            if cause:
                reason = f"{cause} at {math.degrees(peak):.0f}° of {math.degrees(self.angle):.0f}°"
                return Outcome(False, min(peak / self.angle - 1, -1e-3), reason)
