"""What a pose source reports about an object."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from actionschema.geometry import Array, Pose
from actionschema.robots.shapes import Shape


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """An object's bounding box in the base frame."""

    pose: Pose
    extents: Array  # full lengths along the pose's axes
    rigid: bool = True  # whether the axes are fixed in the object, or only the major one is
    shape: Shape | None = None  # where the object is a known mesh

    @property
    def frame(self) -> Pose:
        """The object's own frame: for a mesh, its file's."""
        return self.pose @ self.shape.origin if self.shape else self.pose

    @property
    def length(self) -> float:
        return float(self.extents.max())

    @property
    def axis(self) -> Array:
        """The major axis, pointing up, or else along +y. It means little near eccentricity 1."""
        axis = self.pose.rotation[:, self.extents.argmax()]
        return axis if axis[2 if self.upright else 1] >= 0 else -axis

    @property
    def upright(self) -> bool:
        return abs(self.pose.rotation[2, self.extents.argmax()]) > 0.7

    @property
    def eccentricity(self) -> float:
        """The longest extent over the second longest."""
        _, middle, longest = sorted(self.extents.tolist())
        return longest / middle

    @property
    def narrow_axis(self) -> Array:
        """Of the two axes nearest the horizontal, the one along which the object is thinner."""
        return self.pose.rotation[:, self._narrow()]

    @property
    def width(self) -> float:
        """What a hand must span from above."""
        return float(self.extents[self._narrow()])

    @property
    def height(self) -> float:
        return float(np.abs(self.pose.rotation[2]) @ self.extents)

    @property
    def top(self) -> float:
        return float(self.pose.position[2]) + self.height / 2

    @property
    def bottom(self) -> float:
        return float(self.pose.position[2]) - self.height / 2

    def _narrow(self) -> int:
        vertical = np.abs(self.pose.rotation[2]).argmax()
        return min((i for i in range(3) if i != vertical), key=lambda i: self.extents[i])


class PoseSource(Protocol):
    def locate(self) -> list[Sighting]:
        """Every object in view now. An object keeps its place in the list through an episode.

        A source that finds nothing may say why in an attribute `trouble`.
        """
