"""A Franka Panda with its parallel gripper, built from published dimensions."""

import math
from itertools import pairwise, product
from typing import Any, NamedTuple

import mujoco
import numpy as np

from actionschema.robots.protocol import HandSpec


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
_SHELLS = (
    (0.062, [(0, 0, -0.17), (0, 0, -0.08), (0, -0.045, 0)]),
    (0.060, [(0, 0, 0.045), (0, -0.08, 0), (0, -0.17, 0)]),
    (0.056, [(0, 0, -0.12), (0.02, 0.01, -0.07), (0.0825, 0.04, 0)]),
    (0.055, [(0, 0, 0.04), (-0.06, 0.06, 0.01), (-0.0825, 0.11, 0)]),
    (0.046, [(0, 0, -0.25), (0, 0.065, -0.14), (0, 0.06, 0)]),
    (0.046, [(0, 0, 0), (0.088, 0.01, 0)]),
    (0.043, [(0, 0, 0.03), (0, 0, 0.075)]),
)
JOINT_LIMITS = np.array([link.limits for link in _LINKS])

# Along the approach, from the flange.
_PALM_END, _FINGER_START, _FINGER_END, _GRIP_POINT = 0.066, 0.0524, 0.1064, 0.097
HAND = HandSpec(
    open_positions=(0.04, 0.04),
    opening=0.08,
    tip_thickness=0.014,
    tip_reach=_FINGER_END - _GRIP_POINT,
    palm_depth=_GRIP_POINT - _PALM_END,
    palm_width=0.204,
    max_force=70.0,
)
FINGER_BODIES = ("finger0", "finger1")
FINGER_STIFFNESS = 5000.0  # N/m, of the finger servo

# The robot collides with the scene and never with itself.
_ROBOT_COLLISIONS = {"contype": 0, "conaffinity": 1}
_WHITE, _GREY = (0.94, 0.94, 0.95, 1), (0.2, 0.21, 0.23, 1)


def add_panda(spec: Any) -> None:
    """Add the arm at the origin. Its joints and motors come first, then the fingers'."""
    body = spec.worldbody
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        size=(0.08, 0.07, 0),
        pos=(0, 0, 0.07),
        rgba=_GREY,
        contype=0,
        conaffinity=0,
    )
    for number, (link, shell) in enumerate(zip(_LINKS, _SHELLS, strict=True), start=1):
        body = _add_link(spec, body, number, link)
        _add_shell(body, *shell, collides=number >= 4)
    _add_hand(spec, body)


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
    _add_motor(spec, joint.name, link.max_torque)
    return body


def _add_shell(body: Any, radius: float, points: list[Any], collides: bool) -> None:
    for start, end in pairwise(points):
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            size=(radius, 0, 0),
            fromto=(*start, *end),
            rgba=_WHITE,
            **(_ROBOT_COLLISIONS if collides else {"contype": 0, "conaffinity": 0}),
        )


def _add_hand(spec: Any, wrist: Any) -> None:
    half = math.radians(-135) / 2
    hand = wrist.add_body(
        name="hand",
        pos=(0, 0, 0.1065),
        quat=(math.cos(half), 0, 0, math.sin(half)),
        explicitinertial=True,
        mass=0.8,
        inertia=(0.001, 0.003, 0.003),
        ipos=(0, 0, 0.03),
    )
    hand.add_site(name="grip", pos=(0, 0, _GRIP_POINT), rgba=(0, 0, 0, 0))
    palm = [(0, -0.102, 0.102, 0.0315), (0.03, -0.102, 0.102, 0.0315)]
    _add_hull(spec, hand, "palm", [*palm, (_PALM_END, -0.102, 0.102, 0.015)], _WHITE)
    taper = [(_FINGER_START, 0, 0.026, 0.01), (_FINGER_END, 0, HAND.tip_thickness, 0.01)]
    for name, wxyz in zip(FINGER_BODIES, [(1, 0, 0, 0), (0, 0, 0, 1)], strict=True):
        finger = hand.add_body(
            name=name,
            quat=wxyz,
            explicitinertial=True,
            mass=0.1,
            inertia=[1e-4] * 3,
            ipos=(0.01, 0, 0.075),
        )
        finger.add_joint(
            name=name,
            type=mujoco.mjtJoint.mjJNT_SLIDE,
            axis=(1, 0, 0),
            range=(0, HAND.opening / 2 + 0.001),  # so that open fingers do not rest on the stop
            damping=100,
            armature=1,
        )
        _add_hull(spec, finger, name, taper, _GREY)
        _add_motor(spec, name, HAND.max_force)
    # One motor drives both fingers of the real hand.
    tie = spec.add_equality(
        type=mujoco.mjtEq.mjEQ_JOINT, name1=FINGER_BODIES[0], name2=FINGER_BODIES[1]
    )
    tie.data[:5] = (0, 1, 0, 0, 0)


def _add_hull(spec: Any, body: Any, name: str, sections: list[Any], rgba: Any) -> None:
    """A convex part through rectangles, each given as (z, least x, most x, half width)."""
    corners = [
        (x, y, z) for z, *xs, half in sections for x, y in product(xs, (-half, half))
    ]
    spec.add_mesh(name=name, uservert=np.ravel(corners))
    body.add_geom(
        name=name,
        type=mujoco.mjtGeom.mjGEOM_MESH,
        meshname=name,
        priority=1,  # the hand's friction wins over an object's
        rgba=rgba,
        **_ROBOT_COLLISIONS,
    )


def _add_motor(spec: Any, joint: str, limit: float) -> None:
    spec.add_actuator(
        name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, ctrlrange=(-limit, limit)
    )
