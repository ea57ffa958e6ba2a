"""The result of a comparison, as plain data that needs none of the user's code."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median_high
from typing import Any, NamedTuple

from actionschema import storage
from actionschema.errors import StorageError
from actionschema.learners.runs import recording_path
from actionschema.robots.recording import Recording
from actionschema.schemas import Episode
from actionschema.studies import statistics
from actionschema.studies.evaluating import Evaluation
from actionschema.studies.methods import STEP_SECONDS, Training

KIND = "comparison"
REPORT_FILE = "report.html"
TARGET = 0.9


class Place(NamedTuple):
    """Where one method's seed lies in the folder. Names are the user's text, so it is numbered."""

    method: int
    seed: int

    @property
    def result(self) -> str:
        return f"method-{self.method}/result-{self.seed}.json"

    @property
    def run(self) -> str:
        return f"method-{self.method}/seed-{self.seed}"

    @property
    def tests(self) -> str:
        return f"method-{self.method}/tests-{self.seed}"


@dataclass(frozen=True)
class SeedResult:
    training: Training
    evaluation: Evaluation
    curve: Sequence[tuple[float, float]]  # robot seconds of training, and success after them
    curve_is_tested: bool = True  # or else it is what training saw

    def cost_to_reach(self, target: float) -> float:
        """Robot seconds; infinite if it never did."""
        points = self.curve if self.curve_is_tested else ()
        points = points or [(self.training.robot_seconds, self.evaluation.success)]
        return next((seconds for seconds, success in points if success >= target), math.inf)

    def write(self, path: Path) -> None:
        document = {
            "training": dataclasses.asdict(self.training),
            "trials": [trial.to_dict() for trial in self.evaluation.trials],
            "curve": self.curve,
        }
        storage.write_document(path, "result", document)

    @classmethod
    def read(cls, path: Path) -> SeedResult:
        stored = storage.read_document(path, "result")
        tested = Evaluation([Episode.from_dict(row) for row in stored["trials"]])
        training = Training(**stored["training"])
        return cls(training, tested, stored["curve"], stored.get("curve_is_tested", True))


class Sample(NamedTuple):
    seed: int
    number: int
    episode: Episode
    recording: Recording


@dataclass(frozen=True)
class MethodResult:
    """One method over all seeds. Costs are means over the seeds."""

    seeds: Sequence[SeedResult]
    samples: Mapping[str, Sample]  # its first "success" and its first "failure", for filming

    @functools.cached_property
    def pooled(self) -> Evaluation:
        return Evaluation([trial for seed in self.seeds for trial in seed.evaluation.trials])

    @property
    def success(self) -> float:
        return self.pooled.success

    @property
    def outcomes(self) -> list[list[bool]]:
        return [[trial.succeeded for trial in seed.evaluation.trials] for seed in self.seeds]

    @property
    def interval(self) -> tuple[float, float]:
        return statistics.seed_interval([*map(sum, self.outcomes)], len(self.outcomes[0]))

    def cost(self, name: str) -> float:
        return fmean(getattr(seed.training, name) for seed in self.seeds)

    def costs_to_reach(self, target: float) -> list[float]:
        return [seed.cost_to_reach(target) for seed in self.seeds]

    def cost_to_reach(self, target: float) -> float:
        """The median, in which a seed that never did counts as the dearest."""
        return median_high(self.costs_to_reach(target))

    def summary(self, target: float) -> dict[str, Any]:
        trained_on = self.seeds[0].training.task
        return {
            **self.pooled.summary(),
            "interval": self.interval,
            "by_seed": [seed.evaluation.success for seed in self.seeds],
            "steps": round(self.cost("robot_seconds") / STEP_SECONDS),
            "seconds": self.cost("wall_seconds"),
            "training_episodes": self.cost("episodes"),
            "skill_steps": round(self.cost("skill_robot_seconds") / STEP_SECONDS),
            "steps_to_target": [
                round(cost / STEP_SECONDS) if cost < math.inf else None
                for cost in self.costs_to_reach(target)
            ],
            "trained_on": trained_on and trained_on["name"],
        }


class Pair(NamedTuple):
    first: str  # the one that did better
    second: str
    difference: statistics.Difference
    separated: bool  # whether the data can tell them apart


@dataclass(frozen=True, repr=False)
class Comparison:
    task: Mapping[str, Any]
    episodes: int  # for each seed
    seeds: Sequence[int]
    methods: Mapping[str, MethodResult]
    target: float

    @classmethod
    def load(cls, folder: storage.PathLike) -> Comparison:
        run = storage.read_document(Path(folder) / storage.RUN_FILE, KIND)
        methods = {
            name: _read_method(Path(folder), [Place(index, seed) for seed in run["seeds"]])
            for index, name in enumerate(run["order"])
        }
        return cls(run["task"], run["episodes"], run["seeds"], methods, run.get("target", TARGET))

    @functools.cached_property
    def pairs(self) -> list[Pair]:
        ranked = sorted(self.methods, key=lambda name: -self.methods[name].success)
        names = list(itertools.combinations(ranked, 2))
        differences = [
            statistics.paired_difference(*(self.methods[name].outcomes for name in pair))
            for pair in names
        ]
        rows = zip(names, differences, statistics.separated(differences), strict=True)
        return [Pair(*pair, difference, apart) for pair, difference, apart in rows]

    def label(self, name: str) -> str:
        """Its name, and where it was trained if that was not on this very task."""
        home = self.methods[name].seeds[0].training.task
        if home and home["name"] != self.task["name"]:
            return f"{name} (trained on {home['name']})"
        if home and any(home.get(key, self.task[key]) != self.task[key] for key in _SET_UP):
            return f"{name} (trained with other settings)"
        return name

    def summary(self) -> dict[str, Any]:
        return {
            "task": self.task["name"],
            "seeds": list(self.seeds),
            "target": self.target,
            "methods": {name: each.summary(self.target) for name, each in self.methods.items()},
            "pairs": [
                {**pair._asdict(), **pair.difference._asdict(), "difference": pair.difference.mean}
                for pair in self.pairs
            ],
        }

    def report(self, path: storage.PathLike, films: bool = True) -> Path:
        """Write one HTML file that opens offline."""
        from actionschema.studies import report

        with storage.folder_or_temporary(None) as folder:
            storage.write_bytes(Path(path), report.export(self, folder, films).read_bytes())
        return Path(path)

    def export(self, folder: storage.PathLike, films: bool = True) -> Path:
        """Write the report, and beside it CSV, LaTeX, figures and films. Returns its path."""
        from actionschema.studies import report

        return report.export(self, Path(folder), films)

    def __repr__(self) -> str:
        from actionschema.studies import tables

        return tables.as_text(self)


_SET_UP = ("settings", "physics", "sensing")


def _read_method(folder: Path, places: list[Place]) -> MethodResult:
    if not all((folder / place.result).exists() for place in places):
        raise StorageError(f"{folder} is unfinished. Run the same comparison to resume it.")
    seeds, samples = [SeedResult.read(folder / place.result) for place in places], {}
    for place, seed in zip(places, seeds, strict=True):
        for index, episode in enumerate(seed.evaluation.trials):
            kind = "success" if episode.succeeded else "failure"
            if (
                kind not in samples
                and (path := recording_path(folder / place.tests, index)).exists()
            ):
                samples[kind] = Sample(place.seed, index, episode, Recording.read(path))
    return MethodResult(seeds, dict(sorted(samples.items(), reverse=True)))
