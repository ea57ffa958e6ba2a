"""A scene as plain data: a bin, the objects in it and the arm's start. Base frame, SI units."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from actionschema.errors import InputError, require_positive, unknown
from actionschema.geometry import Pose, as_vector
from actionschema.robots.arm import Arm
from actionschema.robots.hands import HANDS
from actionschema.robots.shapes import Shape
from actionschema.robots.solids import Solid

LOW_JOINTS = (0.0, 0.15, 0.0, -2.44, 0.0, 2.62, -0.784)  # grip point near (0.494, 0, 0.149)
RAISED_JOINTS = (0.0, -0.03, 0.0, -2.31, 0.0, 2.28, -0.784)  # grip point near (0.5, 0, 0.26)
HIGH_JOINTS = (0.0, -0.15, 0.0, -1.75, 0.0, 1.6, -0.784)  # the flange near (0.5, 0, 0.6)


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


class Layout(NamedTuple):
    """What a compiled model cannot change."""

    shapes: tuple[Shape | None, ...] = (None,)  # one an object: None for a box or a cylinder
    hand: str = "gripper"
    arm: Arm | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """The first object is the one that the task is about."""

    objects: tuple[Solid, ...]
    bin: Bin = field(default_factory=Bin)
    joints: tuple[float, ...] | None = None  # by default, the home posture
    finger_friction: float = 3.0  # of every contact between the hand and an object
    grasps: tuple[
        Pose, ...
    ] = ()  # wanted poses of E in the first object's frame (a mesh's: its file's)
    hand: str = "gripper"  # or "three-fingered"
    kind: str = ""  # a label by which reports group scenes; no method sees it
    # How much of a skill's translations and rotations the arm is given; no method sees it.
    action_gains: tuple[float, float] = (1.0, 1.0)
    arm: Arm | None = None  # in place of the Panda and its hand

    def __post_init__(self) -> None:
        objects = (self.objects,) if isinstance(self.objects, Solid) else tuple(self.objects)
        object.__setattr__(self, "objects", objects)
        if not objects or not all(isinstance(solid, Solid) for solid in objects):
            raise InputError("A scene needs one or more objects, each a Box, a Cylinder or a Mesh.")
        if self.hand not in HANDS:
            raise InputError(unknown("hand", self.hand, HANDS))
        if self.arm is not None and (not isinstance(self.arm, Arm) or self.hand != "gripper"):
            raise InputError(f"arm must be an Arm, which brings its own hand, not {self.arm!r}.")
        if self.joints is not None:
            as_vector("joints", self.joints, len(self.arm.joints if self.arm else RAISED_JOINTS))
        require_positive("finger_friction", self.finger_friction)
        require_positive(
            "action_gains", float(as_vector("action_gains", self.action_gains, 2).min())
        )
        self._require_grasps()
        for solid in objects:
            self._require_inside(solid)
        # A mesh may be hollow, and hold another object.
        spots = [tuple(solid.at) for solid in objects if not solid.shape]
        if len(set(spots)) < len(spots):
            raise InputError("Two objects overlap on one spot. Give each its own at=(x, y).")

    @property
    def layout(self) -> Layout:
        return Layout(tuple(solid.shape for solid in self.objects), self.hand, self.arm)

    @functools.cached_property
    def centred_grasps(self) -> tuple[Pose, ...]:
        """`grasps`, in the frame at the object's centre that simulation and perception use."""
        shape = self.objects[0].shape
        return tuple(shape.origin @ grasp for grasp in self.grasps) if shape else self.grasps

    @property
    def symmetric(self) -> bool:
        """Whether its mirror image differs only in what a skill observes: the object's pose."""
        return self.layout.shapes == (None,) and not self.arm and self.bin.centre[1] == 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "objects": [solid.to_dict() for solid in self.objects],
            "bin": dataclasses.asdict(self.bin),
            "joints": self.joints,
            "finger_friction": self.finger_friction,
            "grasps": [dataclasses.asdict(grasp) for grasp in self.grasps],
            "hand": self.hand,
            "kind": self.kind,
            "action_gains": self.action_gains,
            "arm": self.arm and dataclasses.asdict(self.arm),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Scene:
        objects = tuple(map(Solid.from_dict, stored["objects"]))
        grasps = tuple(
            Pose(np.array(grasp["position"]), np.array(grasp["rotation"]))
            for grasp in stored["grasps"]
        )
        arm = Arm(**stored["arm"]) if stored.get("arm") else None
        revived = {"objects": objects, "bin": Bin(**stored["bin"]), "grasps": grasps, "arm": arm}
        return cls(**{**stored, **revived})

    def _require_grasps(self) -> None:
        grasps = (self.grasps,) if isinstance(self.grasps, Pose) else tuple(self.grasps)
        object.__setattr__(self, "grasps", grasps)
        for grasp in grasps:
            if not isinstance(grasp, Pose) or np.shape(grasp.rotation) != (3, 3):
                raise InputError(f"A scene's grasps must be single Poses, not {grasp!r}.")
        if grasps and not np.isfinite(Pose.stack(grasps).matrix).all():
            raise InputError("A scene's grasps must be finite.")

    def _require_inside(self, solid: Solid) -> None:
        rotation = solid.resting_pose(0).rotation
        for (axis, name), side in itertools.product(enumerate("xy"), (1, -1)):
            offset = side * (solid.at[axis] - self.bin.centre[axis])
            reach = offset + solid.half_extent(side * rotation[axis])
            excess = reach - self.bin.size[axis] / 2
            if excess > 1e-9:
                raise InputError(
                    f"{solid} does not fit in the bin: it sticks out by {excess:.3g} m along "
                    f"{name}. Sizes are in metres."
                )
