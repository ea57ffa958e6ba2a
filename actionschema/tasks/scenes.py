"""The scenes of the built-in tasks. Each keyword is a setting that `--set` can change."""

import dataclasses
import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from actionschema.errors import InputError, require_number, require_positive, unknown
from actionschema.geometry import Pose
from actionschema.policies.grasp_files import load_grasps
from actionschema.policies.grasps import NEAR_SIDE, as_grasps, side_grasp, with_twins
from actionschema.robots.scene import (
    HIGH_JOINTS,
    LOW_JOINTS,
    RAISED_JOINTS,
    Bin,
    Scene,
)
from actionschema.robots.solids import DENSITY, Box, Cylinder, Mesh, Solid
from actionschema.storage import PathLike

_JOINT_NOISE = 0.02  # rad


def occluded_grasp(
    rng: np.random.Generator,
    *,
    size: tuple[float, float, float] = (0.15, 0.20, 0.05),
    mass: float | None = None,
    density: float = DENSITY,
    floor_friction: float = 0.3,
    finger_friction: float = 3.0,
    wall_gap: float = 0.0,
    offset: float = 0.0,
    floor_x: float = 0.5,
    floor_height: float = 0.065,
    translation_scale: float = 0.03,
    rotation_scale: float = 0.2,
    joint_noise: float = _JOINT_NOISE,
    grasp_id: float | Sequence[float] = NEAR_SIDE,
    grasps: Any = None,
    mesh: PathLike | None = None,
    units: str = "m",
    walls: bool = True,
) -> Scene:
    """Zhou and Held's task: a flat box at the far wall, and a grasp that the floor occludes.

    `mass` overrides `density`, and `grasps` overrides `grasp_id`, which may list several.
    `mesh` takes the box's place, and `units` are those of its file and of a file of grasps.
    The two scales are the paper's: what an action of 1 asks for, in m and (times √3) in rad.
    """
    bin = Bin((floor_x, 0.0, floor_height), friction=floor_friction, walls=walls)
    box: Solid = Box(size) if mesh is None else Mesh(mesh, units)
    mass = require_positive("density", density) * box.volume if mass is None else mass
    box = _at_wall(bin, dataclasses.replace(box, mass=mass), wall_gap, offset)
    ids: Any = grasp_id if isinstance(grasp_id, list | tuple | np.ndarray) else [grasp_id]
    wanted = tuple(box.origin.inverse() @ side_grasp(box.extents, each) for each in ids)
    if grasps is not None or not wanted:
        wanted = _grasps(grasps, units)
    gains = (
        require_positive("translation_scale", translation_scale) / 0.03,
        require_positive("rotation_scale", rotation_scale) / 0.2,
    )
    joints = _near(LOW_JOINTS, rng, require_number("joint_noise", joint_noise, at_least=0))
    return Scene((box,), bin, joints, finger_friction, wanted, kind="flat", action_gains=gains)


def any_side(
    rng: np.random.Generator,
    *,
    size: tuple[float, float, float] = (0.15, 0.20, 0.05),
    mass: float | None = None,
    floor_friction: float = 0.3,
    side: int | None = None,
) -> Scene:
    """A flat box anywhere in the bin at any yaw, to be grasped in the middle of any one side."""
    bin, drawn, yaw = Bin(friction=floor_friction), rng.integers(4), rng.uniform(-math.pi, math.pi)
    if side not in (None, 0, 1, 2, 3):
        raise InputError(unknown("side", side, range(4)))
    side, box = int(drawn if side is None else side), Box(size, mass=mass, yaw=yaw)
    reach = [box.half_extent(axis) for axis in box.resting_pose(0).rotation[:2]]
    room = (np.divide(bin.size, 2) - reach).clip(min=0)
    x, y = (bin.centre[:2] + rng.uniform(-room, room)).tolist()
    return Scene(
        (dataclasses.replace(box, at=(x, y)),),
        bin,
        _near(RAISED_JOINTS, rng),
        grasps=(side_grasp(box.extents, side + 0.5),),
        kind=f"side {side}",
    )


def mixed(
    rng: np.random.Generator,
    *,
    kind: str | None = None,
    mass: float | None = None,
    floor_friction: float = 0.3,
    wall_gap: float = 0.0,
    walls: bool = True,
    mesh: PathLike | Sequence[PathLike] | None = None,
    units: str = "m",
    grasps: Any = None,
) -> Scene:
    """A third each: upright narrow objects, long ones lying at any yaw, and flat wide boxes.

    `mesh`, one file or several, takes their place. `grasps` are then the wanted ones, if any.
    """
    if mesh is None and grasps is not None:
        raise InputError("grasps belong to one object, so mixed takes them only with a mesh.")
    if mesh is not None and kind is not None:
        raise InputError("Give either a kind of object or a mesh.")
    kind = _draw_kind(kind, ("upright", "lying", "flat"), rng)
    bin = Bin(friction=floor_friction, walls=walls)
    weight = rng.uniform(0.08, 0.2)
    mass = weight if mass is None else mass
    at = (rng.uniform(0.46, 0.56), rng.uniform(-0.08, 0.08))
    yaw = rng.uniform(-math.pi / 2, math.pi / 2)
    solid: Solid
    if mesh is not None:
        files = [mesh] if isinstance(mesh, str | os.PathLike) else list(mesh)
        solid = Mesh(files[rng.integers(len(files))], units, mass=mass, at=at, yaw=2 * yaw)
        kind = solid.shape.name
    elif kind == "upright":
        width, height = rng.uniform(0.035, 0.055), rng.uniform(0.09, 0.14)
        if rng.random() < 0.5:
            solid = Cylinder(width / 2, height, mass=mass, at=at)
        else:
            solid = Box((width, 1.2 * width, height), mass=mass, at=at, yaw=yaw)
    elif kind == "lying":
        size = (rng.uniform(0.03, 0.05), rng.uniform(0.14, 0.22), rng.uniform(0.03, 0.05))
        solid = Box(size, mass=mass, at=at, yaw=yaw)
    else:
        size = (rng.uniform(0.14, 0.16), rng.uniform(0.17, 0.24), rng.uniform(0.04, 0.06))
        solid = _at_wall(bin, Box(size, mass=mass), wall_gap, rng.uniform(-0.02, 0.02))
    wanted = () if grasps is None else with_twins(_grasps(grasps, units))
    return Scene((solid,), bin, _near(RAISED_JOINTS, rng), grasps=wanted, kind=kind)


def roll(rng: np.random.Generator, *, mass: float = 0.25, finger_friction: float = 0.4) -> Scene:
    """Platt's first experiment: an upright towel roll, 20 cm by 10 cm."""
    solid = Cylinder(0.05, 0.2, mass=mass, at=_about_the_middle(rng))
    return _on_the_table(solid, finger_friction, "upright", rng)


def long_box(
    rng: np.random.Generator,
    *,
    kind: str | None = None,
    mass: float = 0.25,
    finger_friction: float = 0.4,
) -> Scene:
    """Platt's second experiment: a box of 7 × 7 × 27 cm, as often lying as upright."""
    sizes = {"lying": (0.07, 0.27, 0.07), "upright": (0.07, 0.07, 0.27)}
    kind = _draw_kind(kind, tuple(sizes), rng)
    solid = Box(sizes[kind], mass=mass, at=_about_the_middle(rng), yaw=rng.uniform(-0.8, 0.8))
    return _on_the_table(solid, finger_friction, kind, rng)


def _about_the_middle(rng: np.random.Generator) -> tuple[float, float]:
    return (rng.uniform(0.47, 0.53), rng.uniform(-0.03, 0.03))


def _on_the_table(solid: Solid, friction: float, kind: str, rng: np.random.Generator) -> Scene:
    # The wrist starts askew, so a reach that ignores orientation does not get it right for free.
    askew = np.array([0, 0, 0, 0, *(rng.choice([-1, 1], 3) * rng.uniform(0.15, 0.4, 3))])
    joints = _near(tuple(askew + HIGH_JOINTS), rng)
    table = Bin(friction=0.4, walls=False)
    return Scene((solid,), table, joints, friction, hand="three-fingered", kind=kind)


def _draw_kind(wanted: str | None, kinds: tuple[str, ...], rng: np.random.Generator) -> str:
    drawn = kinds[rng.integers(len(kinds))]
    if wanted is not None and wanted not in kinds:
        raise InputError(unknown("kind", wanted, kinds))
    return wanted or drawn


def _at_wall(bin: Bin, solid: Solid, gap: float, offset: float) -> Solid:
    x = bin.far_wall - require_number("wall_gap", gap, at_least=0) - float(solid.extents[0]) / 2
    return dataclasses.replace(solid, at=(x, require_number("offset", offset)))


def _grasps(given: Any, units: str) -> tuple[Pose, ...]:
    return load_grasps(given, units) if isinstance(given, str | os.PathLike) else as_grasps(given)


def _near(
    joints: tuple[float, ...], rng: np.random.Generator, noise: float = _JOINT_NOISE
) -> tuple[float, ...]:
    return tuple(rng.normal(joints, noise).tolist())
