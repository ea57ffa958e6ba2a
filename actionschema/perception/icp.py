"""The pose of a known object from point clouds, as a pose source."""

from __future__ import annotations

import dataclasses
import os
import time
import zlib
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from actionschema.errors import InputError, SafetyStop, require_positive
from actionschema.geometry import Array
from actionschema.perception import blobs
from actionschema.perception.clouds import DepthFrame, as_cloud, read_cloud, without_robot
from actionschema.perception.depth import DepthCameras, Region, within
from actionschema.perception.sighting import Sighting
from actionschema.robots import Robot
from actionschema.robots.solids import Solid
from actionschema.schemas.actions import describe

_MOST_POINTS = 20_000  # of a frame, after cropping
Capture = Callable[[], Any]


@dataclass(frozen=True, repr=False)
class ICP:
    """Sensing by registration. It needs Open3D.

    solid: the object's `Box`, `Cylinder` or `Mesh`. In simulation, by default the scene's first.
    source: simulated cameras; a PLY or PCD file; or a function that returns a `DepthFrame`, a list
        of them, or N × 3 points in the base frame.
    region: the least and greatest corner of where the object can be. Leave walls outside it.
    max_age: a frame that is older, or unchanged for longer, stops the robot (s).
    """

    solid: Solid | None = None
    source: DepthCameras | Capture | str | os.PathLike[str] = DepthCameras()  # noqa: RUF009
    _: KW_ONLY
    region: Region = DepthCameras.region
    max_age: float = 0.5

    def __post_init__(self) -> None:
        require_positive("max_age", self.max_age)
        within(np.zeros((0, 3)), self.region)

    def __call__(self, robot: Robot | None = None, rng: Any = None) -> Following:
        """A pose source for one episode. With no robot, nothing is masked out."""
        return Following(self, robot)

    def __repr__(self) -> str:
        return f"ICP({self.solid}, {describe(self.source)}, {self.region})"


class Following:
    def __init__(self, sensing: ICP, robot: Any) -> None:
        from actionschema.perception.registration import Fit, Tracker

        simulated = isinstance(sensing.source, DepthCameras)
        if not hasattr(robot, "scene") and (simulated or sensing.solid is None):
            raise InputError("Outside the simulator, ICP needs the object's solid and a source.")
        self._sensing, self._robot = sensing, robot
        self._solid = dataclasses.replace(
            sensing.solid or robot.scene.objects[0], at=(0, 0), yaw=0, mass=None
        )
        self._tracker, self.fit = Tracker(self._solid), Fit(None, 0.0)
        self._floor: Array | None = None
        self._seen_at: float | None = None
        self._checksum, self._changed = 0, time.time()

    @property
    def trouble(self) -> str:
        return self.fit.trouble

    def locate(self) -> list[Sighting]:
        now = self._robot and self._robot.state.time
        if now is None or now != self._seen_at:
            points = within(self.capture(masked=True), self._sensing.region)
            points = points[:: len(points) // _MOST_POINTS + 1]
            if self._robot and not isinstance(self._sensing.source, DepthCameras):
                points = without_robot(points, self._robot)
            self.fit, self._seen_at = self._fitted(points), now
        pose, solid = self.fit.pose, self._solid
        return [] if pose is None else [Sighting(pose, solid.extents, shape=solid.shape)]

    def _fitted(self, points: Array) -> Any:
        floor = blobs.support_plane(points) if self._floor is None else self._floor
        if floor is not None and len(blobs.above(points, -floor)) > 0.05 * len(points):
            floor = None  # it is the object's top, in a cloud that has been cropped to it
        fit = self._tracker.update(points if floor is None else blobs.above(points, floor), floor)
        if fit.pose is not None:
            self._floor = floor
        return fit

    def capture(self, masked: bool = False) -> Array:
        """All that the cameras see now. Simulated ones can leave the robot out."""
        source = self._sensing.source
        if isinstance(source, DepthCameras):
            return source.points(self._robot, masked)
        if not callable(source):
            return read_cloud(source)
        given = source()
        listed = isinstance(given, list | tuple) and given and isinstance(given[0], DepthFrame)
        frames = list(given) if listed else [given] * isinstance(given, DepthFrame)
        points = np.vstack([frame.points() for frame in frames]) if frames else as_cloud(given)
        if (checksum := zlib.crc32(points.tobytes())) != self._checksum:
            self._checksum, self._changed = checksum, time.time()
        taken = min((f.time for f in frames if f.time is not None), default=self._changed)
        if (age := time.time() - taken) > self._sensing.max_age and self._robot:
            raise SafetyStop(f"the camera's frame is stale: {age:.1f} s old")
        return points
