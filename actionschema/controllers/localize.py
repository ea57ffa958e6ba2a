"""Finds the object, and reports what later choices may depend on."""

import math
from typing import ClassVar

from actionschema.controllers.base import RobotAction
from actionschema.controllers.drive import stay
from actionschema.controllers.world import World
from actionschema.geometry import norm
from actionschema.schemas import Outcome

_STEADY = 0.01  # m between two looks in a row
_PATIENCE = 2.0  # s


class Localize(RobotAction):
    """Watches object number `index` until it holds still, and remembers it for the episode.

    The context holds its `length`, `width` and `height` (m), its `eccentricity`, `upright`, and
    `skew`: the angle (rad) from the line between the fingers to the way across the object. Where
    the task wants a grasp, it also holds `depth`: the object's extent along that approach.
    """

    index: int = 0
    limits: ClassVar[dict[str, tuple[float, float]]] = {"index": (0, 1000)}

    def execute(self, world: World) -> Outcome:
        robot = world.robot
        world.memory["object_index"] = int(self.index)
        deadline, still = robot.state.time + _PATIENCE, stay(robot, robot.state.hand)
        seen = world.track()
        while True:
            robot.send(still)
            before, seen = seen, world.track()
            if before is None or seen is None:
                failure = Outcome(False, reason=world.blindness)
            else:
                drift = norm(seen.pose.position - before.pose.position)
                if drift < _STEADY:
                    break
                failure = Outcome(False, 1 - drift / _STEADY, "the object keeps moving")
            if robot.state.time >= deadline:
                return failure
        world.memory["localized"] = seen
        across = abs(float(robot.state.hand.rotation[:, 0] @ seen.narrow_axis))
        context = {
            "length": round(seen.length, 3),
            "width": round(seen.width, 3),
            "height": round(seen.height, 3),
            "eccentricity": round(seen.eccentricity, 2),
            "upright": float(seen.upright),
            "skew": round(math.acos(min(across, 1)), 1),
        }
        if world.grasps:
            context["depth"] = round(abs(world.grasps[0].rotation[:, 2]) @ seen.extents, 3)
        return Outcome(True, 1 - drift / _STEADY, context=context)
