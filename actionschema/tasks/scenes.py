"""The scenes of the built-in tasks. Each keyword is a setting that `--set` can change."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from actionschema.errors import InputError, require_number, require_positive, unknown
from actionschema.geometry import as_vector
from actionschema.policies.grasps import NEAR_SIDE, as_grasps, side_grasp
from actionschema.robots.scene import (
    DENSITY,
    HIGH_JOINTS,
    LOW_JOINTS,
    RAISED_JOINTS,
    Bin,
    Box,
    Cylinder,
    Scene,
    Solid,
)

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
    walls: bool = True,
) -> Scene:
    """Zhou and Held's task: a flat box at the far wall, and a grasp that the floor occludes.

    `mass` overrides `density`, and `grasps` overrides `grasp_id`, which may list several.
    The two scales are the paper's: what an action of 1 asks for, in m and (times √3) in rad.
    """
    bin = Bin((floor_x, 0.0, floor_height), friction=floor_friction, walls=walls)
    volume = float(as_vector("size", size, 3).prod())
    if mass is None and volume > 0:
        mass = require_positive("density", density) * volume
    box = _box_at_wall(bin, size, mass, wall_gap, offset)
    ids: Any = grasp_id if isinstance(grasp_id, list | tuple | np.ndarray) else [grasp_id]
    wanted = tuple(side_grasp(box.extents, each) for each in ids)
    if grasps is not None or not wanted:
        wanted = as_grasps(grasps)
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
) -> Scene:
    """A third each: upright narrow objects, long ones lying at any yaw, and flat wide boxes."""
    kind = _draw_kind(kind, ("upright", "lying", "flat"), rng)
    bin = Bin(friction=floor_friction, walls=walls)
    weight = rng.uniform(0.08, 0.2)
    mass = weight if mass is None else mass
    at = (rng.uniform(0.46, 0.56), rng.uniform(-0.08, 0.08))
    yaw = rng.uniform(-math.pi / 2, math.pi / 2)
    solid: Solid
    if kind == "upright":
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
        solid = _box_at_wall(bin, size, mass, wall_gap, rng.uniform(-0.02, 0.02))
    return Scene((solid,), bin, _near(RAISED_JOINTS, rng), kind=kind)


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


def _box_at_wall(
    bin: Bin, size: tuple[float, float, float], mass: float | None, gap: float, offset: float
) -> Box:
    depth = as_vector("size", size, 3).tolist()[0]
    x = bin.far_wall - require_number("wall_gap", gap, at_least=0) - depth / 2
    return Box(size, mass=mass, at=(x, require_number("offset", offset)))


def _near(
    joints: tuple[float, ...], rng: np.random.Generator, noise: float = _JOINT_NOISE
) -> tuple[float, ...]:
    return tuple(rng.normal(joints, noise).tolist())
