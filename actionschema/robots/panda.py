"""A Franka Panda arm, built from published dimensions."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import mujoco
import numpy as np


class _Link(NamedTuple):
    offset: tuple[float, float, float]  # from the parent link
    twist: int  # quarter turns about the parent's x
    limits: tuple[float, float]
    mass: float
    inertia: float
    damping: float
    dry_friction: float
    max_torque: float


_LINKS = (
    _Link((0, 0, 0.333), 0, (-2.8973, 2.8973), 3, 0.3, 0.063, 0.273, 80),
    _Link((0, 0, 0), -1, (-1.7628, 1.7628), 3, 0.3, 0.209, 0.436, 80),
    _Link((0, -0.316, 0), 1, (-2.8973, 2.8973), 2, 0.2, 0.036, 0.320, 80),
    _Link((0.0825, 0, 0), 1, (-3.0718, -0.0698), 2, 0.2, 0.217, 0.640, 80),
    _Link((-0.0825, 0.384, 0), -1, (-2.8973, 2.8973), 2, 0.2, 0.102, 0.420, 80),
    _Link((0, 0, 0), 1, (-0.0175, 3.7525), 1.5, 0.1, 0.0002, 0.152, 12),
    _Link((0.088, 0, 0), 1, (-2.8973, 2.8973), 0.5, 0.05, 0.063, 0.282, 12),
)
# Each link's shell: the radius, and the points that a chain of capsules runs through.
_SHELLS: tuple[tuple[float, list[Any]], ...] = (
    (0.062, [(0, 0, -0.17), (0, 0, -0.08), (0, -0.045, 0)]),
    (0.060, [(0, 0, 0.045), (0, -0.08, 0), (0, -0.17, 0)]),
    (0.056, [(0, 0, -0.12), (0.02, 0.01, -0.07), (0.0825, 0.04, 0)]),
    (0.055, [(0, 0, 0.04), (-0.06, 0.06, 0.01), (-0.0825, 0.11, 0)]),
    (0.046, [(0, 0, -0.25), (0, 0.065, -0.14), (0, 0.06, 0)]),
    (0.046, [(0, 0, 0), (0.088, 0.01, 0)]),
    (0.043, [(0, 0, 0.03), (0, 0, 0.075)]),
)
JOINT_LIMITS = np.array([link.limits for link in _LINKS])

ROBOT_GROUP = 1  # of geoms
# The robot collides with the scene and never with itself.
ROBOT_GEOM = {"contype": 0, "conaffinity": 1, "group": ROBOT_GROUP}
_SHOWN_ONLY = {**ROBOT_GEOM, "conaffinity": 0}
WHITE, GREY = (0.94, 0.94, 0.95, 1), (0.2, 0.21, 0.23, 1)


def add_arm(spec: Any) -> Any:
    """Add the arm at the origin, and return a body at its flange that is turned as frame E is."""
    body = spec.worldbody
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        size=(0.08, 0.07, 0),
        pos=(0, 0, 0.07),
        rgba=GREY,
        **_SHOWN_ONLY,
    )
    for number, (link, shell) in enumerate(zip(_LINKS, _SHELLS, strict=True), start=1):
        body = _add_link(spec, body, number, link)
        _add_shell(body, *shell, collides=number >= 4)
    half = math.radians(-135) / 2
    return body.add_body(
        name="hand",
        pos=(0, 0, 0.1065),
        quat=(math.cos(half), 0, 0, math.sin(half)),
        explicitinertial=True,
        mass=0.8,
        inertia=(0.001, 0.003, 0.003),
        ipos=(0, 0, 0.03),
    )


def _add_link(spec: Any, parent: Any, number: int, link: _Link) -> Any:
    half = link.twist * math.pi / 4
    body = parent.add_body(
        name=f"link{number}",
        pos=link.offset,
        quat=(math.cos(half), math.sin(half), 0, 0),
        explicitinertial=True,
        mass=link.mass,
        inertia=[link.inertia] * 3,
        ipos=np.mean(_SHELLS[number - 1][1], axis=0),
    )
    joint = body.add_joint(
        name=f"joint{number}",
        axis=(0, 0, 1),
        range=link.limits,
        damping=link.damping,
        frictionloss=link.dry_friction,
        armature=5 / number,
    )
    add_motor(spec, joint.name, link.max_torque)
    return body


def _add_shell(body: Any, radius: float, points: list[Any], collides: bool) -> None:
    for start, end in pairwise(points):
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            size=(radius, 0, 0),
            fromto=(*start, *end),
            rgba=WHITE,
            **(ROBOT_GEOM if collides else _SHOWN_ONLY),
        )


def add_motor(spec: Any, joint: str, limit: float) -> None:
    spec.add_actuator(
        name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, ctrlrange=(-limit, limit)
    )
