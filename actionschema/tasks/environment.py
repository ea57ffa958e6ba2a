"""A task's RL view as Gymnasium goal environments: a native vector one, and a single one."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from actionschema.errors import InputError, require_count, unknown
from actionschema.geometry import Array, Pose
from actionschema.perception import TruePoses
from actionschema.policies.interface import Observation, checked_actions
from actionschema.robots.physics import physics_preset
from actionschema.robots.simulation import Simulation
from actionschema.tasks import reward
from actionschema.tasks.catalog import load
from actionschema.tasks.task import Task

REWARD_KEY = "floor_in_object"  # what the reward needs of a step's info
_RESET_OPTIONS = ("generators", "values")
_BOUND = 10.0  # on every observed number; an object that is knocked away stays well inside it


class GraspVectorEnv(VectorEnv):
    """Many worlds in one batch. Extra keywords are the task's settings.

    An episode ends only by truncation: at the horizon, or on a simulator fault (`info["fault"]`).
    """

    def __init__(
        self,
        num_envs: int = 1,
        task: Task | str = "occluded-grasp",
        *,
        threads: int = 1,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        if render_mode is not None:
            raise InputError(f"This environment does not render, so {render_mode!r} is not a mode.")
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.task = load(task, **settings)
        self.interface, self._reward = self.task.skill_interface, reward.REWARDS[self.task.reward]
        self.num_envs = require_count("num_envs", num_envs)
        sizes = {**self.interface.sizes, "achieved_goal": 7}
        self.single_observation_space = spaces.Dict(
            {key: spaces.Box(-_BOUND, _BOUND, (size,), np.float64) for key, size in sizes.items()}
        )
        self.single_action_space = spaces.Box(-1, 1, (self.interface.action_size,), np.float32)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        scene = self.task.draw_scene(np.random.default_rng(0))
        self.simulation = Simulation(
            physics_preset(self.task.physics),
            scene.layout,
            num_envs,
            threads=require_count("threads", threads),
            sensors=False,
        )
        self._generators: list[np.random.Generator] = []
        self._grasps = Pose(np.zeros((num_envs, 3)), np.zeros((num_envs, 3, 3)))
        self._extents, self._floors = np.zeros((num_envs, 3)), np.zeros(num_envs)
        self._gains = np.ones((num_envs, 2))
        self._steps, self._ended = np.zeros(num_envs, int), np.zeros(num_envs, bool)

    def compute_reward(self, achieved_goal: Array, desired_goal: Array, info: Any) -> Array:
        """The reward for any goal. `info` is a step's info, or a sequence of them."""
        floor = info[REWARD_KEY] if isinstance(info, Mapping) else [i[REWARD_KEY] for i in info]
        hand, grasp = Pose.from_xyz_wxyz(achieved_goal), Pose.from_xyz_wxyz(desired_goal)
        return self._reward(hand, grasp, np.asarray(floor, dtype=float, order="F"))

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """World i draws its scenes as a single environment with `seed + i` would.

        `options={"generators": [...]}` gives each world its own random generator instead, and
        `options={"values": [...]}` pins some of the task's ranges, by path, for this episode.
        """
        options = options or {}
        for key in options.keys() - _RESET_OPTIONS:
            raise InputError(unknown("reset option", key, _RESET_OPTIONS))
        if "generators" in options:
            self._generators = list(options["generators"])
        elif isinstance(seed, Sequence):
            self._generators = [np.random.default_rng(each) for each in seed]
        elif seed is not None:
            super().reset(seed=seed)
            self._generators = [np.random.default_rng(seed + i) for i in range(self.num_envs)]
        elif not self._generators:
            self._generators = self.np_random.spawn(self.num_envs)
        if len(self._generators) != self.num_envs:
            raise InputError(f"Give one seed or generator for each of the {self.num_envs} worlds.")
        self._restart(list(range(self.num_envs)), options.get("values"))
        observation, _, info = self._observe()
        return observation, info

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        if not self._generators:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        actions = checked_actions(actions, (self.num_envs, self.interface.action_size))
        ended = self._ended.copy()
        if not ended.all():
            self._command(actions)
            self.simulation.advance(self.interface.period)
            self._steps += 1
        if ended.any():
            self._restart(np.flatnonzero(ended).tolist())
        observation, rewards, info = self._observe()
        self._ended = (self._steps >= self.interface.horizon) | info["fault"]
        rewards[ended] = 0
        return observation, rewards, np.zeros(self.num_envs, bool), self._ended.copy(), info

    def _command(self, actions: Array) -> None:
        simulation, commands = self.simulation, self.simulation.commands
        setpoints, refused = self.interface.setpoint(
            actions,
            self._gains,
            simulation.hand(),
            simulation.qpos[:, : simulation.joints],
            simulation.jacobians(),
            simulation.robot.joint_limits,
        )
        kept = commands.numbers[refused]
        commands.write(setpoints, slice(None))
        commands.numbers[refused] = kept

    def _restart(
        self, worlds: list[int], values: Sequence[Mapping[str, float]] | None = None
    ) -> None:
        scenes = [
            self.task.draw_scene(self._generators[world], values[world] if values else None)
            for world in worlds
        ]
        self.simulation.reset(scenes, worlds)
        self._steps[worlds], self._ended[worlds] = 0, False
        for world, scene in zip(worlds, scenes, strict=True):
            grasp = self.task.goal_grasp(scene, self._generators[world])
            self._grasps.position[world] = grasp.position
            self._grasps.rotation[world] = grasp.rotation
            self._extents[world] = scene.objects[0].extents
            self._floors[world], self._gains[world] = scene.bin.floor_height, scene.action_gains

    def _sensed(self, true: Pose) -> Pose:
        """The objects' poses, as noisy as a schema would see them."""
        sensing = self.task.sensor
        if not (isinstance(sensing, TruePoses) and sensing.noisy):
            return true
        return Pose.stack([sensing.disturb(true[i], rng) for i, rng in enumerate(self._generators)])

    def _observe(self) -> tuple[Observation, Array, dict[str, Any]]:
        hand = self.simulation.hand()
        solid = Pose.from_xyz_wxyz(self.simulation.object_xyz_wxyz().copy())
        held, grasps = solid.inverse() @ hand, self._grasps
        floor, fault = reward.floor_in_object(solid, self._floors), self.simulation.faulted()
        info = {
            "is_success": reward.reached(held, grasps, floor) & ~fault,
            "position_error": held.distance_to(grasps),
            "angle_error": held.angle_to(grasps),
            REWARD_KEY: floor,
            "fault": fault,
        }
        info |= {f"_{key}": np.ones(self.num_envs, bool) for key in info}
        observation = self.interface.observe(hand, self._sensed(solid), self._extents, grasps)
        observation = {key: value.clip(-_BOUND, _BOUND) for key, value in observation.items()}
        return observation, self._reward(held, grasps, floor), info


class GraspEnv(gymnasium.Env):
    """One world of `GraspVectorEnv`."""

    def __init__(self, task: Task | str = "occluded-grasp", **settings: Any) -> None:
        self._worlds = GraspVectorEnv(1, task, **settings)
        self.task, self.compute_reward = self._worlds.task, self._worlds.compute_reward
        self.observation_space = self._worlds.single_observation_space
        self.action_space = self._worlds.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        options = {key: [value] for key, value in (options or {}).items()}
        options["generators"] = [self.np_random]
        observation, info = self._worlds.reset(options=options)
        return _first(observation), _first(info)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        actions = checked_actions(action, (self._worlds.interface.action_size,))[None]
        observation, rewards, _, truncated, info = self._worlds.step(actions)
        return _first(observation), float(rewards[0]), False, bool(truncated[0]), _first(info)


def _first(batch: Mapping[str, Array]) -> dict[str, Any]:
    return {
        key: values[0] if values.ndim > 1 else values[0].item()
        for key, values in batch.items()
        if not key.startswith("_")
    }
