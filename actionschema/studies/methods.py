"""Everything that can be evaluated, in one form: a way to play a trial, and what it cost."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.controllers import Grasp, Lift, Skill, World
from actionschema.errors import InputError
from actionschema.learners import FrozenLearner, Learner, runs
from actionschema.policies import Policy
from actionschema.policies.interface import SkillInterface
from actionschema.policies.policy import BEST_SO_FAR, shipped_policies
from actionschema.schemas import Action, Episode, Outcome, Schema, Step
from actionschema.schemas.actions import as_action
from actionschema.schemas.drawing import tallies
from actionschema.schemas.trials import Trial
from actionschema.studies.learning import open_run
from actionschema.tasks import Task, catalog

STEP_SECONDS = SkillInterface.period  # robot time is also counted in steps of this length
_FIRST_STAGE, _GROWTH = 4, 1.4  # trials; and the least ratio of one stage's cost to the last one's

Player = Callable[[Trial, int], Episode]  # given the trial and its number
Stages = Iterator[tuple[float, Player]]  # robot seconds of training so far, and the method then


@dataclass(frozen=True)
class Training:
    """What it took to get a method. What the skills of a schema took is counted apart."""

    episodes: int = 0
    robot_seconds: float = 0.0
    wall_seconds: float = 0.0
    skill_episodes: int = 0
    skill_robot_seconds: float = 0.0
    skill_wall_seconds: float = 0.0
    task: Mapping[str, Any] | None = None  # the one it was trained on, described
    findings: str = ""
    structure: Mapping[str, Any] | None = None  # of a schema that has practised
    tallies: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    play: Player
    identity: Any  # plain data that tells it from other methods
    training: Training = field(default_factory=Training)
    earlier: Callable[[], Stages] = field(default=lambda: iter(()))


def do_nothing(world: Any) -> Outcome:
    return Outcome(True)


def as_method(candidate: Any) -> Method:
    """From a learner, a fixed schema, a policy, an action, a run folder or a shipped skill."""
    folder = None
    if isinstance(candidate, str | os.PathLike):
        folder, candidate = Path(candidate).resolve(), open_stored(candidate)
    if isinstance(candidate, Method):
        return candidate
    if isinstance(candidate, Learner):
        return _of_learner(candidate)
    if isinstance(candidate, FrozenLearner):
        return Method(candidate.play, [candidate.schema.structure(), len(candidate.contexts)])
    if isinstance(candidate, Skill | Policy):
        return _of_skill(candidate if isinstance(candidate, Skill) else Skill(candidate), folder)
    if not isinstance(candidate, Schema):
        candidate = Schema("action", Step("done", as_action(candidate, "The method")))
    if candidate.parameters:
        raise InputError(
            f"{candidate.name} still has open choices: {', '.join(candidate.parameters)}. "
            "Let a Learner practise it, or pin them with fix()."
        )
    return _of_learner(Learner(candidate))


def open_stored(source: storage.PathLike, schema: Schema | None = None) -> Learner | Policy:
    run_file = Path(source) / storage.RUN_FILE
    stored = source not in shipped_policies() and run_file.exists()
    if stored and storage.read_document(run_file)["kind"] == runs.KIND:
        return open_run(source, schema)
    if schema is not None:
        raise InputError(f"{source} is not a learning run, so it takes no schema.")
    return Policy.load(source)


def own_task(source: str, stored: Learner | Policy) -> Task:
    """The task that a run was trained on. For a shipped skill, that task as it comes."""
    described = stored.task if isinstance(stored, Learner) else stored.training.get("task")
    if described is None:
        raise InputError(f"{source} names no task. Give one with --task.")
    if described.get("gym"):
        raise InputError(
            f"{source} was trained on {described['name']}, which has no robot to test."
        )
    if source in shipped_policies():
        return catalog.load(described["name"])
    return catalog.load_described(described)


def _of_learner(learner: Learner) -> Method:
    actions = (option.action for option in learner.schema.unfolded.all_options())
    skills = {a.policy.fingerprint: _training_of(a) for a in actions if isinstance(a, Skill)}
    trials = learner.trials
    training = Training(
        episodes=len(trials),
        robot_seconds=sum(trial.seconds for trial in trials),
        wall_seconds=learner.seconds,
        skill_episodes=sum(skill.episodes for skill in skills.values()),
        skill_robot_seconds=sum(skill.robot_seconds for skill in skills.values()),
        skill_wall_seconds=sum(skill.wall_seconds for skill in skills.values()),
        task=learner.task,
        findings=str(learner.explain()) if trials else "",
        structure=learner.schema.structure() if trials else None,
        tallies=tallies(trials),
    )
    identity = {**learner.identity(), "trials": len(trials), "task": learner.task}
    earlier = functools.partial(_earlier_learners, learner.restarted(learner.seed), list(trials))
    return Method(learner.freeze().play, identity, training, earlier)


def _earlier_learners(fresh: Learner, trials: list[Episode]) -> Stages:
    learner, count = fresh.restarted(fresh.seed), _FIRST_STAGE
    while count < len(trials):
        learner.resume(trials[len(learner.trials) : count])
        yield sum(trial.seconds for trial in learner.trials), learner.freeze().play
        count = round(count * _GROWTH)


class _Regardless(Action):
    """Closing and lifting follow every policy, and only the task's test says whether it worked."""

    inner: Action

    def verify(self, world: World) -> None:
        self.inner.verify(world)

    def run(self, world: World) -> Outcome:
        return Outcome(True, reason=self.inner.run(world).reason)


def then_lift(reach: Action) -> Schema:
    actions = {"acted": reach, "closed": Grasp(), "lifted": Lift()}
    return Schema("policy", *(Step(name, _Regardless(a)) for name, a in actions.items()))


def _of_skill(skill: Skill, folder: Path | None) -> Method:
    identity = skill.policy.fingerprint + (f" by {skill.selection}" if skill.selection else "")
    paths = sorted(folder.glob(f"{BEST_SO_FAR}/*.safetensors")) if folder else []
    steps = skill.policy.training.get("steps", 0)
    stages: list[tuple[int, Policy]] = []
    for path in paths:
        if (_GROWTH * stages[-1][0] if stages else 0) <= int(path.stem) < steps:
            stages.append((int(path.stem), Policy.load(path)))

    def earlier() -> Stages:
        return ((step * skill.interface.period, _player(Skill(then))) for step, then in stages)

    return Method(_player(skill), identity, _training_of(skill), earlier)


def _player(skill: Skill) -> Player:
    return Learner(then_lift(skill)).freeze().play


def _training_of(skill: Skill) -> Training:
    record, interface = skill.policy.training, skill.interface
    return Training(
        episodes=record.get("steps", 0) // interface.horizon,
        robot_seconds=record.get("steps", 0) * interface.period,
        wall_seconds=record.get("seconds", 0.0),
        task=record.get("task"),
    )
