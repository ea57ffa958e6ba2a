"""A schema teaches SAC: the learner finds instantiations that work, through the skill's actions."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from actionschema.controllers import Home, RobotAction, Skill, World
from actionschema.controllers.basis import Composite
from actionschema.errors import InputError, OutOfTime, SchemaError
from actionschema.geometry import Array
from actionschema.learners import Learner
from actionschema.learners.sac.arena import Rollout
from actionschema.policies.adapter import SkillRobot
from actionschema.policies.grasps import grasp_margin
from actionschema.robots import Impedance
from actionschema.schemas import Outcome, Schema, Step
from actionschema.studies.progress import Progress
from actionschema.tasks import Task, reward
from actionschema.tasks.trials import SimulatedTrial

_WANTED, _MOST_TRIALS = 20, 150  # successful trials, and trials of any kind
_LINGERING = 6  # steps
_NOISE = 0.03  # on each action, so that the policy sees corrections too


def reaching_part(schema: Schema) -> Schema:
    """The steps before the fingers first move. A trained skill is left out: it is no teacher."""
    if not isinstance(schema, Schema):
        raise InputError(f"A teacher must be a Schema, not {schema!r}.")
    steps: list[Step] = []
    for step in schema.steps:
        usable = {
            name: item for name, item in step.alternatives.items() if not _has(item, _is_skill)
        }
        if not usable or any(_has(item, _moves_fingers) for item in usable.values()):
            break
        steps.append(step.with_alternatives(usable))
    if not steps:
        raise SchemaError(f"{schema.name} cannot teach: it has no step before the fingers move.")
    part = Schema(schema.name, *steps)
    known = part.unfolded.parameters
    return part.fix({path: value for path, value in schema.pinned.items() if path in known})


def require_teachable(schema: Schema, task: Task) -> None:
    for option in reaching_part(schema).unfolded.all_options():
        laws = option.action.laws if isinstance(option.action, RobotAction) else frozenset()
        if laws - {Impedance.law} or isinstance(option.action, Home):
            raise SchemaError(
                f"{schema.name} cannot teach: {option.path} moves joints, and a skill's actions "
                "move only the hand's pose."
            )
    if task.skill_interface.law != Impedance.law:
        raise InputError(
            f"A schema moves the hand's pose, so it cannot teach {task.control} control."
        )


def _has(item: Any, test: Any) -> bool:
    if isinstance(item, Schema):
        return any(_has(option.action, test) for option in item.unfolded.all_options())
    return any(map(test, item.members if isinstance(item, Composite) else [item]))


def _is_skill(action: Any) -> bool:
    return isinstance(action, Skill)


def _moves_fingers(action: Any) -> bool:
    return isinstance(action, RobotAction) and action.moves_fingers


class _Lesson:
    """A trial in which the robot moves only by the skill's actions, each of them recorded."""

    def __init__(self, task: Task, trial: SimulatedTrial, rng: np.random.Generator) -> None:
        self._task, self._trial, self.kind = task, trial, trial.kind
        self._grasp = task.goal_grasp(trial.robot.scene, rng)
        robot = SkillRobot(
            trial.robot,
            task.skill_interface,
            trial.world.action_gains,
            self._record,
            lambda: rng.normal(0, _NOISE, 6),
        )
        self.world = World(robot, trial.world.poses, (self._grasp,) if trial.world.grasps else ())
        self._rows: list[tuple[Any, ...]] = []
        self._record(np.zeros(6))
        self.reached = False

    @property
    def seconds(self) -> float:
        return self._trial.seconds

    def judge(self) -> Outcome:
        robot = self._trial.robot
        held = robot.object_pose().inverse() @ robot.state.hand
        self.reached = bool(reward.reached(held, self._grasp, self._rows[-1][-1]))
        if self.reached:
            # An episode does not end at the grasp, so the policy must be shown how to stay there.
            with contextlib.suppress(OutOfTime):
                for _ in range(_LINGERING):
                    self.world.robot.send(Impedance(robot.object_pose() @ self._grasp))
        return Outcome(self.reached, float(grasp_margin(held, self._grasp)), "missed the grasp")

    def recording(self) -> None:
        return None

    def rollout(self) -> Rollout:
        observations, achieved, actions, floors = map(np.array, zip(*self._rows, strict=True))
        return Rollout(observations, achieved, self._grasp.xyz_wxyz, actions[1:], floors[1:])

    def _record(self, action: Array) -> None:
        robot, (seen, *_) = self._trial.robot, self._trial.world.poses.locate()
        observed = self._task.interface.observe(
            robot.state.hand, seen.pose, seen.extents, self._grasp
        )
        floor = reward.floor_in_object(robot.object_pose(), np.array(robot.scene.bin.floor_height))
        self._rows.append((observed["observation"], observed["achieved_goal"], action, floor))


@dataclasses.dataclass
class _Classroom:
    task: Task
    lessons: list[tuple[Rollout, bool]] = dataclasses.field(default_factory=list)

    def describe(self) -> dict[str, Any]:
        return self.task.describe()

    @contextlib.contextmanager
    def trial(self, rng: np.random.Generator) -> Iterator[_Lesson]:
        starts = {path: setting.start for path, setting in self.task.widening.items()}
        with self.task.trial(rng, starts) as trial:
            if not isinstance(trial, SimulatedTrial):
                raise InputError(
                    f"Teaching needs a simulated Scene, and {self.task.name} has none."
                )
            lesson = _Lesson(self.task, trial, rng)
            yield lesson
            self.lessons.append((lesson.rollout(), lesson.reached))


def teach(
    schema: Schema, task: Task, seed: int, budget: int, progress: Progress
) -> list[tuple[Rollout, bool]]:
    """Every trial that the teacher ran, and whether it reached the grasp."""
    learner, classroom = Learner(reaching_part(schema), seed), _Classroom(task)
    lessons = classroom.lessons
    while len(lessons) < _MOST_TRIALS and (won := sum(ok for _, ok in lessons)) < _WANTED:
        if sum(len(rollout.actions) for rollout, _ in lessons) >= budget:
            break
        progress(f"{schema.name} teaches", won, _WANTED, f"{len(lessons)} trials")
        if learner.practice(classroom, 1)[0].fault:
            lessons[-1] = (lessons[-1][0]._replace(actions=np.empty((0, 6))), False)
    return [(rollout, reached) for rollout, reached in lessons if len(rollout.actions)]
