"""What controllers receive."""

from dataclasses import dataclass, field
from typing import Any

from actionschema.geometry import Pose
from actionschema.perception import PoseSource, Sighting
from actionschema.robots import Robot


@dataclass(eq=False)
class World:
    """The robot, a pose source, the task's goal, and a memory that lasts one episode."""

    robot: Robot
    poses: PoseSource
    grasps: tuple[Pose, ...] = ()  # wanted poses of E in the object's frame, if any
    memory: dict[str, Any] = field(default_factory=dict)
    action_gains: tuple[float, float] = (1.0, 1.0)  # as in `Scene`

    @property
    def localized(self) -> Sighting | None:
        """The object as `Localize` last saw it."""
        return self.memory.get("localized")

    @property
    def blindness(self) -> str:
        """Why no object is seen."""
        return getattr(self.poses, "trouble", "") or "no object in view"

    def track(self) -> Sighting | None:
        """The object now: the one that `Localize` picked, or else the first."""
        sightings, index = self.poses.locate(), self.memory.get("object_index", 0)
        return sightings[index] if index < len(sightings) else None
