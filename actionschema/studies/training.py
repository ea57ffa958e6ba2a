"""Trains a policy for a task with SAC, keeping the best one on validation scenes."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from actionschema import storage
from actionschema.errors import InputError, require_count
from actionschema.learners.sac import SACSettings
from actionschema.policies import Policy
from actionschema.schemas import Schema
from actionschema.studies.progress import Progress, silent
from actionschema.studies.sac import gym_arena
from actionschema.studies.sac.gym_arena import GymTask
from actionschema.studies.sac.teaching import require_teachable
from actionschema.studies.workers import available_cores
from actionschema.tasks import Task, load
from actionschema.tasks.conditions import conditions

KIND = "training run"
Trainable = Task | GymTask | gymnasium.Env | str


def load_trainable(task: Trainable, **settings: Any) -> Task | GymTask:
    """A task, or any other goal environment: itself, or "gym:ID" with keywords for `make`."""
    if isinstance(task, GymTask):
        return task
    if isinstance(task, gymnasium.Env):
        own = getattr(task.unwrapped, "task", None)
        return own if isinstance(own, Task) and _unchanged(task) else GymTask(task)
    if isinstance(task, str) and task.startswith(gym_arena.PREFIX):
        return GymTask(task, **{k: value for k, value in settings.items() if value is not None})
    return load(task, **settings)


def _unchanged(env: gymnasium.Env) -> bool:
    """Whether its only wrappers are the checks that `gymnasium.make` adds."""
    checks = (gymnasium.wrappers.OrderEnforcing, gymnasium.wrappers.PassiveEnvChecker)
    return env is env.unwrapped or (isinstance(env, checks) and _unchanged(env.env))


def settings_of(out: storage.PathLike | None) -> SACSettings:
    """Those that a stored run was begun with, or else the defaults."""
    if out is None or not (Path(out) / storage.RUN_FILE).exists():
        return SACSettings()
    return SACSettings(**storage.read_document(Path(out) / storage.RUN_FILE, KIND)["sac"])


def run_identity(
    task: Task | GymTask, seed: int, settings: SACSettings, teacher: Schema | None
) -> dict[str, Any]:
    return {
        "task": task.describe(),
        "conditions": conditions(task) if isinstance(task, Task) else None,
        "seed": seed,
        "sac": dataclasses.asdict(settings),
        "teacher": teacher and teacher.structure(),
    }


def train(
    task: Trainable,
    steps: int | None = None,
    seed: int = 0,
    *,
    teacher: Schema | None = None,
    settings: SACSettings | None = None,
    until_solved: bool = False,
    out: storage.PathLike | None = None,
    workers: int | None = None,
    device: str = "cpu",
    progress: Progress = silent,
) -> Policy:
    """Train until solved, or for `steps` steps, rounded up to a whole round of episodes.

    `task` may also be any Gymnasium goal environment. With `until_solved`, `steps` is only a limit.
    A `teacher` first finds ways to the grasp, whose trials seed SAC. Its steps are counted too.
    With `out`, the run is saved as it goes, and the same call resumes or extends it.
    `workers` is the number of simulation threads, and changes no result.
    """
    chosen, settings = load_trainable(task), settings or settings_of(out)
    seed = require_count("seed", seed, at_least=0)
    steps = None if steps is None else require_count("steps", steps)
    threads = available_cores() if workers is None else require_count("workers", workers)
    if isinstance(chosen, Task):
        chosen.check()
        chosen.draw_scene(np.random.default_rng(0))
    if teacher is not None:
        if not isinstance(chosen, Task):
            raise InputError(f"A schema teaches through a robot, and {chosen.name} is no Task.")
        require_teachable(teacher, chosen)

    from actionschema.learners.sac.agent import require_device
    from actionschema.studies.sac.run import TrainingRun

    require_device(device)
    with (
        storage.folder_or_temporary(out) as folder,
        storage.claim_run(folder, KIND, run_identity(chosen, seed, settings, teacher)),
        _one_torch_thread(),
    ):
        run = TrainingRun(chosen, seed, settings, teacher, folder, threads, device)
        return run.until(steps, progress, until_solved or steps is None)


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """Networks this small gain little from more, and the thread count would change the result."""
    import torch
    from threadpoolctl import threadpool_limits

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(before)
