"""Artificial potentials φ: what a controller wants of its sensor's error."""

from dataclasses import dataclass
from typing import Protocol

from actionschema.errors import require_positive
from actionschema.geometry import Array, norm


class Potential(Protocol):
    def descent(self, error: Array) -> Array:
        """The change in the error that would bring the potential to its minimum."""

    def margin(self, error: Array) -> float:
        """1 at the minimum, 0 at the edge of convergence, and ever more negative beyond."""


@dataclass(frozen=True)
class Quadratic:
    """φ = ½|e|², converged within `tolerance` of its minimum."""

    tolerance: float

    def __post_init__(self) -> None:
        require_positive("tolerance", self.tolerance)

    def descent(self, error: Array) -> Array:
        return -error

    def margin(self, error: Array) -> float:
        return 1 - norm(error) / self.tolerance


@dataclass(frozen=True)
class PoseQuadratic:
    """The same for a translation and a rotation vector, each with its own tolerance."""

    position_tolerance: float
    angle_tolerance: float

    def __post_init__(self) -> None:
        require_positive("position_tolerance", self.position_tolerance)
        require_positive("angle_tolerance", self.angle_tolerance)

    def descent(self, error: Array) -> Array:
        return -error

    def margin(self, error: Array) -> float:
        position, angle = norm(error[:3]), norm(error[3:])
        return 1 - max(position / self.position_tolerance, angle / self.angle_tolerance)
