"""Trains what still needs training, then tests every method on the same scenes."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.errors import InputError, require_count
from actionschema.learners import Learner
from actionschema.learners.sac import SACSettings
from actionschema.schemas import Schema
from actionschema.studies.comparison import KIND, REPORT_FILE, Comparison, SeedResult, result_path
from actionschema.studies.evaluating import evaluate_method
from actionschema.studies.learning import learn
from actionschema.studies.methods import Method, as_method
from actionschema.studies.progress import Progress, silent
from actionschema.studies.training import train
from actionschema.studies.workers import run_jobs
from actionschema.tasks import Task, load

Entrant = Method | Learner | SACSettings  # the last two are still to be trained


@dataclasses.dataclass(frozen=True)
class Study:
    task: Task
    entrants: Mapping[str, Entrant]
    episodes: int
    seeds: tuple[int, ...]
    trials: int
    steps: int

    @classmethod
    def plan(
        cls,
        task: Task | str,
        methods: Mapping[str, Any],
        episodes: int,
        seeds: int | Iterable[int],
        trials: int,
        steps: int,
    ) -> Study:
        if not isinstance(methods, Mapping) or not methods:
            raise InputError('Give the methods by name: {"schema": learner, "end-to-end": policy}.')
        listed = seeds if isinstance(seeds, Iterable) else range(require_count("seeds", seeds))
        numbers = tuple(require_count("A seed", seed, at_least=0) for seed in listed)
        if not numbers or len(set(numbers)) < len(numbers):
            raise InputError(f"seeds must be a count, or distinct numbers, not {seeds!r}.")
        task = load(task)
        task.check()
        return cls(
            task,
            {str(name): _entrant(method) for name, method in methods.items()},
            require_count("episodes", episodes),
            numbers,
            require_count("trials", trials),
            require_count("steps", steps),
        )

    def identity(self) -> dict[str, Any]:
        return {
            "task": self.task.describe(),
            "order": list(self.entrants),
            "methods": {name: self._describe(entrant) for name, entrant in self.entrants.items()},
            "episodes": self.episodes,
            "seeds": self.seeds,
        }

    def run(self, out: storage.PathLike | None, workers: int, progress: Progress) -> Comparison:
        with (
            storage.folder_or_temporary(out) as folder,
            storage.claim_run(folder, KIND, self.identity()),
        ):
            pending = [
                (name, seed, path)
                for index, name in enumerate(self.entrants)
                for seed in self.seeds
                if not (path := result_path(folder, index, seed)).exists()
            ]
            # A progress bar cannot cross into a worker process.
            inner = progress if workers == 1 or len(pending) == 1 else silent
            jobs = [functools.partial(self._run_one, *job, inner) for job in pending]
            progress("comparing", 0, len(jobs))
            for done, result in enumerate(run_jobs(jobs, workers)):
                name, _, path = pending[done]
                result.write(path)
                progress(
                    "comparing", done + 1, len(jobs), f"{name}: {result.evaluation.success:.0%}"
                )
            comparison = Comparison.load(folder)
            if out is not None:
                comparison.report(folder / REPORT_FILE)
            return comparison

    def _run_one(self, name: str, seed: int, result: Path, progress: Progress) -> SeedResult:
        trained: Any = self.entrants[name]
        folder = result.with_name(f"seed-{seed}")
        if isinstance(trained, Learner):
            learner = trained.restarted(seed)
            trained = learn(learner, self.task, self.trials, folder, progress=progress)
        elif isinstance(trained, SACSettings):
            trained = train(
                self.task,
                self.steps,
                seed,
                settings=trained,
                out=folder,
                workers=1,
                progress=progress,
            )
        method = as_method(trained)
        evaluation = evaluate_method(method, self.task, self.episodes, seed, 1, progress)
        return SeedResult(method.training, evaluation)

    def _describe(self, entrant: Entrant) -> Any:
        if isinstance(entrant, Learner):
            return {**entrant.identity(), "trials": self.trials}
        if isinstance(entrant, SACSettings):
            return {"sac": dataclasses.asdict(entrant), "steps": self.steps}
        return entrant.identity


def _entrant(method: Any) -> Entrant:
    if isinstance(method, Schema) and method.parameters:
        method = Learner(method)
    if isinstance(method, Learner):
        learns = method.schema.parameters and method.strategy.name != "random"
        return method if learns and not method.trials else as_method(method)
    return method if isinstance(method, SACSettings) else as_method(method)


def compare(
    task: Task | str,
    methods: Mapping[str, Any],
    episodes: int = 100,
    *,
    seeds: int | Iterable[int] = 1,
    trials: int = 80,
    steps: int = 100_000,
    out: storage.PathLike | None = None,
    workers: int = 1,
    progress: Progress = silent,
) -> Comparison:
    """Test named methods on the same scenes, `episodes` of them for each seed.

    A method is anything that `evaluate` takes, or is trained here once a seed: a schema with open
    choices or a new `Learner`, for `trials` trials; `SACSettings`, for `steps` steps. With `out`,
    finished work is kept and never redone, and the folder gets an HTML report.
    """
    return Study.plan(task, methods, episodes, seeds, trials, steps).run(out, workers, progress)
