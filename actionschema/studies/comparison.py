"""The result of a comparison, as plain data that needs none of the user's code."""

from __future__ import annotations

import dataclasses
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from actionschema import storage
from actionschema.errors import StorageError
from actionschema.schemas import Episode
from actionschema.studies.evaluating import Evaluation
from actionschema.studies.methods import STEP_SECONDS, Training
from actionschema.studies.statistics import seed_interval

KIND = "comparison"
REPORT_FILE = "report.html"


@dataclass(frozen=True)
class SeedResult:
    training: Training
    evaluation: Evaluation

    def write(self, path: Path) -> None:
        trials = [trial.to_dict() for trial in self.evaluation.trials]
        document = {"training": dataclasses.asdict(self.training), "trials": trials}
        storage.write_document(path, "result", document)

    @classmethod
    def read(cls, path: Path) -> SeedResult:
        stored = storage.read_document(path, "result")
        trials = [Episode.from_dict(row) for row in stored["trials"]]
        return cls(Training(**stored["training"]), Evaluation(trials))


def result_path(folder: Path, method: int, seed: int) -> Path:
    """Methods are numbered, since their names are the user's text."""
    return folder / f"method-{method}" / f"result-{seed}.json"


@dataclass(frozen=True)
class MethodResult:
    """One method over all seeds. Costs are means over the seeds."""

    seeds: Sequence[SeedResult]

    @property
    def pooled(self) -> Evaluation:
        return Evaluation([trial for seed in self.seeds for trial in seed.evaluation.trials])

    @property
    def success(self) -> float:
        return self.pooled.success

    @property
    def interval(self) -> tuple[float, float]:
        evaluations = [seed.evaluation for seed in self.seeds]
        return seed_interval([e.successes for e in evaluations], evaluations[0].episodes)

    def cost(self, name: str) -> float:
        return fmean(getattr(seed.training, name) for seed in self.seeds)

    def summary(self) -> dict[str, Any]:
        return {
            **self.pooled.summary(),
            "interval": self.interval,
            "by_seed": [seed.evaluation.success for seed in self.seeds],
            "steps": round(self.cost("robot_seconds") / STEP_SECONDS),
            "seconds": self.cost("wall_seconds"),
            "training_episodes": self.cost("episodes"),
            "skill_steps": round(self.cost("skill_robot_seconds") / STEP_SECONDS),
            "trained_on": self.seeds[0].training.task,
        }


@dataclass(frozen=True, repr=False)
class Comparison:
    task: Mapping[str, Any]
    episodes: int  # for each seed
    seeds: Sequence[int]
    methods: Mapping[str, MethodResult]

    @classmethod
    def load(cls, folder: storage.PathLike) -> Comparison:
        run = storage.read_document(Path(folder) / storage.RUN_FILE, KIND)
        methods = {}
        for index, name in enumerate(run["order"]):
            paths = [result_path(Path(folder), index, seed) for seed in run["seeds"]]
            if not all(path.exists() for path in paths):
                raise StorageError(f"{folder} is unfinished. Run the same comparison to resume it.")
            methods[name] = MethodResult([SeedResult.read(path) for path in paths])
        return cls(run["task"], run["episodes"], run["seeds"], methods)

    def summary(self) -> dict[str, Any]:
        methods = {name: result.summary() for name, result in self.methods.items()}
        return {"task": self.task["name"], "seeds": list(self.seeds), "methods": methods}

    def report(self, path: storage.PathLike) -> Path:
        """Write one HTML file that opens offline."""
        from actionschema.studies.report import render

        storage.write_bytes(Path(path), render(self).encode())
        return Path(path)

    def rows(self) -> list[list[str]]:
        """The table's text, heading first."""
        kinds = sorted({kind for m in self.methods.values() for kind in m.pooled.by_kind})
        kinds = kinds if len(kinds) > 1 else []
        rows = [["Method", "Success", "95% interval", *kinds, "Training trials", "Robot time"]]
        for name, result in self.methods.items():
            (low, high), by_kind = result.interval, result.pooled.by_kind
            elsewhere = result.seeds[0].training.task not in (None, self.task["name"])
            skill = result.cost("skill_robot_seconds")
            rows.append(
                [
                    name + (f" (trained on {result.seeds[0].training.task})" if elsewhere else ""),
                    f"{result.success:.0%}",
                    f"{100 * low:.0f}–{high:.0%}",
                    *(f"{by_kind[kind][0] / by_kind[kind][1]:.0%}" for kind in kinds),
                    f"{result.cost('episodes'):,.0f}",
                    duration(result.cost("robot_seconds"))
                    + (f" + skill {duration(skill)}" if skill else ""),
                ]
            )
        return rows

    def table(self) -> Table:
        heading, *rows = self.rows()
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, title in enumerate(heading):
            table.add_column(Text(title), justify="right" if index else "left", overflow="fold")
        for row in rows:
            table.add_row(*map(Text, row))
        return table

    def __repr__(self) -> str:
        text = io.StringIO()
        Console(file=text, width=140, color_system=None).print(self.table())
        return text.getvalue().rstrip()


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
