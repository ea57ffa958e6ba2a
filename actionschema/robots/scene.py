"""A scene as plain data: a bin, the objects in it and the arm's start. Base frame, SI units."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from actionschema.errors import InputError, require_number, require_positive, unknown
from actionschema.geometry import Array, Pose, as_vector
from actionschema.robots.hands import HANDS

DENSITY = 86.0  # kg/m³, of an object whose mass is not given: a light cardboard box
LOW_JOINTS = (0.0, 0.15, 0.0, -2.44, 0.0, 2.62, -0.784)  # grip point near (0.494, 0, 0.149)
RAISED_JOINTS = (0.0, -0.03, 0.0, -2.31, 0.0, 2.28, -0.784)  # grip point near (0.5, 0, 0.26)
HIGH_JOINTS = (0.0, -0.15, 0.0, -1.75, 0.0, 1.6, -0.784)  # the flange near (0.5, 0, 0.6)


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
class Bin:
    centre: tuple[float, float, float] = (0.5, 0.0, 0.065)  # of the floor's top face
    size: tuple[float, float] = (0.45, 0.54)  # inside
    wall_height: float = 0.107
    friction: float = 0.3  # of every contact with the floor or a wall
    walls: bool = True

    def __post_init__(self) -> None:
        require_positive("The floor's height", float(as_vector("centre", self.centre, 3)[2]))
        require_positive("The bin's size", float(as_vector("size", self.size, 2).min()))
        require_positive("wall_height", self.wall_height)
        require_positive("The floor's friction", self.friction)
        if not isinstance(self.walls, bool):
            raise InputError(f"walls must be true or false, not {self.walls!r}.")

    @property
    def floor_height(self) -> float:
        return self.centre[2]

    @property
    def far_wall(self) -> float:
        """x of the inner face of the wall that is farthest from the robot."""
        return self.centre[0] + self.size[0] / 2


@dataclass(frozen=True, eq=False)
class Scene:
    """The first object is the one that the task is about."""

    objects: tuple[Solid, ...]
    bin: Bin = field(default_factory=Bin)
    joints: tuple[float, ...] | None = None  # by default, the home posture
    finger_friction: float = 3.0  # of every contact between the hand and an object
    grasps: tuple[Pose, ...] = ()  # wanted poses of E in the first object's frame, if any
    hand: str = "gripper"  # or "three-fingered"
    kind: str = ""  # a label by which reports group scenes; no method sees it
    # How much of a skill's translations and rotations the arm is given; no method sees it.
    action_gains: tuple[float, float] = (1.0, 1.0)

    def __post_init__(self) -> None:
        objects = (self.objects,) if isinstance(self.objects, Solid) else tuple(self.objects)
        object.__setattr__(self, "objects", objects)
        if not objects or not all(isinstance(solid, Solid) for solid in objects):
            raise InputError("A scene needs one or more objects, each a Box or a Cylinder.")
        if self.hand not in HANDS:
            raise InputError(unknown("hand", self.hand, HANDS))
        as_vector("joints", self.start_joints, len(RAISED_JOINTS))
        require_positive("finger_friction", self.finger_friction)
        require_positive(
            "action_gains", float(as_vector("action_gains", self.action_gains, 2).min())
        )
        for solid in objects:
            self._require_inside(solid)

    @property
    def home(self) -> tuple[float, ...]:
        """A posture that keeps this hand clear of the objects that it is meant for."""
        return RAISED_JOINTS if self.hand == "gripper" else HIGH_JOINTS

    @property
    def start_joints(self) -> tuple[float, ...]:
        return self.home if self.joints is None else self.joints

    @property
    def symmetric(self) -> bool:
        """Whether its mirror image differs only in what a skill observes: the object's pose."""
        alone = len(self.objects) == 1 and isinstance(self.objects[0], Box | Cylinder)
        return alone and self.bin.centre[1] == 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "objects": [
                {"shape": type(solid).__name__, **dataclasses.asdict(solid)}
                for solid in self.objects
            ],
            "bin": dataclasses.asdict(self.bin),
            "joints": self.joints,
            "finger_friction": self.finger_friction,
            "grasps": [dataclasses.asdict(grasp) for grasp in self.grasps],
            "hand": self.hand,
            "kind": self.kind,
            "action_gains": self.action_gains,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Scene:
        shapes = {"Box": Box, "Cylinder": Cylinder}
        solids = [dict(fields) for fields in stored["objects"]]
        objects = tuple(shapes[fields.pop("shape")](**fields) for fields in solids)
        grasps = tuple(
            Pose(np.array(grasp["position"]), np.array(grasp["rotation"]))
            for grasp in stored["grasps"]
        )
        return cls(**{**stored, "objects": objects, "bin": Bin(**stored["bin"]), "grasps": grasps})

    def _require_inside(self, solid: Solid) -> None:
        rotation = solid.resting_pose(0).rotation
        for axis, name in enumerate("xy"):
            reach = abs(solid.at[axis] - self.bin.centre[axis]) + solid.half_extent(rotation[axis])
            excess = reach - self.bin.size[axis] / 2
            if excess > 1e-9:
                raise InputError(
                    f"{solid} does not fit in the bin: it sticks out by {excess:.3g} m along "
                    f"{name}. Sizes are in metres."
                )
