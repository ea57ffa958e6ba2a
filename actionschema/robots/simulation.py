"""A batch of simulated worlds under one servo. A single robot is a batch of one."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

import mujoco
import numpy as np
from mujoco.batch import Batch

from actionschema.errors import InputError, SimulatorFault
from actionschema.geometry import Array, Pose
from actionschema.robots import servo
from actionschema.robots.commands import Commands
from actionschema.robots.model import apply_scene, compile_model, robot_model
from actionschema.robots.physics import Physics
from actionschema.robots.scene import Layout, Scene
from actionschema.robots.setpoints import Impedance

# Stepping up to this stage leaves poses in step with the joints, at no extra cost.
_CURRENT_POSES = int(mujoco.mjtStage.mjSTAGE_VEL)
_GROUP = 16  # worlds that a thread advances together; more would fall out of its cache


class Simulation:
    """Arrays have one row a world, and are live views: copy what must outlast a step."""

    def __init__(
        self,
        physics: Physics,
        layout: Layout,
        worlds: int = 1,
        *,
        threads: int = 1,
        sensors: bool = True,
    ) -> None:
        template = compile_model(physics, layout, sensors)
        self.physics, self.layout, self.robot = physics, layout, robot_model(layout)
        self.joints = joints = len(self.robot.home)
        self.finger_joints = template.actuator_trnid[joints:, 0].copy()
        self.models = [copy.copy(template) for _ in range(worlds)]
        self.batch = Batch(template, worlds, min(threads, worlds), persistent=True)
        self.commands = Commands(worlds, joints, len(self.finger_joints))
        self._open_hand = self._open_joints(template)
        self.warnings = self.batch.warning[:, :, 1]  # counts, by kind
        self.scratch = mujoco.MjData(template)
        self.qpos, self.qvel = self.batch.bind("qpos"), self.batch.bind("qvel")
        self._anchors, self._axes = self.batch.bind("xanchor"), self.batch.bind("xaxis")
        grip = template.site("grip").id
        self._grip_positions = self.batch.bind("site_xpos")[:, grip]
        self._grip_rotations = self.batch.bind("site_xmat")[:, grip]
        grips = (self._grip_positions, self._grip_rotations)
        inputs = (self.commands.records, self.qpos, self.qvel, self._anchors, self._axes, *grips)
        by_world = (*inputs, *map(self.batch.bind, ("M", "qfrc_bias", "ctrl")))
        fingers = (self.finger_joints, np.array(self.robot.finger_gains))
        self.groups: list[tuple[Array | None, Callable[[], None]]] = []  # worlds, and their servo
        for ids in np.array_split(np.arange(worlds), math.ceil(worlds / (_GROUP * threads))):
            rows = (array[ids[0] : ids[-1] + 1] for array in by_world)
            whole = len(ids) == worlds
            self.groups.append(
                (None if whole else ids.astype(np.int32), servo.bound(*rows, *fingers))
            )

    def _open_joints(self, model: Any) -> Array:
        if self.robot.open_joints is not None:
            return self.robot.open_joints
        values = np.zeros(model.njnt - len(self.layout.shapes))
        values[self.finger_joints] = self.robot.hand.open_positions
        values[model.eq_obj1id] = model.eq_data[:, 1] * values[model.eq_obj2id]
        return values[self.joints :]

    def reset(self, scenes: Sequence[Scene], worlds: Sequence[int] | None = None) -> None:
        """Put each scene in its world, with the hand open and holding still."""
        worlds = list(range(len(self.models)) if worlds is None else worlds)
        for world, scene in zip(worlds, scenes, strict=True):
            if scene.layout != self.layout:
                raise InputError(
                    "Scenes that are simulated together need the same robot, meshes and number of "
                    f"objects. One has {self.layout}, and another {scene.layout}."
                )
            apply_scene(self.models[world], self.scratch, scene)
        self.batch.set_models(self.models)
        self.batch.reset(worlds, stage=int(mujoco.mjtStage.mjSTAGE_NONE))
        for world, scene in zip(worlds, scenes, strict=True):
            poses = [solid.resting_pose(scene.bin.floor_height).xyz_wxyz for solid in scene.objects]
            start = self.robot.home if scene.joints is None else scene.joints
            self.qpos[world] = np.concatenate([start, self._open_hand, *poses])
        self.batch.forward(worlds)
        for world in worlds:
            still = Impedance(self.hand(world), fingers=self.robot.hand.opened)
            self.commands.write(still, world)

    def advance(self, seconds: float) -> None:
        """Follow `commands` for a whole number of physics steps."""
        step, steps = self.batch.step, range(round(seconds / self.physics.timestep))
        try:
            for ids, run_servo in self.groups:
                for _ in steps:
                    run_servo()
                    step(ids, 1, _CURRENT_POSES)
        except mujoco.batch.SimulationError as error:
            raise SimulatorFault(str(error)) from error

    def faulted(self) -> Array:
        """Which worlds went unstable since their reset. MuJoCo restarts those without a word."""
        return self.warnings.any(axis=1)

    def hand(self, worlds: int | slice = slice(None)) -> Pose:
        rotation = self._grip_rotations[worlds].copy()
        return Pose(
            self._grip_positions[worlds].copy(), rotation.reshape(*rotation.shape[:-1], 3, 3)
        )

    def jacobians(self) -> Array:
        jacobians = np.empty((len(self.models), 6, self.joints))
        servo.hand_jacobians(self._anchors, self._axes, self._grip_positions, jacobians)
        return jacobians

    def object_xyz_wxyz(self, index: int = 0) -> Array:
        start = self.joints + len(self._open_hand) + 7 * index
        return self.qpos[:, start : start + 7]
