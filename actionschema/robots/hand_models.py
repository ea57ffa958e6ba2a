"""The simulated hands, built from published dimensions and primitive shapes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import mujoco
import numpy as np

from actionschema.robots.hands import GRIPPER, THREE_FINGERED, HandSpec
from actionschema.robots.panda import GRIP
from actionschema.robots.panda_model import GREY, ROBOT_GEOM, WHITE, add_motor

HAND_GEOM = {**ROBOT_GEOM, "priority": 1}  # the hand's friction wins over an object's
# Soft for its first millimetre, so that a light touch stays in contact as it slides.
_RUBBER = {"solimp": (0.02, 0.95, 0.002, 0.5, 2), "solref": (0.02, 1)}


@dataclass(frozen=True)
class HandModel:
    """`build(spec, flange)` adds the site "grip", bodies "finger0"…, and a motor a position."""

    spec: HandSpec
    build: Callable[[Any, Any], None]
    # For each motor: stiffness, damping, effort for a newton at the tip, and effort regardless.
    gains: tuple[tuple[float, float, float, float], ...]
    touch_noise: tuple[float, float] = (0.0, 0.0)  # m and rad, on each axis


def _build_gripper(spec: Any, hand: Any) -> None:
    hand.add_site(name="grip", pos=(0, 0, GRIP), rgba=(0, 0, 0, 0))
    half = GRIPPER.palm_width / 2
    palm = [(0, -half, half, 0.0315), (0.03, -half, half, 0.0315)]
    _add_hull(spec, hand, "palm", [*palm, (GRIP - GRIPPER.palm_depth, -half, half, 0.015)], WHITE)
    taper = [(0.0524, 0, 0.026, 0.01), (GRIP + GRIPPER.tip_reach, 0, GRIPPER.tip_thickness, 0.01)]
    for name, wxyz in [("finger0", (1, 0, 0, 0)), ("finger1", (0, 0, 0, 1))]:
        finger = _add_link(hand, name, (0, 0, 0), (0.01, 0, 0.075), 0.1, quat=wxyz)
        finger.add_joint(
            name=name,
            type=mujoco.mjtJoint.mjJNT_SLIDE,
            axis=(1, 0, 0),
            range=(0, GRIPPER.opening / 2 + 0.001),  # so that open fingers do not rest on the stop
            damping=100,
            armature=1,
        )
        _add_hull(spec, finger, name, taper, GREY)
        add_motor(spec, name, GRIPPER.max_force)
    _couple(spec, "finger0", "finger1", 1)  # one motor drives both fingers of the real hand


def _build_three_fingered(spec: Any, hand: Any) -> None:
    """A hand of Barrett's kind: two fingers on E's −x side that spread, and a thumb opposite."""
    knuckles = 0.065  # from the flange
    hand.add_site(name="grip", pos=(0, 0, knuckles + 0.106), rgba=(0, 0, 0, 0))
    top = knuckles + 0.106 - THREE_FINGERED.palm_depth
    hand.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        size=(0.045, 0, 0),
        fromto=(0, 0, 0, 0, 0, top),
        rgba=WHITE,
        **HAND_GEOM,
    )
    for index, side in enumerate((1, -1)):
        base = _add_link(
            hand,
            f"base{index}",
            (0, side * 0.025, knuckles),
            (0.025, 0, 0),
            0.03,
            quat=(0, 0, 0, 1),
        )
        base.add_joint(name=f"spread{index}", axis=(0, 0, -side), armature=0.01, damping=0.1)
        _add_finger(spec, base, index)
    _add_finger(spec, _add_link(hand, "base2", (0, 0, knuckles), (0.025, 0, 0), 0.03), 2)
    _couple(spec, "spread1", "spread0", 1)
    add_motor(spec, "spread0", 5)


def _add_finger(spec: Any, base: Any, index: int) -> None:
    """Links of 70 and 56 mm. The second is bent by 42°, and by a third of the knuckle's angle."""
    _add_rod(base, (0, 0, -0.008), (0.05, 0, -0.008), 0.012, WHITE)
    knuckle, bend = f"knuckle{index}", math.radians(42) / 2
    inner = _add_link(base, knuckle, (0.05, 0, 0), (0.035, 0, 0), 0.03)
    inner.add_joint(name=knuckle, axis=(0, -1, 0), range=(0, 2.44), armature=0.01, damping=0.03)
    _add_rod(inner, (0, 0, 0), (0.07, 0, 0), 0.01, WHITE)
    wxyz = (math.cos(bend), 0, -math.sin(bend), 0)
    outer = _add_link(inner, f"finger{index}", (0.07, 0, 0), (0.03, 0, 0), 0.02, quat=wxyz)
    outer.add_joint(name=outer.name, axis=(0, -1, 0), armature=0.005)
    _add_rod(outer, (0, 0, 0), (0.04, 0, 0), 0.008, WHITE)
    outer.add_geom(
        size=(THREE_FINGERED.tip_thickness / 2, 0, 0),
        pos=(0.056, 0, 0),
        rgba=GREY,
        **_RUBBER,
        **HAND_GEOM,
    )
    _couple(spec, outer.name, knuckle, 1 / 3)
    add_motor(spec, knuckle, THREE_FINGERED.max_force * THREE_FINGERED.lever)


def _add_link(parent: Any, name: str, origin: Any, centre: Any, mass: float, **pose: Any) -> Any:
    inertial = {
        "explicitinertial": True,
        "mass": mass,
        "inertia": [mass / 1000] * 3,
        "ipos": centre,
    }
    return parent.add_body(name=name, pos=origin, **inertial, **pose)


def _add_rod(body: Any, start: Any, end: Any, radius: float, rgba: Any) -> None:
    capsule = mujoco.mjtGeom.mjGEOM_CAPSULE
    body.add_geom(type=capsule, size=(radius, 0, 0), fromto=(*start, *end), rgba=rgba, **HAND_GEOM)


def _add_hull(spec: Any, body: Any, name: str, sections: list[Any], rgba: Any) -> None:
    """A convex part through rectangles, each given as (z, least x, most x, half width)."""
    corners = [(x, y, z) for z, *xs, half in sections for x, y in product(xs, (-half, half))]
    spec.add_mesh(name=name, uservert=np.ravel(corners))
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, rgba=rgba, **HAND_GEOM)


def _couple(spec: Any, follower: str, leader: str, ratio: float) -> None:
    tie = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
    tie.data[:5] = (0, ratio, 0, 0, 0)
    if ratio != 1:
        tie.solimp[:2] = (0.99, 0.999)


_KNUCKLE = (THREE_FINGERED.knuckle_stiffness, 0.7, THREE_FINGERED.lever, 0.0)
HAND_MODELS = {
    "gripper": HandModel(GRIPPER, _build_gripper, ((5000.0, 0.0, 1.0, 0.0),) * 2),
    "three-fingered": HandModel(
        THREE_FINGERED,
        _build_three_fingered,
        (_KNUCKLE, _KNUCKLE, _KNUCKLE, (60.0, 1.0, 0.0, 5.0)),
        touch_noise=(0.001, math.radians(2)),
    ),
}
