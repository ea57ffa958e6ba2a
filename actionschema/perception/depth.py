"""Depth cameras as a pose source. It sees ranges and the robot's own model, never simulator ids."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import linear_sum_assignment

from actionschema.errors import InputError
from actionschema.geometry import Array, as_vector
from actionschema.perception.blobs import find_objects
from actionschema.perception.sighting import Sighting
from actionschema.robots.camera import Camera

if TYPE_CHECKING:
    from actionschema.robots.simulated import SimulatedRobot

Region = tuple[tuple[float, float, float], ...]
_ROBOT_MARGIN = 0.01  # m in front of the robot's model, within which a return is the robot


@dataclass(frozen=True)
class DepthCameras:
    """Sensing by depth images. Two opposite views see every side of an object.

    region: the least and the greatest corner of the space that objects can be in, base frame.
    """

    cameras: tuple[Camera, ...] = (Camera((0.85, 0.5, 0.65)), Camera((0.15, -0.5, 0.65)))
    region: Region = ((0.285, -0.26, 0.03), (0.715, 0.26, 0.7))

    def __call__(self, robot: SimulatedRobot, rng: np.random.Generator) -> _Source:
        return _Source(self, robot)

    def points(self, robot: SimulatedRobot, masked: bool = True) -> Array:
        """Every camera's returns, in the base frame. Those from the robot are masked out."""
        clouds = []
        for camera in self.cameras:
            image = robot.depth_image(camera)
            kept = image.ranges < (image.robot_ranges - _ROBOT_MARGIN if masked else np.inf)
            clouds.append(camera.position + camera.rays[kept] * image.ranges[kept, None])
        return np.vstack(clouds)


def within(points: Array, region: Region) -> Array:
    if len(region) != 2:
        raise InputError(f"A region is its least and its greatest corner, not {region!r}.")
    low, high = (as_vector("A region's corner", corner, 3) for corner in region)
    return points[((points > low) & (points < high)).all(axis=1)]


class _Source:
    def __init__(self, sensing: DepthCameras, robot: SimulatedRobot) -> None:
        self._sensing, self._robot = sensing, robot
        self._seen: list[Sighting] = []
        self._seen_at = -1.0

    def locate(self) -> list[Sighting]:
        if self._robot.state.time != self._seen_at:
            points = within(self._sensing.points(self._robot), self._sensing.region)
            state = self._robot.state
            closed = self._robot.spec.hand.closure(state.fingers).max() > 0.05
            found = find_objects(points, state.hand.position if closed else None)
            self._seen, self._seen_at = _in_order_of(self._seen, found), self._robot.state.time
        return list(self._seen)


def _in_order_of(before: list[Sighting], now: list[Sighting]) -> list[Sighting]:
    """Each object takes the place of the one that it most resembles. New ones go last."""
    if not before or not now:
        return now
    costs = [
        [old.pose.distance_to(new.pose) + 3 * abs(old.length - new.length) for new in now]
        for old in before
    ]
    matched = linear_sum_assignment(costs)[1].tolist()
    return [now[index] for index in matched] + [s for i, s in enumerate(now) if i not in matched]
