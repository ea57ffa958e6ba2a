"""The methods of a comparison: ready ones, and ones that it trains once a seed."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from actionschema.learners import Learner
from actionschema.learners.sac import SACSettings
from actionschema.schemas import Schema
from actionschema.studies.learning import learn
from actionschema.studies.methods import Method, as_method
from actionschema.studies.progress import Progress
from actionschema.studies.sac.teaching import require_teachable
from actionschema.studies.training import train
from actionschema.tasks import Task


@dataclasses.dataclass(frozen=True)
class SAC:
    """End-to-end RL, for `compare` to train on its task: from scratch, or taught by a schema."""

    teacher: Schema | None = None
    settings: SACSettings = dataclasses.field(default_factory=SACSettings)


@dataclasses.dataclass(frozen=True)
class Budget:
    trials: int  # for a schema
    steps: int  # at most, for SAC


Entrant = Method | Learner | SAC | dict[int, Method]  # the last has one for each seed


def as_entrant(method: Any, task: Task, seeds: Sequence[int] = ()) -> Entrant:
    if isinstance(method, str | os.PathLike) and "{seed}" in str(method):
        return {seed: as_method(str(method).replace("{seed}", str(seed))) for seed in seeds}
    if isinstance(method, Schema) and method.parameters:
        method = Learner(method)
    if isinstance(method, Learner):
        learns = method.schema.parameters and method.strategy.name != "random"
        return method if learns and not method.trials else as_method(method)
    if isinstance(method, SACSettings):
        method = SAC(settings=method)
    if not isinstance(method, SAC):
        return as_method(method)
    task.start()
    if method.teacher is not None:
        require_teachable(method.teacher, task)
    return method


def describe(entrant: Entrant, budget: Budget) -> Any:
    if isinstance(entrant, Learner):
        return {**entrant.identity(), "trials": budget.trials}
    if isinstance(entrant, SAC):
        teacher = {"teacher": entrant.teacher.structure()} if entrant.teacher else {}
        return {"sac": dataclasses.asdict(entrant.settings), "steps": budget.steps, **teacher}
    if isinstance(entrant, dict):
        return [method.identity for method in entrant.values()]
    return entrant.identity


def trained(
    entrant: Entrant, task: Task, budget: Budget, seed: int, folder: Path, progress: Progress
) -> Method:
    if isinstance(entrant, Learner):
        learner = entrant.restarted(seed)
        return as_method(learn(learner, task, budget.trials, folder, progress=progress))
    if isinstance(entrant, SAC):
        train(
            task,
            budget.steps,
            seed,
            teacher=entrant.teacher,
            settings=entrant.settings,
            until_solved=True,
            out=folder,
            workers=1,
            progress=progress,
        )
        return as_method(folder)
    return entrant[seed] if isinstance(entrant, dict) else entrant
