"""The physical success test, and the simulator truth that only such tests may read."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from actionschema.geometry import Pose
from actionschema.policies.grasps import grasp_margin
from actionschema.schemas.actions import Outcome

if TYPE_CHECKING:
    from actionschema.robots.simulated import SimulatedRobot

CLEARANCE = 0.05  # m between the floor and the lowest point of a lifted object
HOLD_TIME = 1.0  # s


class Truth:
    """What really happened. Objects are numbered as in the scene."""

    def __init__(self, robot: SimulatedRobot) -> None:
        self._robot, self.scene, self.tick = robot, robot.scene, robot.spec.tick

    def wait(self, seconds: float) -> None:
        """Let the scene run on, under the robot's last setpoint."""
        for _ in range(math.ceil(seconds / self.tick - 1e-9)):
            self._robot.wait()

    def pose(self, index: int = 0) -> Pose:
        """In the base frame. A mesh's is that of its file's frame."""
        return self._robot.object_pose(index) @ self.scene.objects[index].origin

    def clearance(self, index: int = 0) -> float:
        """From the floor up to the object's lowest point."""
        pose = self._robot.object_pose(index)
        lowest = pose.position[2] - self.scene.objects[index].half_extent(-pose.rotation[2])
        return float(lowest) - self.scene.bin.floor_height

    def in_hand(self, index: int = 0) -> bool:
        """Whether opposing fingers are both touching it."""
        sides = self._robot.spec.hand.opposing
        return all(any(self._contacts(index, f"finger{i}") for i in side) for side in sides)

    def touches_only_hand(self, index: int = 0) -> bool:
        return self._contacts(index, "any") == self._contacts(index, "hand")

    @property
    def hand_at_closing(self) -> Pose | None:
        """E in the first object's frame when the fingers last began to close."""
        closed_at = self._robot.closed_at
        return closed_at and self.scene.objects[0].origin.inverse() @ closed_at

    def _contacts(self, index: int, other: str) -> int:
        return int(self._robot.state.sensor(f"object{index}.{other}")[0])


def lifted(truth: Truth) -> Outcome:
    """In the hand, 5 cm clear of the floor and touching nothing else, for 1 s.

    Where the scene names grasps, the hand must have reached one before closing.
    """
    closed_at = truth.hand_at_closing
    if closed_at is None:
        return Outcome(False, -1, "the hand never closed")
    margin = math.inf
    if truth.scene.grasps:
        margin = float(grasp_margin(closed_at, Pose.stack(truth.scene.grasps)).max())
        if margin <= 0:
            return Outcome(False, margin, "the hand closed away from the wanted grasp")
    for _ in range(math.ceil(HOLD_TIME / truth.tick - 1e-9)):
        truth.wait(truth.tick)
        margin = min(margin, truth.clearance() / CLEARANCE - 1)
        if not truth.in_hand():
            return Outcome(False, -1, "the object is not in the hand")
        if margin < 0:
            return Outcome(False, margin, "the object is less than 5 cm clear of the floor")
        if not truth.touches_only_hand():
            return Outcome(False, None, "the object touches something other than the hand")
    return Outcome(True, margin)
