"""A simulated depth camera. It casts rays, so it needs no OpenGL."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np

from actionschema.errors import InputError, require_count, require_number
from actionschema.geometry import UP, Array, as_vector, cross, norm


@dataclass(frozen=True)
class Camera:
    """A pinhole camera fixed in the base frame."""

    position: tuple[float, float, float]
    target: tuple[float, float, float] = (0.5, 0.0, 0.17)  # the point in the middle of the image
    field_of_view: float = math.radians(42)
    pixels: int = 96  # along each side
    noise: float = 0.002  # m, the standard deviation of each range

    def __post_init__(self) -> None:
        if norm(as_vector("target", self.target, 3) - as_vector("position", self.position, 3)) == 0:
            raise InputError("A camera's target must differ from its position.")
        require_number("field_of_view", self.field_of_view, at_least=0.01, at_most=3)
        require_count("pixels", self.pixels, at_least=8)
        require_number("noise", self.noise, at_least=0)

    @functools.cached_property
    def rays(self) -> Array:
        """A unit vector for each pixel, in the base frame."""
        forward = np.subtract(self.target, self.position) / math.dist(self.target, self.position)
        right = cross(forward, UP) if abs(forward[2]) < 0.999 else np.array([0.0, -1, 0])
        right /= norm(right)
        steps = np.linspace(-1, 1, self.pixels) * math.tan(self.field_of_view / 2)
        rays = forward + steps[:, None, None] * cross(forward, right) + steps[:, None] * right
        return (rays / np.linalg.norm(rays, axis=-1, keepdims=True)).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class DepthImage:
    """Ranges along each ray, in metres; infinite where there is no return."""

    camera: Camera
    ranges: Array
    robot_ranges: Array  # what the robot's own model, at the measured joints, would return
