"""One SAC run in its folder: rounds of training, validation and checkpoints."""

import dataclasses
import math
import time
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.errors import StorageError
from actionschema.learners.sac import SACSettings
from actionschema.learners.sac.trainer import Trainer
from actionschema.policies import Policy
from actionschema.policies.policy import BEST_SO_FAR, POLICY_FILE
from actionschema.schemas import Schema
from actionschema.studies.progress import Progress
from actionschema.studies.sac.gym_arena import GymArena, GymTask
from actionschema.studies.sac.log import Log, open_log
from actionschema.studies.sac.task_arena import TaskArena
from actionschema.studies.sac.teaching import teach
from actionschema.studies.sac.validation import Score, stagnant_for, validate
from actionschema.tasks import Task

MOST_STEPS = 1_000_000  # when training until solved
_HOPE = 0.02  # mastery
CHECKPOINT_FILE = "checkpoint.safetensors"


class TrainingRun:
    def __init__(
        self,
        task: Task | GymTask,
        seed: int,
        settings: SACSettings,
        teacher: Schema | None,
        folder: Path,
        threads: int,
        device: str,
    ) -> None:
        self._task, self._settings, self._folder, self._teacher = task, settings, folder, teacher
        self._arena = GymArena(task) if isinstance(task, GymTask) else TaskArena(task, threads)
        self._trainer = Trainer(self._arena, settings, seed, task.widening, device)
        self._best = self._current_policy()
        self._history: list[dict[str, Any]] = []  # one row a validation
        self._openings: list[dict[str, Any]] = []  # the ranges, each time that one moved
        self._seconds, self._teacher_steps = 0.0, 0
        if (folder / CHECKPOINT_FILE).exists():
            self._restore()

    def until(self, steps: int | None, progress: Progress, until_solved: bool) -> Policy:
        trainer, limit = self._trainer, steps or MOST_STEPS
        if trainer.steps >= limit + self._settings.worlds * self._arena.horizon:
            raise StorageError(
                f"{self._folder} already holds {trainer.steps} steps. Ask for at least as many, "
                "or choose another folder."
            )
        stage = f"training on {self._task.name}{' until solved' * until_solved}"
        self._clock = time.perf_counter()
        with open_log(self._folder, trainer.steps) as log:
            if self._teacher is not None and isinstance(self._task, Task) and not trainer.steps:
                # Half of any budget is kept for SAC itself.
                lessons = teach(self._teacher, self._task, trainer.seed, limit // 2, progress)
                trainer.take_lessons(lessons)
                self._teacher_steps = trainer.steps
            while not self._history or (
                trainer.steps < limit and not (until_solved and self._solved_at())
            ):
                reward = self._round(limit, log)
                progress(stage, min(trainer.steps, limit), limit, self._note(reward))
        policy = self._best_policy()
        policy.write(self._folder / POLICY_FILE)
        return policy

    def _round(self, limit: int, log: Log) -> float:
        trainer, every = self._trainer, self._settings.validate_every
        if trainer.examples and trainer.steps < self._settings.taught_steps:
            every = max(every // 4, 1)
        before, collected = trainer.steps, trainer.run_round()
        reward = float(collected.returns.mean())
        log("training", {"reward": reward, "reached": collected.reached.mean()}, trainer.steps)
        ranges = {path: list(ends) for path, ends in trainer.randomization.ranges.items()}
        if ranges and not (self._openings and self._openings[-1]["ranges"] == ranges):
            self._openings.append({"steps": trainer.steps, "ranges": ranges})
            for path, (low, high) in ranges.items():
                log("ranges", {f"{path}/low": low, f"{path}/high": high}, trainer.steps)
        if trainer.steps // every > before // every or trainer.steps >= limit:
            log("validation", self._validate()._asdict(), trainer.steps)
            if trainer.steps < limit and self._trapped():
                trainer.start_afresh()
            self._save()
        return reward

    def _trapped(self) -> bool:
        """Each attempt is given longer, so that a task that is merely slow is not starved."""
        trainer, rows = self._trainer, zip(self._history, self._scores(), strict=True)
        attempt = [(row["steps"], s) for row, s in rows if row["steps"] > trainer.starts[-1]]
        patience = self._settings.patience * (len(trainer.starts) + 1) / 2
        hopeless = trainer.mastery < _HOPE and not trainer.examples
        return hopeless and 0 < patience <= stagnant_for(attempt)

    def _scores(self) -> list[Score]:
        return [Score(*(row[name] for name in Score._fields)) for row in self._history]

    def _opened_at(self) -> int | None:
        if self._trainer.randomization.closed_ends:
            return None
        return self._openings[-1]["steps"] if self._openings else 0

    def _solved_at(self) -> int | None:
        opened, rows = self._opened_at(), zip(self._history, self._scores(), strict=True)
        solved = [row["steps"] for row, score in rows if score.solved]
        return next((step for step in solved if opened is not None and step >= opened), None)

    def _current_policy(self) -> Policy:
        agent = self._trainer.agent
        return dataclasses.replace(
            self._arena.blank_policy, layers=agent.actor_layers(), critics=agent.critic_layers()
        )

    def _validate(self) -> Score:
        policy, scores = self._current_policy(), self._scores()
        best = max(scores, key=lambda score: score.rank, default=None)
        score = validate(self._arena, policy, self._trainer.seed, best.reached if best else 0)
        if best is None or score.rank > best.rank:
            self._best = policy
            actor = dataclasses.replace(policy, critics=())
            actor.write(self._folder / BEST_SO_FAR / f"{self._trainer.steps:08d}.safetensors")
        now = time.perf_counter()
        self._seconds, self._clock = self._seconds + now - self._clock, now
        self._history.append(
            {"steps": self._trainer.steps, **score._asdict(), "seconds": self._seconds}
        )
        return score

    def _best_policy(self) -> Policy:
        scores = self._scores()
        best = max(range(len(scores)), key=lambda index: scores[index].rank)
        training = {
            "task": self._task.describe(),
            "seed": self._trainer.seed,
            "sac": dataclasses.asdict(self._settings),
            "steps": self._trainer.steps,
            "taught_by": self._teacher and self._teacher.name,
            "teacher_steps": self._teacher_steps,
            "validation_steps": sum(score.scenes for score in scores) * self._arena.horizon,
            "seconds": self._seconds,
            "fresh_starts": self._trainer.starts[1:],
            "solved_at": self._solved_at(),
            "ranges": self._trainer.randomization.ranges,
            "opened_at": self._opened_at(),
            "openings": self._openings,
            "best": self._history[best],
            "history": self._history,
        }
        return dataclasses.replace(self._best, training=training)

    def _note(self, reward: float) -> str:
        # Success stays at zero and then jumps, so the reward and the errors show the progress.
        parts = [f"reward {reward:.0f}"]
        if self._history:
            _, reached, _, distance, angle = self._scores()[-1]
            error = f"{distance:.3g}"
            if angle is not None:
                error = f"{1000 * distance:.0f} mm and {math.degrees(angle):.0f}°"
            parts += [f"{error} off", f"reached {reached:.0%}"]
        if closed := self._trainer.randomization.closed_ends:
            parts.append(f"{len(closed)} range ends to open")
        return ", ".join(parts)

    def _save(self) -> None:
        header = {
            "history": self._history,
            "openings": self._openings,
            "seconds": self._seconds,
            "teacher_steps": self._teacher_steps,
        }
        arrays = self._trainer.state() | self._best.arrays("best/")
        storage.write_arrays(self._folder / CHECKPOINT_FILE, "checkpoint", arrays, header)
        self._best_policy().write(self._folder / POLICY_FILE)

    def _restore(self) -> None:
        arrays, header = storage.read_arrays(self._folder / CHECKPOINT_FILE, "checkpoint")
        self._trainer.restore(arrays)
        self._history, self._openings = header["history"], header["openings"]
        self._seconds, self._teacher_steps = header["seconds"], header["teacher_steps"]
        self._best = self._best.with_arrays(arrays, "best/")
