"""Trains a policy for a task with SAC, keeping the best one on validation scenes."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from actionschema import storage
from actionschema.errors import require_count
from actionschema.learners.sac import SACSettings
from actionschema.policies import Policy
from actionschema.schemas import Schema
from actionschema.studies.progress import Progress, silent
from actionschema.studies.teaching import reaching_part
from actionschema.studies.workers import available_cores
from actionschema.tasks import Task, load

KIND = "training run"


def run_identity(
    task: Task, seed: int, settings: SACSettings, teacher: Schema | None
) -> dict[str, Any]:
    return {
        "task": task.describe(),
        "seed": seed,
        "sac": dataclasses.asdict(settings),
        "teacher": teacher and teacher.structure(),
    }


def train(
    task: Task | str,
    steps: int | None = None,
    seed: int = 0,
    *,
    teacher: Schema | None = None,
    settings: SACSettings | None = None,
    out: storage.PathLike | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Policy:
    """Train until solved, or for `steps` steps, rounded up to a whole round of episodes.

    A `teacher` first finds ways to the grasp, whose trials seed SAC. Its steps are counted too.
    With `out`, the run is saved as it goes, and the same call resumes or extends it.
    `workers` is the number of simulation threads, and changes no result.
    """
    task, settings = load(task), settings or SACSettings()
    seed = require_count("seed", seed, at_least=0)
    steps = None if steps is None else require_count("steps", steps)
    threads = available_cores() if workers is None else require_count("workers", workers)
    if teacher is not None:
        reaching_part(teacher)
    task.draw_scene(np.random.default_rng(0))
    with (
        storage.folder_or_temporary(out) as folder,
        storage.claim_run(folder, KIND, run_identity(task, seed, settings, teacher)),
        _one_torch_thread(),
    ):
        from actionschema.studies.training_run import TrainingRun

        return TrainingRun(task, seed, settings, teacher, folder, threads).until(steps, progress)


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
