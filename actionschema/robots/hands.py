"""What controllers need to know of a hand. Metres, radians and newtons, in the hand frame E."""

import math
from dataclasses import dataclass

import numpy as np

from actionschema.geometry import Array
from actionschema.robots.setpoints import Fingers


@dataclass(frozen=True)
class HandSpec:
    """A parallel gripper, whose finger positions are distances from the centre line."""

    open_positions: tuple[float, ...]
    closed_positions: tuple[float, ...]
    opposing: tuple[tuple[int, ...], tuple[int, ...]]  # a grip needs a finger from each side
    opening: float  # between the open fingers' inner faces
    tip_thickness: float  # of a fingertip, along the opening
    tip_reach: float  # from the grip point forward to the fingertips
    palm_depth: float  # from the grip point back to the palm
    palm_width: float  # along the opening
    max_force: float  # of a finger
    lever: float = 1.0  # fingertip travel for one unit of finger position
    steered: bool = True  # whether fingers follow a stream of positions, or only whole commands

    @property
    def fingertips(self) -> int:
        return sum(map(len, self.opposing))

    @property
    def opened(self) -> Fingers:
        return Fingers(self.open_positions, self.max_force)

    def closure(self, positions: Array) -> Array:
        """For each fingertip: 0 when open, 1 when closed."""
        start, end = (
            np.array(p[: self.fingertips]) for p in (self.open_positions, self.closed_positions)
        )
        return (positions[: self.fingertips] - start) / (end - start)

    def closing(self, positions: Array, force: float) -> Fingers:
        """Close from `positions` until each side presses with `force`."""
        return Fingers(self.closed_positions, force)

    def gripping(self, positions: Array, force: float) -> Fingers:
        """Keep what the fingers touch at `positions`, with `force` from each side."""
        return self.closing(positions, force)

    def closing_directions(self, positions: Array) -> Array:
        """The way that each fingertip moves as it closes."""
        return np.array([[-1.0, 0, 0], [1, 0, 0]])


@dataclass(frozen=True)
class ThreeFingeredSpec(HandSpec):
    """Positions are the knuckle angles of two fingers and the thumb, then the fingers' spread."""

    tripod_spread: float = math.radians(43)  # puts three tips 120° apart on a 10 cm cylinder
    knuckle_stiffness: float = 40.0  # N·m/rad

    def spread_to(self, spread: float) -> Fingers:
        return Fingers((*self.open_positions[:3], spread), self.max_force)

    def closing(self, positions: Array, force: float) -> Fingers:
        # Side by side, the fingers share the thumb's load. As a tripod, all three press alike.
        share = 0.5 + 0.5 * min(max(positions[3] / self.tripod_spread, 0), 1)
        goal = (*self.closed_positions[:3], float(positions[3]))
        return Fingers(goal, (share * force, share * force, force, 0))

    def gripping(self, positions: Array, force: float) -> Fingers:
        # Fingers that only pressed would let the object wander. As springs they centre it.
        lead = np.multiply(
            self.closing(positions, force).force, self.lever / self.knuckle_stiffness
        )
        return Fingers(tuple((positions + lead).tolist()), self.max_force)

    def closing_directions(self, positions: Array) -> Array:
        cosine, sine = math.cos(positions[3]), math.sin(positions[3])
        return np.array([[cosine, -sine, 0], [cosine, sine, 0], [-1, 0, 0]])


GRIPPER = HandSpec(
    open_positions=(0.04, 0.04),
    closed_positions=(0.0, 0.0),
    opposing=((0,), (1,)),
    opening=0.08,
    tip_thickness=0.014,
    tip_reach=0.0094,
    palm_depth=0.031,
    palm_width=0.204,
    max_force=70.0,
)
THREE_FINGERED = ThreeFingeredSpec(
    open_positions=(*[math.radians(42)] * 3, 0.0),
    closed_positions=(*[math.radians(84)] * 3, 0.0),
    opposing=((0, 1), (2,)),
    opening=0.165,
    tip_thickness=0.024,
    tip_reach=0.014,
    palm_depth=0.1,
    palm_width=0.12,
    max_force=40.0,
    lever=0.125,
)
HANDS = {"gripper": GRIPPER, "three-fingered": THREE_FINGERED}
