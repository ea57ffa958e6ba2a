"""A task: scenes to draw from, and one physical success test."""

from __future__ import annotations

import dataclasses
import inspect
import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from actionschema.errors import InputError, require_positive, unknown
from actionschema.geometry import Pose
from actionschema.perception import ICP, DepthCameras, TruePoses
from actionschema.policies.grasps import natural_grasp
from actionschema.policies.interface import SkillInterface
from actionschema.policies.start import Start
from actionschema.robots import Arm
from actionschema.robots.physics import physics_preset
from actionschema.robots.scene import Layout, Scene
from actionschema.schemas.actions import describe
from actionschema.schemas.parameters import (
    Choice,
    Parameter,
    Range,
    Widening,
    find_parameters,
    substitute,
)
from actionschema.schemas.trials import Trial
from actionschema.tasks.reward import REWARDS
from actionschema.tasks.trials import PlainTrial, Setup, SimulatedTrial

if TYPE_CHECKING:
    from actionschema.robots.robot_model import RobotModel
    from actionschema.robots.simulated import SimulatedRobot

# Wide enough to reach anywhere in the bin and to clear what stands in it.
OPEN_INTERFACE = SkillInterface(
    workspace_low=(0.3, -0.25, 0.0), workspace_high=(0.8, 0.25, 0.35), observes_size=True
)
_OWN = ("control", "reward", "robot", "sensing")  # settings that every task has
_SENSING = {"true-poses": TruePoses, "depth": DepthCameras, "icp": ICP}
_MOST_IDLE = 16


@dataclass(frozen=True, eq=False)
class Task:
    """What a method is asked to do.

    scenes: `scenes(rng, **settings)` returns a `Scene` to simulate. Anything else that it
        returns is handed to the actions as their world, and no simulator is involved.
    success: `success(truth)` returns a bool or an `Outcome`; by default, `lifted`. For a world
        that is not simulated it receives the world, and by default the schema's steps decide.
    settings: keywords for `scenes`. A `Range` or `Choice` among them is drawn for each scene.
    time_limit: the seconds that a method may move for. Closing and lifting are always allowed.
    sensing: how objects are perceived, by every method alike; or "true-poses", "depth" or "icp".
    robot: an `Arm`, "robosuite:NAME" or "file.py[:name]", to take the Panda's place in each scene.
    interface: the observation and actions that end-to-end RL gets.
    randomization: settings that hold a `Widening`, which `randomized()` puts into effect.
    reward, control: for ablations of RL: one of `reward.REWARDS`, and of `interface.CONTROLS`.
    """

    scenes: Callable[..., Any]
    success: Callable[[Any], Any] | None = None
    _: KW_ONLY
    name: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    physics: str = "default"
    tick: float = 0.05
    time_limit: float | None = None
    sensing: TruePoses | DepthCameras | ICP | str = field(default_factory=TruePoses)
    interface: SkillInterface = OPEN_INTERFACE
    randomization: Mapping[str, Any] = field(default_factory=dict)
    reward: str = "dense"
    control: str = "compliant"
    robot: Arm | str | None = None
    source: str | None = None  # what `tasks.load` finds it by
    _idle_robots: dict[Layout, SimulatedRobot] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not callable(self.scenes):
            raise InputError("scenes must be a function: `lambda rng: Scene(...)`.")
        if not (self.success is None or callable(self.success)):
            raise InputError(f"success must be a function, not {self.success!r}.")
        object.__setattr__(self, "name", self.name or getattr(self.scenes, "__name__", "task"))
        physics_preset(self.physics)
        require_positive("tick", self.tick)
        if self.time_limit is not None:
            require_positive("time_limit", self.time_limit)
        self.interface.with_control(self.control)
        if isinstance(self.sensing, str) and self.sensing not in _SENSING:
            raise InputError(unknown("sensing", self.sensing, _SENSING))
        if self.reward not in REWARDS:
            raise InputError(unknown("reward", self.reward, REWARDS))
        for key in {*self.settings, *self.randomization} - {*self._keywords}:
            raise InputError(unknown(f"setting of {self.name}", key, [*self._keywords, *_OWN]))

    @property
    def _keywords(self) -> list[str]:
        return list(inspect.signature(self.scenes).parameters)[1:]

    @property
    def sensor(self) -> TruePoses | DepthCameras | ICP:
        return _SENSING[self.sensing]() if isinstance(self.sensing, str) else self.sensing

    @property
    def skill_interface(self) -> SkillInterface:
        return self.interface.with_control(self.control)

    @property
    def widening(self) -> dict[str, Widening]:
        """The settings that training opens by degrees, by path."""
        found = find_parameters(self.settings)
        return {path: each for path, each in found.items() if isinstance(each, Widening)}

    def randomized(self) -> Task:
        """With automatic domain randomization. A setting that was given keeps its value."""
        if not self.randomization:
            raise InputError(
                f"{self.name} declares no randomization. Give it randomization={{...}}, or write "
                "a setting as a Widening."
            )
        return self.configured(**{**self.randomization, **self.settings})

    def configured(self, physics: str | None = None, **settings: Any) -> Task:
        """A copy with other physics, scene settings, `reward`, `control`, `robot` or `sensing`."""
        if physics is None and not settings:
            return self
        own = {key: settings.pop(key) for key in settings.keys() & {*_OWN} - {*self._keywords}}
        return dataclasses.replace(
            self, physics=physics or self.physics, settings={**self.settings, **settings}, **own
        )

    def describe(self) -> dict[str, Any]:
        own = {k: v for k in _OWN if isinstance(v := getattr(self, k), str | Arm)}
        own = {k: v for k, v in own.items() if v != getattr(Task, k, None)}
        settings = json.loads(json.dumps({**self.settings, **own}, default=_as_data))
        return {
            "name": self.name,
            "settings": settings,
            "physics": self.physics,
            "tick": self.tick,
            "sensing": describe(self.sensor),
            "source": self.source,
        }

    def check(self) -> None:
        """Draw scenes, so that a bad setting is refused before any run folder is made."""
        self.draw(np.random.default_rng(0))
        for path, setting in find_parameters(self.settings).items():
            for end in (0, 1):
                self.draw(np.random.default_rng(0), {path: setting.value_at(end)})

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_idle_robots": {}}

    def draw(self, rng: np.random.Generator, values: Mapping[str, Any] | None = None) -> Any:
        """`values` pins some of the ranges, by path."""

        def drawn(path: str, parameter: Parameter) -> Any:
            return (values or {}).get(path, parameter.value_at(rng.random()))

        settings = {
            key: substitute(item, key, drawn) for key, item in sorted(self.settings.items())
        }
        scene = self.scenes(rng, **settings)
        if self.robot is None:
            return scene
        from actionschema.tasks.other_arms import with_arm

        return with_arm(scene, self.robot)

    def draw_scene(
        self, rng: np.random.Generator, values: Mapping[str, float] | None = None
    ) -> Scene:
        scene = self.draw(rng, values)
        if not isinstance(scene, Scene):
            raise InputError(f"RL needs a simulated Scene, and {self.name} gives {scene!r}.")
        if not isinstance(self.sensor, TruePoses):
            raise InputError(
                f"RL observes object poses at every step, and {self.name} senses through cameras. "
                "Give the task sensing=TruePoses(...), with as much noise as you expect."
            )
        return scene

    def start(self) -> Start:
        """With the mean posture."""
        scenes = self._samples()
        robot = _robot_of(scenes[0])
        joints = np.mean(
            [tuple(robot.home if s.joints is None else s.joints) for s in scenes], axis=0
        )
        square = all(math.cos(scene.objects[0].yaw) > math.sqrt(0.5) for scene in scenes)
        start = Start(tuple(joints.tolist()), square)
        if scenes[0].arm is None:
            return start
        from actionschema.robots.simulated import SimulatedRobot

        hand = SimulatedRobot(dataclasses.replace(scenes[0], joints=start.joints)).state.hand
        return start._replace(arm=robot.name, hand=tuple(hand.xyz_wxyz.tolist()))

    def symmetric(self) -> bool:
        """Whether a skill's actions work alike in a mirror through the base's x and z."""
        return self.skill_interface.symmetric and all(s.symmetric for s in self._samples())

    def _samples(self) -> list[Scene]:
        rng = np.random.default_rng(0)
        return [self.draw_scene(rng) for _ in range(100)]

    def goal_grasp(self, scene: Scene, rng: np.random.Generator) -> Pose:
        """The goal that RL is given: any one of the wanted grasps, or else a sensible one."""
        if scene.grasps:
            return scene.centred_grasps[rng.integers(len(scene.grasps))]
        return natural_grasp(scene.objects[0].extents, _robot_of(scene).hand.opening)

    @contextmanager
    def trial(
        self, rng: np.random.Generator, values: Mapping[str, float] | None = None
    ) -> Iterator[Trial]:
        scene = self.draw(rng, values)
        if isinstance(scene, Setup):
            with scene.trial(self) as trial:
                yield trial
            return
        if not isinstance(scene, Scene):
            yield PlainTrial(scene, self.success)
            return
        from actionschema.robots.simulated import SimulatedRobot

        robot = self._idle_robots.pop(scene.layout, None)
        robot = robot or SimulatedRobot(scene, physics_preset(self.physics), self.tick)
        robot.reset(scene, rng, self.time_limit or math.inf)
        try:
            yield SimulatedTrial(robot, self.sensor(robot, rng), self.success)
        finally:
            robot.hold_still()
            self._idle_robots[scene.layout] = robot
            if len(self._idle_robots) > _MOST_IDLE:
                del self._idle_robots[next(iter(self._idle_robots))]


def _robot_of(scene: Scene) -> RobotModel:
    from actionschema.robots.model import robot_model

    return robot_model(scene.layout)


def _as_data(setting: Any) -> Any:
    if isinstance(setting, Range | Choice):
        return dataclasses.asdict(setting)
    if isinstance(setting, Path):
        return str(setting)
    if isinstance(setting, Pose):
        return setting.xyz_wxyz.tolist()
    return setting.tolist() if isinstance(setting, np.ndarray | np.generic) else describe(setting)
