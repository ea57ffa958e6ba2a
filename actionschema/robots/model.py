"""Compiles the MuJoCo model once, and reshapes a copy of it for each scene."""

import functools
import math
from typing import Any

import mujoco
import numpy as np

from actionschema.geometry import Pose
from actionschema.robots import mjcf, panda, panda_model
from actionschema.robots.hand_models import HAND_MODELS
from actionschema.robots.physics import Physics
from actionschema.robots.robot_model import RobotModel
from actionschema.robots.scene import HIGH_JOINTS, RAISED_JOINTS, Bin, Layout, Scene
from actionschema.robots.shapes import Shape
from actionschema.robots.solids import Cylinder, Solid

_BOX, _CYLINDER = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER
_BIN_PARTS = ("floor", "wall0", "wall1", "wall2", "wall3")
_WALL_THICKNESS = 0.02
_Z_TO_Y = (math.sqrt(0.5), math.sqrt(0.5), 0, 0)
_FOUND, _FORCE, _TORQUE, _POSITION, _NORMAL = 1, 2, 4, 16, 32  # bits of a contact sensor's data
_STRONGEST, _NET = 2, 3  # its reductions


def robot_model(layout: Layout) -> RobotModel:
    if layout.arm:
        return mjcf.imported(layout.arm).robot
    hand = HAND_MODELS[layout.hand]
    return RobotModel(
        panda.NAME,
        lambda spec: hand.build(spec, panda_model.add_arm(spec)),
        panda.JOINT_LIMITS,
        # Clear of the objects that this hand is meant for.
        np.array(RAISED_JOINTS if layout.hand == "gripper" else HIGH_JOINTS),
        hand.spec,
        "hand",
        tuple(f"finger{index}" for index in range(hand.spec.fingertips)),
        hand.gains,
        hand.touch_noise,
    )


@functools.lru_cache(64)
def compile_model(physics: Physics, layout: Layout, sensors: bool) -> Any:
    """The robot, a bin and placeholder objects. Copy it before calling `apply_scene`."""
    spec, robot = mujoco.MjSpec(), robot_model(layout)
    spec.compiler.degree = False
    spec.memory = 2**20 * (1 + sum(4 if shape or layout.arm else 1 for shape in layout.shapes))
    spec.option.timestep = physics.timestep
    spec.option.noslip_iterations = physics.noslip_iterations
    spec.option.impratio = physics.impratio
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.tolerance = physics.tolerance
    # Splitting so small a problem into islands costs more than it saves.
    spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_ISLAND
    # Hard enough that a full grip sinks about a millimetre into a light box.
    spec.default.geom.solimp[:2] = (0.98, 0.995)
    robot.build(spec)
    spec.worldbody.add_geom(
        name="table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(2, 2, 0.1), conaffinity=0
    )
    for name, (centre, half) in bin_parts(Bin()).items():
        # The bin's friction wins over an object's and the hand's.
        spec.worldbody.add_geom(
            name=name, type=_BOX, size=half, pos=centre, conaffinity=0, priority=2
        )
    for index, shape in enumerate(layout.shapes):
        body = spec.worldbody.add_body(name=f"object{index}")
        body.add_freejoint(name=body.name)
        if shape:
            _add_pieces(spec, body, shape)
        else:
            body.add_geom(name=body.name, type=_BOX, size=(0.02, 0.03, 0.04))
    if sensors:
        _add_sensors(spec, robot, len(layout.shapes))
    return spec.compile()


def _add_pieces(spec: Any, body: Any, shape: Shape) -> None:
    moments, axes = np.linalg.eigh(shape.gyration)
    body.explicitinertial, body.mass, body.inertia = True, 1, moments
    body.ipos, body.iquat = shape.centre_of_mass, Pose(np.zeros(3), axes * np.linalg.det(axes)).wxyz
    for number, piece in enumerate(shape.pieces):
        name = f"{body.name}.{number}"
        spec.add_mesh(name=name, uservert=piece.ravel())
        body.add_geom(name=name, type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name)


def _add_sensors(spec: Any, robot: RobotModel, objects: int) -> None:
    fingers = {f"finger{index}": body for index, body in enumerate(robot.fingertips)}
    body, subtree = mujoco.mjtObj.mjOBJ_BODY, mujoco.mjtObj.mjOBJ_XBODY

    def add(name: str, data: int, reduction: int, **match: Any) -> None:
        contact = mujoco.mjtSensor.mjSENS_CONTACT
        spec.add_sensor(name=name, type=contact, intprm=(data, reduction, 1), **match)

    add("wrench", _FORCE | _TORQUE | _POSITION, _NET, objtype=subtree, objname=robot.palm)
    for name, tip in fingers.items():
        add(f"{name}.force", _FORCE | _POSITION, _NET, objtype=subtree, objname=tip)
        add(f"{name}.normal", _NORMAL, _STRONGEST, objtype=subtree, objname=tip)
    for index in range(objects):
        name = f"object{index}"
        solid = {"objtype": body, "objname": name}
        add(f"{name}.any", _FOUND, 0, **solid)
        add(f"{name}.hand", _FOUND, 0, **solid, reftype=subtree, refname=robot.palm)
        for finger, tip in fingers.items():
            add(f"{name}.{finger}", _FOUND, 0, **solid, reftype=subtree, refname=tip)


def apply_scene(model: Any, scratch: Any, scene: Scene) -> None:
    """Write the scene's sizes, masses and frictions, as if it had been compiled with them."""
    _shape_bin(model, scene.bin)
    for index, solid in enumerate(scene.objects):
        _shape_object(model, f"object{index}", solid)
    model.geom_friction[model.geom_group == panda_model.ROBOT_GROUP, 0] = scene.finger_friction
    mujoco.mj_setConst(model, scratch)


def bin_parts(bin: Bin) -> dict[str, Any]:
    """The centre and half lengths of the floor and each wall."""
    (x, y, z), (half_x, half_y) = bin.centre, np.divide(bin.size, 2)
    wall, top = _WALL_THICKNESS / 2, (z + bin.wall_height) / 2
    parts = [((x, y, z / 2), (half_x + 2 * wall, half_y + 2 * wall, z / 2))]
    for side in (-1, 1):
        parts.append(((x + side * (half_x + wall), y, top), (wall, half_y + 2 * wall, top)))
        parts.append(((x, y + side * (half_y + wall), top), (half_x + 2 * wall, wall, top)))
    return dict(zip(_BIN_PARTS, parts, strict=True))


def _shape_bin(model: Any, bin: Bin) -> None:
    for name, (centre, half) in bin_parts(bin).items():
        geom = model.geom(name)
        geom.pos, geom.size, geom.friction[0] = centre, half, bin.friction
        geom.contype = int(bin.walls or name == "floor")
        _set_bounds(model, geom.id, half, math.hypot(*half))


def _shape_object(model: Any, name: str, solid: Solid) -> None:
    body = model.body(name)
    body.mass, body.inertia = solid.total_mass, solid.total_mass * solid.gyration
    if solid.shape:
        return
    geom = model.geom(name)
    body.iquat = geom.quat = (1, 0, 0, 0)
    model.geom_sameframe[geom.id] = mujoco.mjtSameFrame.mjSAMEFRAME_NONE
    if isinstance(solid, Cylinder):
        radius, half_length = solid.radius, solid.length / 2
        geom.type, geom.size = int(_CYLINDER), (radius, half_length, 0)
        if solid.lying:
            geom.quat = _Z_TO_Y
        _set_bounds(model, geom.id, (radius, radius, half_length), math.hypot(radius, half_length))
    else:
        half = solid.extents / 2
        geom.type, geom.size = int(_BOX), half
        _set_bounds(model, geom.id, half, math.hypot(*half))


def _set_bounds(model: Any, geom: int, half_extents: Any, radius: float) -> None:
    model.geom_aabb[geom, 3:] = half_extents
    model.geom_rbound[geom] = radius
