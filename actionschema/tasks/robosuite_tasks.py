"""A robosuite environment as a task, judged by its own success test."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionschema.controllers import World
from actionschema.errors import InputError, unknown
from actionschema.perception import Sighting, TruePoses
from actionschema.schemas import Outcome
from actionschema.tasks.task import Task
from actionschema.tasks.trials import LiveTrial, Setup

PREFIX = "robosuite:"
_SETTLING, _LASTING = 0.25, 0.5  # s before an episode; and for which a success must hold after it


def from_robosuite(env: Any) -> Task:
    """From an environment's name, a function that makes one, or the environment itself.

    A function is called after robosuite has been adapted to this MuJoCo, so it is the surest.
    """
    from actionschema.robots.robosuite_models import require_robot, robosuite

    names = list(robosuite().ALL_ENVIRONMENTS)
    if isinstance(env, str):
        if env not in names:
            raise InputError(unknown("robosuite environment", env, names))

        def scenes(
            rng: np.random.Generator, robot: str = "Panda", gripper: str = "default"
        ) -> Setup:
            require_robot(robot, gripper)
            return _Episode(functools.partial(_make, env, robot, gripper), rng)

        return Task(scenes, name=PREFIX + env, source=PREFIX + env)
    made = env() if callable(env) else env
    made = getattr(made, "unwrapped", made)
    if not hasattr(made, "_check_success"):
        raise InputError(f"{made!r} is not a robosuite environment.")
    return Task(lambda rng: _Episode(lambda: made, rng), name=PREFIX + type(made).__name__)


@functools.cache
def _make(name: str, robot: str, gripper: str) -> Any:
    from actionschema.robots.robosuite_models import robosuite

    if name.startswith("TwoArm"):
        raise InputError(f"{name} needs two arms, and a schema drives one.")
    return robosuite().make(
        name,
        robots=robot,
        gripper_types=gripper,
        has_offscreen_renderer=False,
        use_camera_obs=False,
    )


@dataclass(frozen=True)
class _Episode(Setup):
    environment: Callable[[], Any]
    rng: np.random.Generator

    @contextlib.contextmanager
    def trial(self, task: Task) -> Iterator[LiveTrial]:
        from actionschema.robots.robosuite_robot import RobosuiteRobot

        sensor = task.sensor
        if not isinstance(sensor, TruePoses) or task.physics != "default":
            raise InputError(
                f"{task.name} has robosuite's own physics, and senses true poses only."
            )
        env = self.environment()
        # Its samplers share this generator, so it is set in place.
        env.rng.bit_generator.state = self.rng.spawn(1)[0].bit_generator.state
        env.reset()
        robot = RobosuiteRobot(env, task.tick)

        def lasts(seconds: float) -> list[bool]:
            verdicts = []
            for _ in range(max(round(seconds / task.tick), 1)):
                robot.wait()
                verdicts.append(bool(env._check_success()))
            return verdicts

        def judge() -> Outcome:
            passed = all(lasts(_LASTING))
            return Outcome(passed, reason="" if passed else "robosuite's test says no")

        lasts(_SETTLING)
        try:
            poses = _Poses(robot, robot.objects(), sensor, self.rng)
            yield LiveTrial(World(robot, poses), judge, robot.state.time)
        finally:
            robot.hold_still()


@dataclass(frozen=True)
class _Poses:
    robot: Any
    objects: list[Any]
    sensor: TruePoses
    rng: np.random.Generator

    def locate(self) -> list[Sighting]:
        return [
            Sighting(self.sensor.disturb(self.robot.body_pose(body) @ box, self.rng), extents)
            for body, box, extents in self.objects
        ]
