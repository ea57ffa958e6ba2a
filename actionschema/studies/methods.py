"""Everything that can be evaluated, in one form: a way to play a trial, and what it cost."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.controllers import Grasp, Lift, Skill, World
from actionschema.errors import InputError
from actionschema.learners import FrozenLearner, Learner, runs
from actionschema.policies import Policy
from actionschema.policies.interface import SkillInterface
from actionschema.policies.policy import shipped_policies
from actionschema.schemas import Action, Episode, Outcome, Schema, Step
from actionschema.schemas.actions import as_action
from actionschema.schemas.trials import Trial
from actionschema.studies.learning import open_run
from actionschema.tasks import Task, catalog

STEP_SECONDS = SkillInterface.period  # robot time is also counted in steps of this length


@dataclass(frozen=True)
class Training:
    """What it took to get a method."""

    episodes: int = 0
    robot_seconds: float = 0.0
    wall_seconds: float = 0.0
    skill_robot_seconds: float = 0.0  # spent on the skills that a schema uses, counted apart
    task: str | None = None  # the one it was trained on
    curve: Sequence[tuple[float, float]] = ()  # robot seconds so far, and success then
    findings: str = ""


@dataclass(frozen=True)
class Method:
    play: Callable[[Trial, int], Episode]  # given the trial and its number
    identity: Any  # plain data that tells it from other methods
    training: Training = field(default_factory=Training)


def do_nothing(world: Any) -> Outcome:
    return Outcome(True)


def as_method(candidate: Any) -> Method:
    """From a learner, a fixed schema, a policy, an action, a run folder or a shipped skill."""
    if isinstance(candidate, str | os.PathLike):
        candidate = open_stored(candidate)
    if isinstance(candidate, Method):
        return candidate
    if isinstance(candidate, Learner):
        return _of_learner(candidate)
    if isinstance(candidate, FrozenLearner):
        return Method(candidate.play, [candidate.schema.structure(), len(candidate.contexts)])
    if isinstance(candidate, Skill | Policy):
        return _of_skill(candidate if isinstance(candidate, Skill) else Skill(candidate))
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
    if source in shipped_policies():
        return catalog.load(described["name"])
    return catalog.load_described(described)


def _of_learner(learner: Learner) -> Method:
    elapsed, curve = 0.0, []
    for index, trial in enumerate(learner.trials):
        elapsed += trial.seconds
        recent = learner.trials[max(index - 9, 0) : index + 1]
        curve.append((elapsed, sum(episode.succeeded for episode in recent) / len(recent)))
    actions = (option.action for option in learner.schema.unfolded.all_options())
    skills = {a.policy.fingerprint: a for a in actions if isinstance(a, Skill)}
    training = Training(
        episodes=len(learner.trials),
        robot_seconds=elapsed,
        wall_seconds=learner.seconds,
        skill_robot_seconds=sum(map(_robot_seconds, skills.values())),
        task=learner.task["name"] if learner.task else None,
        curve=curve,
        findings=str(learner.explain()) if learner.trials else "",
    )
    identity = {**learner.identity(), "trials": len(learner.trials), "task": learner.task}
    return Method(learner.freeze().play, identity, training)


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


def _of_skill(skill: Skill) -> Method:
    record, interface = skill.policy.training, skill.interface
    training = Training(
        episodes=record.get("steps", 0) // interface.horizon,
        robot_seconds=_robot_seconds(skill),
        wall_seconds=record.get("seconds", 0.0),
        task=record.get("task", {}).get("name"),
        curve=[(r["steps"] * interface.period, r["reached"]) for r in record.get("history", ())],
    )
    identity = skill.policy.fingerprint + (f" by {skill.selection}" if skill.selection else "")
    return Method(Learner(then_lift(skill)).freeze().play, identity, training)


def _robot_seconds(skill: Skill) -> float:
    return skill.policy.training.get("steps", 0) * skill.interface.period
