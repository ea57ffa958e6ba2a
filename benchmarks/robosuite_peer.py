"""The occluded-grasp scene and control law, built on robosuite 1.5.2, at its fastest settings.

Nothing is rendered, no observable is computed, and the servo skips the inertia shaping of
robosuite's own operational-space controller, as the task's law does.
"""

import functools

import numpy as np

from actionschema.geometry import Pose
from actionschema.robots import panda
from actionschema.robots.model import bin_parts
from actionschema.robots.robosuite_models import robosuite
from actionschema.tasks import reward

robosuite()

from robosuite import macros  # noqa: E402
from robosuite.environments.manipulation.manipulation_env import ManipulationEnv  # noqa: E402
from robosuite.models.arenas import EmptyArena  # noqa: E402
from robosuite.models.objects import BoxObject  # noqa: E402
from robosuite.models.tasks import ManipulationTask  # noqa: E402
from robosuite.utils.control_utils import orientation_error  # noqa: E402
from robosuite.utils.mjcf_utils import new_geom  # noqa: E402

OPEN = np.array([0, 0, 0, 0, 0, 0, -1.0])  # robosuite's action; the servo reads `target` instead


class OccludedGrasp(ManipulationEnv):
    """`rebuilds` compiles the model at each reset, which robosuite needs for a new box or bin."""

    def __init__(self, task, physics, rebuilds=False):
        self.task, self.physics, self.interface = task, physics, task.skill_interface
        self.scene = task.draw_scene(np.random.default_rng(0))
        macros.SIMULATION_TIMESTEP = physics.timestep
        super().__init__(
            "Panda",
            base_types="NullMount",
            use_camera_obs=False,
            has_offscreen_renderer=False,
            control_freq=1 / self.interface.period,
            hard_reset=rebuilds,
            ignore_done=True,
        )

    def _load_model(self):
        super()._load_model()
        robot, arena, (box,) = self.robots[0].robot_model, EmptyArena(), self.scene.objects
        robot.set_base_xpos((0, 0, 0))
        robot.set_joint_attribute("damping", np.array([k.damping for k in panda.LINKS]), True)
        friction = np.array([link.dry_friction for link in panda.LINKS])
        robot.set_joint_attribute("frictionloss", friction, True)
        wins = {"friction": (self.scene.bin.friction, 0.005, 0.0001), "priority": 2}
        for name, (centre, half) in bin_parts(self.scene.bin).items():
            arena.worldbody.append(new_geom(f"bin_{name}", "box", half, centre, **wins))
        self.box = BoxObject("box", box.extents / 2, density=box.total_mass / box.volume)
        self.model = ManipulationTask(arena, [robot], self.box)
        for geom in self.model.worldbody.iter("geom"):
            if geom.get("name", "").startswith("gripper"):
                geom.set("friction", f"{self.scene.finger_friction} 0.005 0.0001")
        option = self.model.root.find("option")
        option.set("timestep", str(self.physics.timestep))
        option.set("noslip_iterations", str(self.physics.noslip_iterations))

    def _setup_observables(self):
        return {}

    def reward(self, action=None):
        return float(reward.dense(*self._held_grasp_floor()))

    def _check_success(self):
        return bool(reward.reached(*self._held_grasp_floor()))

    def _held_grasp_floor(self):
        floor = reward.floor_in_object(self._solid(), self.scene.bin.floor_height)
        return self._solid().inverse() @ self._hand(), self.scene.grasps[0], floor

    def _solid(self):
        return Pose.from_xyz_wxyz(self.sim.data.get_joint_qpos(self.box.joints[0]).copy())

    def _hand(self):
        self.servo.update(force=True)
        return Pose(self.servo.ref_pos.copy(), self.servo.ref_ori_mat.copy())

    def _observe(self):
        box, grasp = self.scene.objects[0], self.scene.grasps[0]
        return self.interface.observe(self._hand(), self._solid(), box.extents, grasp)

    def begin(self, rng):
        self.scene = self.task.draw_scene(rng)
        self.reset()
        robot, data = self.robots[0], self.sim.data
        data.qpos[:9] = (*self.scene.joints, 0.04, -0.04)
        resting = self.scene.objects[0].resting_pose(self.scene.bin.floor_height)
        data.set_joint_qpos(self.box.joints[0], resting.xyz_wxyz)
        robot.gripper["right"].current_action = np.array([1.0, -1.0])
        self.servo = robot.part_controllers["right"]
        self.servo.run_controller = functools.partial(_impedance, self)
        self.target = self._hand()
        return self._observe()

    def act(self, action):
        servo = self.servo
        setpoint, refused = self.interface.setpoint(
            action, np.ones(2), self._hand(), servo.joint_pos, servo.J_full, panda.JOINT_LIMITS
        )
        self.target = self.target if refused else setpoint.pose
        self.step(OPEN)
        return self._observe()


def _impedance(env):
    servo, (linear, angular) = env.servo, env.interface.stiffness
    servo.update()
    turn = orientation_error(env.target.rotation, servo.ref_ori_mat)
    force = linear * (env.target.position - servo.ref_pos) - 2 * linear**0.5 * servo.ref_pos_vel
    moment = angular * turn - 2 * angular**0.5 * servo.ref_ori_vel
    servo.torques = servo.J_full.T @ np.concatenate([force, moment]) + servo.torque_compensation
    servo.new_update = True
    return servo.torques
