"""The simulated Panda arm, built from primitive shapes."""

import math
from itertools import pairwise
from typing import Any

import mujoco
import numpy as np

from actionschema.robots.panda import FLANGE, FLANGE_TURN, LINKS, SHELLS, Link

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
    for number, (link, shell) in enumerate(zip(LINKS, SHELLS, strict=True), start=1):
        body = _add_link(spec, body, number, link)
        _add_shell(body, *shell, collides=number >= 4)
    half = FLANGE_TURN / 2
    return body.add_body(
        name="hand",
        pos=(0, 0, FLANGE),
        quat=(math.cos(half), 0, 0, math.sin(half)),
        explicitinertial=True,
        mass=0.8,
        inertia=(0.001, 0.003, 0.003),
        ipos=(0, 0, 0.03),
    )


def _add_link(spec: Any, parent: Any, number: int, link: Link) -> Any:
    half = link.twist * math.pi / 4
    body = parent.add_body(
        name=f"link{number}",
        pos=link.offset,
        quat=(math.cos(half), math.sin(half), 0, 0),
        explicitinertial=True,
        mass=link.mass,
        inertia=[link.inertia] * 3,
        ipos=np.mean(SHELLS[number - 1][1], axis=0),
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
