"""Runs a method, frozen, on scenes that nothing was trained or validated on."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from actionschema.errors import require_count
from actionschema.learners.runs import recording_path
from actionschema.schemas import Episode
from actionschema.schemas.trials import Stream, play
from actionschema.studies.methods import Player, as_method
from actionschema.studies.progress import Progress, silent
from actionschema.studies.statistics import wilson_interval
from actionschema.studies.workers import run_jobs
from actionschema.tasks import Task, load

_SCENES_A_JOB = 20


@dataclass(frozen=True, repr=False)
class Evaluation:
    trials: Sequence[Episode]

    @property
    def episodes(self) -> int:
        return len(self.trials)

    @property
    def successes(self) -> int:
        return sum(trial.succeeded for trial in self.trials)

    @property
    def success(self) -> float:
        return self.successes / self.episodes

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        return wilson_interval(self.successes, self.episodes)

    @property
    def by_kind(self) -> dict[str, tuple[int, int]]:
        """Successes and episodes for each label that the scenes carry."""
        totals = Counter(trial.kind for trial in self.trials if trial.kind)
        wins = Counter(trial.kind for trial in self.trials if trial.succeeded)
        return {kind: (wins[kind], totals[kind]) for kind in sorted(totals)}

    @property
    def failures(self) -> dict[str, int]:
        """How many episodes each step ended."""
        causes = (
            "simulator fault" if trial.fault else trial.failed_step or trial.reason.split(":")[0]
            for trial in self.trials
            if not trial.succeeded
        )
        return dict(Counter(causes).most_common())

    def summary(self) -> dict[str, Any]:
        names = ("episodes", "successes", "success", "interval", "by_kind", "failures")
        faults = sum(trial.fault for trial in self.trials)
        return {**{name: getattr(self, name) for name in names}, "faults": faults}

    def __repr__(self) -> str:
        low, high = self.interval
        lines = [
            f"{self.successes} of {self.episodes} succeeded: {self.success:.0%} "
            f"(95% interval {low:.0%} to {high:.0%})"
        ]
        if len(self.by_kind) > 1:
            lines += [f"  {kind}: {won} of {of}" for kind, (won, of) in self.by_kind.items()]
        lines += [f"  failed at {step}: {count}" for step, count in self.failures.items()]
        return "\n".join(lines)


def evaluate(
    method: Any,
    task: Task | str,
    episodes: int = 100,
    seed: int = 0,
    *,
    workers: int = 1,
    progress: Progress = silent,
) -> Evaluation:
    """Test a learner, a fixed schema, a policy, a run folder or a shipped skill.

    One seed gives every method the same scenes. Nothing is learned from them.
    """
    player, chosen = as_method(method).play, load(task)
    scenes = range(require_count("episodes", episodes))
    size = _SCENES_A_JOB if workers != 1 else 1
    jobs = [
        functools.partial(play_scenes, player, chosen, seed, scenes[first : first + size])
        for first in scenes[::size]
    ]
    trials: list[Episode] = []
    successes = 0
    for batch in run_jobs(jobs, workers):
        trials += batch
        successes += sum(trial.succeeded for trial in batch)
        progress("evaluating", len(trials), episodes, f"{successes} succeeded")
    return Evaluation(trials)


def play_scenes(
    player: Player, task: Task, seed: int, scenes: range, recordings: Path | None = None
) -> list[Episode]:
    episodes = []
    for index in scenes:
        with task.trial(Stream.EVALUATION.generator(seed, index)) as trial:
            episodes.append(play(trial, player, index))
            if recordings and (recording := trial.recording()):
                recording.write(recording_path(recordings, index))
    return episodes
