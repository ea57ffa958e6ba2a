"""The arm of a robosuite environment as a `Robot`.

The environment's own model and physics run under this package's servo, in place of robosuite's
controllers. The base frame is that of the arm's root body.
"""

import dataclasses
import math
from typing import Any

import mujoco
import numpy as np

from actionschema.errors import InputError, SimulatorFault
from actionschema.geometry import Array, Pose, cross
from actionschema.robots import mjcf, robosuite_models, servo
from actionschema.robots.commands import Commands
from actionschema.robots.measuring import outline, pose_of, subtree
from actionschema.robots.protocol import Contact, Reading, RobotSpec, holding_still
from actionschema.robots.setpoints import LAWS, CartesianSetpoint, Setpoint

_OUT_OF_PLAY = 5.0  # m; robosuite parks unused objects far away
_NO_FINGERS = (np.zeros(0, np.int32), np.zeros((0, 4)))


class RobosuiteRobot:
    """For one episode: make it after `env.reset()`."""

    def __init__(self, env: Any, tick: float = 0.05) -> None:
        if len(env.robots) != 1:
            raise InputError(
                f"A schema drives one arm, and this environment has {len(env.robots)}."
            )
        own = env.robots[0]
        arm = robosuite_models.arm(own.name, type(own.gripper["right"]).__name__)
        imported = mjcf.imported(arm)
        self._model, self._data = model, data = env.sim.model._model, env.sim.data._data
        if [model.joint(name).id for name in arm.joints] != list(range(len(arm.joints))):
            raise InputError("The arm must stand on a fixed base.")
        self._steps = round(tick / model.opt.timestep)
        if not math.isclose(self._steps * model.opt.timestep, tick):
            raise InputError(f"tick must be a multiple of the {model.opt.timestep} s physics step.")
        robot, self._joints, self._mount = imported.robot, len(arm.joints), imported.mount
        self._base = pose_of(data.body(own.robot_model.root_body))
        self._wrist = model.jnt_bodyid[self._joints - 1]
        self._hand_bodies = subtree(model, self._wrist)
        tips = (name.removeprefix(mjcf.PREFIX) for name in robot.fingertips)
        self._fingertips = [subtree(model, model.body(name).id) for name in tips]
        self._fingers = [model.joint(name).id for name in arm.fingers]
        driven = model.actuator_trnid[:, 0].tolist()
        self._motors = [driven.index(joint) for joint in range(self._joints)]
        self._finger_motors = [driven.index(joint) for joint in self._fingers]
        self._commands = Commands(1, self._joints, len(self._fingers))
        sensors = frozenset({"contacts", "wrench"})
        home = data.qpos[: self._joints].copy()
        self.spec = RobotSpec(
            tick, frozenset(LAWS), sensors, robot.joint_limits, home, robot.hand, robot.name
        )
        self._free_jams()
        self._ticks = 0
        self._read()
        self._write(dataclasses.replace(holding_still(self.state), fingers=robot.hand.opened))

    def send(self, setpoint: Setpoint) -> None:
        self._write(setpoint)
        self.wait()

    def hold_still(self) -> None:
        self._write(holding_still(self.state))

    def wait(self) -> None:
        """Follow the last setpoint for one more tick."""
        model, data, command = self._model, self._data, self._commands.records
        torques = np.empty((1, self._joints))
        # Its fingers have position motors, whose force is bounded by how far ahead they are sent.
        gains = model.actuator_gainprm[self._finger_motors, 0]
        lead = command["finger_forces"][0] * self.spec.hand.lever / gains
        for _ in range(self._steps):
            mujoco.mj_step1(model, data)
            hand = pose_of(data.body(self._wrist)) @ self._mount
            arrays = [data.qpos, data.qvel, data.xanchor, data.xaxis, hand.position]
            arrays += [hand.rotation.ravel(), data.M, data.qfrc_bias]
            servo.servo(command, *(array[None] for array in arrays), torques, *_NO_FINGERS)
            fingers = data.qpos[self._fingers]
            data.ctrl[self._motors] = torques[0]
            data.ctrl[self._finger_motors] = command["fingers"][0].clip(
                fingers - lead, fingers + lead
            )
            mujoco.mj_step2(model, data)
        if data.warning.number[mujoco.mjtWarning.mjWARN_BADQACC]:
            raise SimulatorFault(f"The simulation went unstable at {self.state.time:.2f} s.")
        self._ticks += 1
        self._read()

    def objects(self) -> list[tuple[int, Pose, Array]]:
        """Each free object in play: its body, and its bounding box's pose there and size."""
        found = []
        for joint in np.flatnonzero(self._model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)):
            body = self._model.jnt_bodyid[joint]
            frame = pose_of(self._data.body(body))
            points = outline(self._model, self._data, subtree(self._model, body), frame)
            if len(points) and frame.distance_to(self._base) < _OUT_OF_PLAY:
                middle = (points.min(axis=0) + points.max(axis=0)) / 2
                found.append((body, Pose(middle, np.eye(3)), np.ptp(points, axis=0)))
        return found

    def body_pose(self, body: int) -> Pose:
        return self._base.inverse() @ pose_of(self._data.body(body))

    def _free_jams(self) -> None:
        """In this MuJoCo, Robotiq's links rub on each other and Sawyer's on its base, and lock."""
        model = self._model
        model.geom_contype[np.isin(model.geom_bodyid, list(self._hand_bodies))] = 0
        # Without that rubbing, nothing would damp the linkage.
        linkage = np.isin(model.dof_bodyid, list(self._hand_bodies - {self._wrist}))
        linkage &= model.dof_damping == 0
        model.dof_armature[linkage], model.dof_damping[linkage] = mjcf.linkage(self.spec.hand.lever)
        for pair in self._data.contact.geom:
            welds = model.body_weldid[model.geom_bodyid[pair]]
            if set(welds) == {0, model.jnt_bodyid[0]}:
                model.geom_contype[pair[welds == 0]] = model.geom_conaffinity[pair[welds == 0]] = 0

    def _write(self, setpoint: Setpoint) -> None:
        if isinstance(setpoint, CartesianSetpoint):
            force = None if setpoint.force is None else _turned(self._base, setpoint.force)
            setpoint = dataclasses.replace(setpoint, pose=self._base @ setpoint.pose, force=force)
        self._commands.write(setpoint)

    def _read(self) -> None:
        data, back = self._data, self._base.inverse()
        mujoco.mj_forward(self._model, data)
        hand, jacobian = pose_of(data.body(self._wrist)) @ self._mount, np.empty((6, self._joints))
        servo.hand_jacobian(data.xanchor, data.xaxis, hand.position, jacobian)
        contacts, wrench = self._touch(hand.position)
        self.state = Reading(
            self._ticks * self.spec.tick,
            data.qpos[: self._joints].copy(),
            data.qvel[: self._joints].copy(),
            back @ hand,
            _turned(back, jacobian),
            data.qpos[self._fingers].copy(),
            contacts,
            _turned(back, wrench),
        )

    def _touch(self, grip: Array) -> tuple[tuple[Contact | None, ...], Array]:
        wrench, local, back = np.zeros(6), np.empty(6), self._base.inverse()
        contacts: list[Contact | None] = [None, None]
        for index, contact in enumerate(self._data.contact):
            bodies = self._model.geom_bodyid[contact.geom].tolist()
            first, second = (body in self._hand_bodies for body in bodies)
            if first == second:
                continue
            mujoco.mj_contactForce(self._model, self._data, index, local)
            outward = contact.frame.reshape(3, 3) * (1 if first else -1)
            force = -local[:3] @ outward
            wrench += np.concatenate([force, cross(contact.pos - grip, force)])
            for finger, (tip, best) in enumerate(zip(self._fingertips, contacts, strict=True)):
                if bodies[second] in tip and local[0] > (best.force if best else 0):
                    felt = (back.apply(contact.pos), back.rotation @ outward[0], float(local[0]))
                    contacts[finger] = Contact(*felt)
        return tuple(contacts), wrench


def _turned(frame: Pose, sixes: Array) -> Array:
    """A wrench, or a Jacobian's columns, from `frame`'s axes into its parent's."""
    return np.concatenate([frame.rotation @ sixes[:3], frame.rotation @ sixes[3:]])
