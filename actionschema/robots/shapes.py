"""A mesh's geometry, in a frame at the centre of its bounding box with z up as it rests."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionschema.geometry import Array, Pose


@dataclass(frozen=True, eq=False, repr=False)
class Shape:
    name: str
    pieces: tuple[Array, ...]  # the corners of the convex parts that collide
    volume: float
    centre_of_mass: Array
    gyration: Array  # the inertia tensor for one kilogram
    origin: Pose  # the file's frame
    points: Array  # spread over the true surface; a recording keeps none
    normals: Array  # outward, at those points

    @functools.cached_property
    def corners(self) -> Array:
        return np.vstack(self.pieces)

    @functools.cached_property
    def checksum(self) -> int:
        return zlib.crc32(np.vstack([self.corners, self.gyration, self.origin.position]).tobytes())

    def __hash__(self) -> int:
        return self.checksum

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self.checksum == other.checksum

    def __repr__(self) -> str:
        return f"{self.name}#{self.checksum:08x}"

    def arrays(self) -> dict[str, Array]:
        return {
            "corners": self.corners,
            "counts": np.array([len(piece) for piece in self.pieces]),
            "volume": np.array(self.volume),
            "centre_of_mass": self.centre_of_mass,
            "gyration": self.gyration,
            "origin": self.origin.matrix,
        }

    @classmethod
    def from_arrays(cls, name: str, stored: Mapping[str, Any]) -> Shape:
        return cls(
            name,
            tuple(np.split(np.array(stored["corners"]), np.cumsum(stored["counts"])[:-1])),
            float(stored["volume"]),
            np.array(stored["centre_of_mass"]),
            np.array(stored["gyration"]),
            Pose.from_matrix(stored["origin"]),
            *(np.reshape(stored.get(key, []), (-1, 3)) for key in ("points", "normals")),
        )
