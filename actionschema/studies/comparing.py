"""Trains what still needs training, then tests every method on the same scenes."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.errors import InputError, require_count, require_number
from actionschema.studies import entrants
from actionschema.studies.cluster import FolderJob, on_cluster
from actionschema.studies.comparison import KIND, TARGET, Comparison, Place, SeedResult
from actionschema.studies.entrants import SAC, Budget, Entrant
from actionschema.studies.evaluating import Evaluation, play_scenes
from actionschema.studies.progress import Progress, silent
from actionschema.studies.workers import as_finished
from actionschema.tasks import Task, load
from actionschema.tasks.conditions import conditions

CURVE_SCENES = 20  # for each earlier stage of a method's training


@dataclasses.dataclass(frozen=True)
class Study:
    task: Task
    entrants: Mapping[str, Entrant]
    episodes: int
    seeds: tuple[int, ...]
    budget: Budget
    target: float

    @classmethod
    def plan(
        cls,
        task: Task | str,
        methods: Mapping[str, Any],
        episodes: int,
        seeds: int | Iterable[int],
        trials: int,
        steps: int,
        target: float = TARGET,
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
            {
                str(name): entrants.as_entrant(method, task, numbers)
                for name, method in methods.items()
            },
            require_count("episodes", episodes),
            numbers,
            Budget(require_count("trials", trials), require_count("steps", steps)),
            require_number("target", target, at_least=0, at_most=1),
        )

    def identity(self) -> dict[str, Any]:
        methods = self.entrants.items()
        return {
            "task": self.task.describe(),
            "conditions": conditions(self.task),
            "order": list(self.entrants),
            "methods": {name: entrants.describe(each, self.budget) for name, each in methods},
            "episodes": self.episodes,
            "seeds": self.seeds,
        }

    def run(
        self,
        out: storage.PathLike | None,
        workers: int,
        ray: str | None,
        films: bool,
        progress: Progress,
    ) -> Comparison:
        with (
            storage.folder_or_temporary(out) as folder,
            storage.claim_run(folder, KIND, self.identity(), {"target": self.target}),
        ):
            names = list(self.entrants)
            places = [Place(index, seed) for index in range(len(names)) for seed in self.seeds]
            pending = [place for place in places if not (folder / place.result).exists()]
            # The longest jobs go first, so that no worker is left alone with one at the end.
            pending.sort(key=lambda place: not isinstance(self.entrants[names[place.method]], SAC))
            finished = len(places) - len(pending)
            progress("comparing", finished, len(places))
            for index in self._finish(pending, folder, workers, ray, progress):
                place, finished = pending[index], finished + 1
                success = SeedResult.read(folder / place.result).evaluation.success
                progress(
                    "comparing", finished, len(places), f"{names[place.method]}: {success:.0%}"
                )
            comparison = Comparison.load(folder)
            if out is not None:
                comparison.export(folder, films)
            return comparison

    def _finish(
        self, places: list[Place], folder: Path, workers: int, ray: str | None, progress: Progress
    ) -> Iterator[int]:
        # A progress bar cannot cross into a worker process.
        inner = progress if not ray and 1 in (workers, len(places)) else silent
        works = [functools.partial(self._run_one, place, inner) for place in places]
        if ray and places:
            pairs = zip(works, places, strict=True)
            jobs = [FolderJob(work, f"{place.run}/**/*", place.result) for work, place in pairs]
            return on_cluster(jobs, folder, ray)
        here = [functools.partial(work, folder) for work in works]
        return (index for index, _ in as_finished(here, workers))

    def _run_one(self, place: Place, progress: Progress, folder: Path) -> None:
        if (folder / place.result).exists():
            return
        task, seed, entrant = self.task, place.seed, list(self.entrants.values())[place.method]
        method = entrants.trained(entrant, task, self.budget, seed, folder / place.run, progress)
        scenes = range(self.episodes)
        tested = Evaluation(play_scenes(method.play, task, seed, scenes, folder / place.tests))
        curve = [
            (seconds, Evaluation(play_scenes(player, task, seed, scenes[:CURVE_SCENES])).success)
            for seconds, player in method.earlier()
        ]
        curve.append((method.training.robot_seconds, tested.success))
        SeedResult(method.training, tested, curve).write(folder / place.result)


def compare(
    task: Task | str,
    methods: Mapping[str, Any],
    episodes: int = 100,
    *,
    seeds: int | Iterable[int] = 1,
    trials: int = 80,
    steps: int = 100_000,
    target: float = TARGET,
    out: storage.PathLike | None = None,
    films: bool = True,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Test named methods on the same scenes, `episodes` of them for each seed.

    A method is anything that `evaluate` takes, or is trained here once a seed: a schema with open
    choices or a new `Learner`, for `trials` trials; `SAC`, until solved or for `steps` steps.
    A run folder with "{seed}" in its path names one finished run for each seed.
    `target` is the success rate whose cost is reported. With `out`, finished work is kept and never
    redone, and the folder gets the report, tables, figures and films. `ray` is a cluster's address.
    """
    study = Study.plan(task, methods, episodes, seeds, trials, steps, target)
    return study.run(out, workers, ray, films, progress)
