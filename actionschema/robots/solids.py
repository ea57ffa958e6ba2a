"""The objects that a scene can hold."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from actionschema.errors import require_number, require_positive
from actionschema.geometry import Array, Pose, as_vector
from actionschema.robots.shapes import Shape
from actionschema.storage import PathLike

DENSITY = 86.0  # kg/m³, of an object whose mass is not given: a light cardboard box


@dataclass(frozen=True)
class Solid:
    """An object resting on the floor. Its frame is at its centre, with z up as it rests."""

    _: KW_ONLY
    mass: float | None = None
    at: tuple[float, float] = (0.5, 0.0)  # x and y of the centre
    yaw: float = 0.0

    def __post_init__(self) -> None:
        as_vector("at", self.at, 2)
        require_number("yaw", self.yaw)
        if self.mass is not None:
            require_positive("mass", self.mass)

    @property
    def extents(self) -> Array:
        """Full lengths along the object's own axes."""
        raise NotImplementedError

    @property
    def volume(self) -> float:
        raise NotImplementedError

    @property
    def gyration(self) -> Array:
        """Principal moments of inertia for one kilogram."""
        raise NotImplementedError

    @property
    def total_mass(self) -> float:
        return DENSITY * self.volume if self.mass is None else self.mass

    def half_extent(self, direction: Array) -> float:
        """How far the surface reaches from the centre along a unit vector of the object frame."""
        raise NotImplementedError

    @property
    def shape(self) -> Shape | None:
        """Of a mesh."""
        return None

    @property
    def origin(self) -> Pose:
        """The frame that users' poses and grasps refer to: for a mesh, its file's."""
        return self.shape.origin if self.shape else Pose(np.zeros(3), np.eye(3))

    def to_dict(self) -> dict[str, Any]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        if self.shape:
            fields["source"] = {"name": self.shape.name, **self.shape.arrays()}
        return {"shape": type(self).__name__, **fields}

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> Solid:
        fields = dict(stored)
        if "source" in fields:
            fields["source"] = Shape.from_arrays(fields["source"]["name"], fields["source"])
        return {"Box": Box, "Cylinder": Cylinder, "Mesh": Mesh}[fields.pop("shape")](**fields)

    def resting_pose(self, floor_height: float) -> Pose:
        centre = (*self.at, floor_height + self.extents[2] / 2)
        return Pose.from_rotation_vector(centre, (0, 0, self.yaw))


@dataclass(frozen=True)
class Box(Solid):
    size: tuple[float, float, float]

    def __post_init__(self) -> None:
        super().__post_init__()
        for length in as_vector("size", self.size, 3).tolist():
            require_positive("size", length)

    @property
    def extents(self) -> Array:
        return np.array(self.size, dtype=float)

    @property
    def volume(self) -> float:
        return math.prod(self.size)

    @property
    def gyration(self) -> Array:
        squares = self.extents**2
        return (squares.sum() - squares) / 12

    def half_extent(self, direction: Array) -> float:
        return float(np.abs(direction) @ self.extents) / 2


@dataclass(frozen=True)
class Cylinder(Solid):
    """Upright, or lying with its axis along the object's y."""

    radius: float
    length: float
    lying: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("radius", self.radius)
        require_positive("length", self.length)

    @property
    def axis(self) -> int:
        return 1 if self.lying else 2

    @property
    def extents(self) -> Array:
        return np.where(np.arange(3) == self.axis, self.length, 2.0 * self.radius)

    @property
    def volume(self) -> float:
        return math.pi * self.radius**2 * self.length

    @property
    def gyration(self) -> Array:
        across = (3 * self.radius**2 + self.length**2) / 12
        return np.where(np.arange(3) == self.axis, self.radius**2 / 2, across)

    def half_extent(self, direction: Array) -> float:
        along = min(abs(float(direction[self.axis])), 1.0)
        return along * self.length / 2 + self.radius * math.sqrt(1 - along**2)


@dataclass(frozen=True)
class Mesh(Solid):
    """From an STL, OBJ, PLY or GLB file, whose lengths are in `units`: m, cm, mm or in.

    It rests with the file's z up if it can stand so, and else on its steadiest side.
    """

    source: PathLike | Shape
    units: str = "m"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.source, Shape):
            from actionschema.robots.mesh_files import load_shape

            object.__setattr__(self, "source", load_shape(self.source, self.units))

    @property
    def shape(self) -> Shape:
        assert isinstance(self.source, Shape)
        return self.source

    @property
    def extents(self) -> Array:
        return np.ptp(self.shape.corners, axis=0)

    @property
    def volume(self) -> float:
        return self.shape.volume

    @property
    def gyration(self) -> Array:
        return np.linalg.eigvalsh(self.shape.gyration)

    def half_extent(self, direction: Array) -> float:
        return float((self.shape.corners @ direction).max())
