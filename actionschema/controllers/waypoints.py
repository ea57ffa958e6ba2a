"""Controllers with a fixed goal in the base frame: the stages that others are built from."""

from actionschema.controllers import effectors
from actionschema.controllers.base import Undefined
from actionschema.controllers.basis import Controller, Solo
from actionschema.controllers.convergence import Pace
from actionschema.controllers.drive import Drive
from actionschema.controllers.potentials import PoseQuadratic, Potential, Quadratic
from actionschema.controllers.world import World
from actionschema.geometry import UP, Array, Pose
from actionschema.perception import Sighting

CLEARANCE = 0.035  # m between the fingertips and the tallest object, on the way across
APPROACH = Drive(speed=0.08)  # slow, as it may end in an unforeseen contact
_FREE = Drive()


class ToPosition(Controller):
    position: Array
    tolerance: float = 0.005
    motion: Drive = _FREE

    def sense(self, world: World) -> Array:
        return world.robot.state.hand.position - self.position

    def potential(self) -> Potential:
        return Quadratic(self.tolerance)

    def drive(self, world: World) -> Drive:
        return self.motion


class ToPose(Controller):
    pose: Pose
    position_tolerance: float = 0.005
    angle_tolerance: float = 0.05
    motion: Drive = _FREE

    def sense(self, world: World) -> Array:
        return self.pose.displacement_to(world.robot.state.hand)

    def potential(self) -> Potential:
        return PoseQuadratic(self.position_tolerance, self.angle_tolerance)

    def effector(self, world: World) -> Array:
        return effectors.POSE

    def drive(self, world: World) -> Drive:
        return self.motion


class Rise(Solo):
    """Straight up, to at least `height`."""

    height: float

    def pace(self) -> Pace:
        return Pace(settles=False)

    def sense(self, world: World) -> Array:
        return world.robot.state.hand.position[2:] - self.height

    def potential(self) -> Potential:
        return Quadratic(0.015)

    def effector(self, world: World) -> Array:
        return effectors.along(UP)


class Over(Controller):
    """To a point at a safe height, and higher still as a tilt lowers one side of the hand."""

    position: Array

    def sense(self, world: World) -> Array:
        return world.robot.state.hand.position - self.position - UP * overhang(world)

    def potential(self) -> Potential:
        return Quadratic(0.008)


def overhang(world: World) -> float:
    """How much lower than when upright the open hand reaches, as it is tilted now."""
    hand, (opening, _, approach) = world.robot.spec.hand, world.robot.state.hand.rotation[2]
    fingertip = abs(opening) * (hand.opening / 2 + hand.tip_thickness)
    return max(fingertip, abs(opening) * hand.palm_width / 2 + approach * hand.palm_depth)


def from_above(world: World, goal: Array) -> tuple[list[Controller], Array]:
    """The stage that raises the hand to a safe height, if needed, and the point over `goal`."""
    tops = [sighting.top for sighting in world.poses.locate()]
    safe = max([goal[2], *(top + world.robot.spec.hand.tip_reach + CLEARANCE for top in tops)])
    over = goal + UP * (safe - goal[2])
    return [Rise(safe)] if world.robot.state.hand.position[2] < safe - 0.015 else [], over


def localized(world: World) -> Sighting:
    if world.localized is None:
        raise Undefined("nothing has been localized: put a Localize step first")
    return world.localized


def tracked(world: World) -> Sighting:
    sighting = world.track()
    if sighting is None:
        raise Undefined(f"the object is out of sight: {world.blindness}")
    return sighting
