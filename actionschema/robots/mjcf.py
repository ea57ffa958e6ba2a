"""Takes an arm and its gripper out of an MJCF model, and fits them with this package's motors."""

import dataclasses
import functools
import math
from typing import Any

import mujoco
import numpy as np

from actionschema.errors import InputError, unknown
from actionschema.geometry import Array, Pose, cross
from actionschema.robots import panda
from actionschema.robots.arm import Arm
from actionschema.robots.hand_models import HAND_GEOM
from actionschema.robots.measuring import measure_hand, outline, pose_of, solve_joints, subtree
from actionschema.robots.panda_model import GREY, ROBOT_GEOM, WHITE, add_motor
from actionschema.robots.robot_model import RobotModel
from actionschema.robots.scene import RAISED_JOINTS

PREFIX = "arm/"
_LEAST_ARMATURE = 0.2  # kg·m², which keeps the impedance law stable at 100 Hz
_TIP_STIFFNESS, _TIP_DAMPING, _TIP_MASS = 5000.0, 100.0, 1.0  # those of the built-in gripper
_ANY_TORQUE = 200.0  # N·m, where the model gives no limit
_HALF_TURN = np.diag([-1.0, -1, 1])


@dataclasses.dataclass(frozen=True, eq=False)
class Imported:
    robot: RobotModel
    source: Any  # the model as it came
    mount: Pose  # E in the frame of the last joint's body

    def joints_for(self, goal: Pose) -> Array:
        joints = _solved(self.source, self.mount, goal, self.robot.home, self.robot.joint_limits)
        if joints is None:
            raise InputError(f"{self.robot.name} cannot put its hand at {goal.position.round(3)}.")
        return joints


@functools.lru_cache(16)
def imported(arm: Arm) -> Imported:
    model, keyframe = _read(arm)[1:]
    wrist = model.jnt_bodyid[len(arm.joints) - 1]
    pads = [model.body(name).id for name in arm.pads]
    pads = pads or [model.joint(name).bodyid[0] for name in arm.fingers]
    if not {*pads} <= subtree(model, wrist) - {wrist}:
        raise InputError(f"The fingers must hang from the last joint, {arm.joints[-1]!r}.")
    opened, closed = (_settled(model, arm, end) for end in (0, 1))
    mount = _mount(model, opened, arm, wrist, pads)
    limits = np.where(model.jnt_limited[:, None], model.jnt_range, (-math.tau, math.tau))
    limits = limits[: len(arm.joints)]
    home, turned = _home(model, mount, limits, arm.home or keyframe, arm.name)
    if turned:
        mount, pads = Pose(mount.position, mount.rotation @ _HALF_TURN), pads[::-1]

    frame, fingers = pose_of(opened.body(wrist)) @ mount, [subtree(model, pad) for pad in pads]
    hand = measure_hand(
        [outline(model, opened, own, frame) for own in fingers],
        [outline(model, closed, own, frame) for own in fingers],
        outline(model, opened, np.flatnonzero(model.body_weldid == wrist), frame),
        list(arm.fingers.values()),
    )
    travels = [abs(start - end) for start, end in arm.fingers.values()]
    levers = [2 * hand.lever * travels[0] / len(travels) / travel for travel in travels]
    robot = RobotModel(
        arm.name,
        functools.partial(_build, arm, mount, levers, pads),
        limits,
        home,
        hand,
        PREFIX + model.body(wrist).name,
        tuple(PREFIX + model.body(pad).name for pad in pads),
        tuple((_TIP_STIFFNESS * lever**2, 0.0, lever, 0.0) for lever in levers),
        open_joints=opened.qpos[len(arm.joints) :].copy(),
    )
    return Imported(robot, model, mount)


def _read(arm: Arm) -> tuple[Any, Any, tuple[float, ...] | None]:
    """The arm alone, as a spec and compiled, and the joints of its first keyframe."""
    try:
        text = str(arm.mjcf).lstrip().startswith("<")
        spec = (mujoco.MjSpec.from_string if text else mujoco.MjSpec.from_file)(str(arm.mjcf))
        for number, body in enumerate(spec.bodies):
            body.name = body.name or f"unnamed{number}"
        whole = spec.compile()
    except ValueError as error:
        raise InputError(
            f"MuJoCo cannot load {arm.name}: {' '.join(str(error).split())}"
        ) from error
    site, body = ([arm.grip], []) if isinstance(arm.grip, str) else ([], arm.grip[:1])
    for kind, names, items in (
        ("joint", [*arm.joints, *arm.fingers], spec.joints),
        ("site", site, spec.sites),
        ("body", [*body, *arm.pads], spec.bodies),
    ):
        known = [item.name for item in items if item.name]
        for name in (name for name in names if name not in known):
            raise InputError(unknown(f"{kind} in {arm.name}", name, known))
    addresses = [whole.joint(name).qposadr[0] for name in arm.joints]
    keyframe = tuple(whole.key_qpos[0, addresses]) if whole.nkey else None

    for index in range(whole.nu):
        motor = whole.actuator(index)
        if int(motor.trntype[0]) == int(mujoco.mjtTrn.mjTRN_JOINT):
            plain = not motor.biastype[0] and whole.actuator_ctrllimited[index]
            limit = abs(motor.gear[0]) * (motor.ctrlrange[1] if plain else motor.forcerange[1])
            if limit:
                spec.joints[motor.trnid[0]].actfrcrange = (-limit, limit)
    root = whole.body(whole.body_rootid[whole.joint(arm.joints[0]).bodyid[0]]).name
    others = [body for body in spec.worldbody.bodies if body.name != root]
    unused = [*spec.keys, *spec.sensors, *spec.actuators, *spec.pairs, *spec.lights]
    shown_only = [geom for geom in spec.geoms if not (geom.contype or geom.conaffinity)]
    for item in (*unused, *shown_only):
        spec.delete(item)
    for item in (*spec.worldbody.geoms, *others):
        spec.delete(item)
    _strip_assets(spec, whole)
    model = spec.compile()
    _require_chain(model, arm)
    return spec, model, keyframe


def _strip_assets(spec: Any, whole: Any) -> None:
    """Every world has its own copy of the model, so what is only for show goes."""
    for body in spec.bodies[1:]:
        compiled = whole.body(body.name)
        body.explicitinertial, body.fullinertia = True, [math.nan] * 6
        body.mass, body.inertia = compiled.mass[0], compiled.inertia
        body.ipos, body.iquat = compiled.ipos, compiled.iquat
    for item in (*spec.geoms, *spec.sites):
        item.material = ""
    used = {geom.meshname for geom in spec.geoms}
    for item in (*spec.materials, *spec.textures, *(m for m in spec.meshes if m.name not in used)):
        spec.delete(item)


def _require_chain(model: Any, arm: Arm) -> None:
    count, names = len(arm.joints), [model.joint(i).name for i in range(model.njnt)]
    hinges = (model.jnt_type[:count] == int(mujoco.mjtJoint.mjJNT_HINGE)).all()
    chain = (model.dof_parentid[:count] == np.arange(count) - 1).all()
    if tuple(names[:count]) != arm.joints or not (hinges and chain) or model.nq != model.njnt:
        raise InputError(
            f"joints must be every joint from a fixed base to the hand, in order, and all hinges. "
            f"{arm.name} has: {', '.join(names)}."
        )


def _settled(model: Any, arm: Arm, end: int) -> Any:
    """With the driven joints taken to one end, and any linkage left to follow."""
    data, options = mujoco.MjData(model), model.opt
    options.gravity, options.disableflags = 0, int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    driven = [model.joint(name).id for name in arm.fingers]
    goal = np.array([ends[end] for ends in arm.fingers.values()])
    for step in range(600):
        mujoco.mj_step(model, data)
        data.qpos[: len(arm.joints)], data.qpos[driven] = 0, goal * min(step / 200, 1)
        data.qvel *= 0.9
        data.qvel[: len(arm.joints)] = data.qvel[driven] = 0
    mujoco.mj_kinematics(model, data)
    return data


def _mount(model: Any, data: Any, arm: Arm, wrist: int, pads: list[int]) -> Pose:
    """E takes the grip's axes that are nearest to the approach, and to the way to the first pad."""
    if isinstance(arm.grip, str):
        grip = pose_of(data.site(arm.grip))
    else:
        grip = pose_of(data.body(arm.grip[0])) @ Pose(np.array(arm.grip[1]), np.eye(3))
    first, second = (outline(model, data, subtree(model, pad), grip) for pad in pads)
    if not (len(first) and len(second)):
        raise InputError("Each finger needs a geom that collides. Name other bodies with pads=.")
    axes = np.vstack([np.eye(3), -np.eye(3)])
    opening = axes[(axes @ (first.mean(axis=0) - second.mean(axis=0))).argmax()]
    axes = axes[axes @ opening == 0]
    approach = axes[(axes @ grip.inverse().apply(data.xpos[wrist])).argmin()]
    turn = Pose(np.zeros(3), np.column_stack([opening, cross(approach, opening), approach]))
    return pose_of(data.body(wrist)).inverse() @ grip @ turn


def _home(model: Any, mount: Pose, limits: Array, hint: Any, name: str) -> tuple[Array, bool]:
    """The joints that hold the hand over the bin, and whether E is best turned by half a turn."""
    goal, rng = panda.hand_pose(RAISED_JOINTS), np.random.default_rng(0)
    low, high = limits.clip(-math.pi, math.pi).T
    random = rng.uniform(low, high, (30, len(limits)))
    for starts in ([np.array(hint)] if hint else [], random):
        found = []
        for turned, rotation in enumerate((goal.rotation, goal.rotation @ _HALF_TURN)):
            solved = (
                _solved(model, mount, Pose(goal.position, rotation), s, limits) for s in starts
            )
            found += [(joints, bool(turned)) for joints in solved if joints is not None]
        if found:
            return max(found, key=lambda each: _comfort(model, each[0], limits))
    raise InputError(
        f"{name} cannot point its hand down at {goal.position.round(2)}, over the bin."
    )


def _solved(model: Any, mount: Pose, goal: Pose, start: Array, limits: Array) -> Array | None:
    wrist = model.jnt_bodyid[len(limits) - 1]
    return solve_joints(model, wrist, goal @ mount.inverse(), start, limits)


def _comfort(model: Any, joints: Array, limits: Array) -> float:
    """Far from the joints' limits, and with the elbow up."""
    data = mujoco.MjData(model)
    data.qpos[: len(joints)] = joints
    mujoco.mj_kinematics(model, data)
    room = np.abs(limits.T - joints).min(axis=0).clip(0.01, 2)
    return float(np.log(room).sum() + 5 * data.xanchor[: len(joints), 2].sum())


def linkage(lever: float) -> tuple[float, float]:
    """The armature and damping that keep a gripper's light links from flapping."""
    return 0.3 * _TIP_MASS * lever**2, 0.1 * _TIP_DAMPING * lever**2


def _build(arm: Arm, mount: Pose, levers: list[float], pads: list[int], scene: Any) -> None:
    spec, model, _ = _read(arm)
    count = len(arm.joints)
    wrist = model.jnt_bodyid[count - 1]
    hand, forearm = subtree(model, wrist), subtree(model, model.jnt_bodyid[2])
    fingers = subtree(model, pads[0]) | subtree(model, pads[1])
    for geom in spec.geoms:
        body = model.body(geom.parent.name).id
        contact = {"solref": scene.default.geom.solref, "solimp": scene.default.geom.solimp}
        values = {**(HAND_GEOM if body in hand else ROBOT_GEOM), **contact}
        values |= {"conaffinity": int(body in forearm), "rgba": GREY if body in fingers else WHITE}
        for key, value in values.items():
            setattr(geom, key, value)
    for name in arm.joints:
        spec.joint(name).armature = max(spec.joint(name).armature, _LEAST_ARMATURE)
    for name, lever in zip(arm.fingers, levers, strict=True):
        joint, scale = spec.joint(name), lever**2 * len(arm.fingers) / 2
        joint.armature, joint.damping[0] = _TIP_MASS * scale, _TIP_DAMPING * scale
        joint.actfrcrange = (0, 0)
    for joint in spec.joints[count:]:
        if joint.name not in arm.fingers:
            least = linkage(levers[0])
            joint.armature, joint.damping[0] = np.maximum((joint.armature, joint.damping[0]), least)
    # The scene's settings hold. Any difference would only bring a warning.
    for setting in ("option", "visual", "memory", "nconmax", "njmax"):
        setattr(spec, setting, getattr(scene, setting))
    root = spec.worldbody.bodies[0]
    scene.worldbody.add_frame().attach_body(root, PREFIX, "")
    palm = scene.body(PREFIX + model.body(wrist).name)
    palm.add_site(name="grip", pos=mount.position, quat=mount.wxyz, rgba=(0, 0, 0, 0))
    for name in (*arm.joints, *arm.fingers):
        add_motor(scene, PREFIX + name, scene.joint(PREFIX + name).actfrcrange[1] or _ANY_TORQUE)
