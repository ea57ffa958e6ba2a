"""One SAC run in its folder: rounds of training, validation and checkpoints."""

import dataclasses
import math
import time
from pathlib import Path
from typing import Any

import numpy as np

from actionschema import storage
from actionschema.errors import StorageError
from actionschema.geometry import Array
from actionschema.learners.sac import SACSettings
from actionschema.learners.sac.replay import GoalProblem
from actionschema.learners.sac.trainer import Trainer
from actionschema.policies import Policy
from actionschema.policies.features import contact_cell, grasp_features
from actionschema.policies.policy import POLICY_FILE
from actionschema.schemas import Schema
from actionschema.schemas.trials import Stream
from actionschema.studies.progress import Progress
from actionschema.studies.teaching import teach
from actionschema.studies.validation import Score, Validator
from actionschema.tasks import Task
from actionschema.tasks.environment import REWARD_KEY, GraspVectorEnv, compute_reward

MOST_STEPS = 1_000_000  # when training until solved
_CHECKPOINT_FILE = "checkpoint.safetensors"


def _reward(achieved: Array, goal: Array, floor: Array) -> Array:
    return compute_reward(achieved, goal, {REWARD_KEY: floor})


class TrainingRun:
    def __init__(
        self,
        task: Task,
        seed: int,
        settings: SACSettings,
        teacher: Schema | None,
        folder: Path,
        threads: int,
    ) -> None:
        self._task, self._settings, self._folder = task, settings, folder
        self._trainer = Trainer(
            GraspVectorEnv(settings.worlds, task, threads=threads),
            GoalProblem(grasp_features, _reward, contact_cell),
            settings,
            horizon=task.interface.horizon,
            reward_key=REWARD_KEY,
            seed=seed,
        )
        self._validator = Validator(task, seed, threads)
        starts = [
            task.draw_scene(Stream.VALIDATION.generator(seed, i)).start_joints for i in range(100)
        ]
        self._start_joints = tuple(np.mean(starts, axis=0).tolist())
        self._history: list[dict[str, Any]] = []  # one row a validation
        self._best_layers = self._trainer.agent.actor_layers()
        self._seconds = 0.0
        self._teacher = teacher
        if (folder / _CHECKPOINT_FILE).exists():
            self._restore()

    def until(self, steps: int | None, progress: Progress) -> Policy:
        trainer, every = self._trainer, self._settings.validate_every
        round_steps = self._settings.worlds * self._task.interface.horizon
        if steps is not None and trainer.steps >= steps + round_steps:
            raise StorageError(
                f"{self._folder} already holds {trainer.steps} steps. Ask for at least as many, "
                "or choose another folder."
            )
        limit, clock = steps or MOST_STEPS, time.perf_counter()
        if self._teacher is not None and not trainer.steps:
            # Half of any budget is kept for SAC itself.
            trainer.take_lessons(
                teach(self._teacher, self._task, trainer.seed, steps and steps // 2, progress)
            )
        if trainer.examples:
            every = max(every // 4, 1)
        while not self._history or (trainer.steps < limit and (steps or not self._solved_at())):
            reward = trainer.run_round().returns.mean()
            if trainer.steps % every < round_steps or trainer.steps >= limit:
                self._validate()
                self._seconds += time.perf_counter() - clock
                clock = time.perf_counter()
                self._history[-1]["seconds"] = self._seconds
                self._save()
            progress(f"training on {self._task.name}", trainer.steps, steps, self._note(reward))
        policy = self._best_policy()
        policy.write(self._folder / POLICY_FILE)
        return policy

    def _scores(self) -> list[Score]:
        return [Score(*(row[name] for name in Score._fields)) for row in self._history]

    def _solved_at(self) -> int | None:
        rows = zip(self._history, self._scores(), strict=True)
        return next((row["steps"] for row, score in rows if score.solved), None)

    def _validate(self) -> None:
        layers = self._trainer.agent.actor_layers()
        best = max((score.rank for score in self._scores()), default=(0, -math.inf))
        score = self._validator.score(Policy(layers, self._task.interface, ()), best[0])
        self._history.append({"steps": self._trainer.steps, **score._asdict()})
        if score.rank > best:
            self._best_layers = layers

    def _best_policy(self) -> Policy:
        scores = self._scores()
        best = max(range(len(scores)), key=lambda index: scores[index].rank)
        training = {
            "task": self._task.describe(),
            "seed": self._trainer.seed,
            "sac": dataclasses.asdict(self._settings),
            "steps": self._trainer.steps,
            "taught_by": self._teacher and self._teacher.name,
            "validation_steps": sum(s.scenes for s in scores) * self._task.interface.horizon,
            "seconds": self._seconds,
            "solved_at": self._solved_at(),
            "best": self._history[best],
            "history": self._history,
        }
        return Policy(self._best_layers, self._task.interface, self._start_joints, training)

    def _note(self, reward: float) -> str:
        # Success stays at zero and then jumps, so the reward and the errors show the progress.
        if not self._history:
            return f"reward {reward:.0f}"
        score = self._scores()[-1]
        return (
            f"reward {reward:.0f}, {1000 * score.position_error:.0f} mm and "
            f"{math.degrees(score.angle_error):.0f}° off, reached {score.reached:.0%}"
        )

    def _save(self) -> None:
        arrays = self._trainer.state()
        for index, layer in enumerate(self._best_layers):
            arrays[f"best/{index}.weight"], arrays[f"best/{index}.bias"] = layer
        header = {"history": self._history, "seconds": self._seconds}
        storage.write_arrays(self._folder / _CHECKPOINT_FILE, "checkpoint", arrays, header)
        self._best_policy().write(self._folder / POLICY_FILE)

    def _restore(self) -> None:
        arrays, header = storage.read_arrays(self._folder / _CHECKPOINT_FILE, "checkpoint")
        self._trainer.restore(arrays)
        self._history, self._seconds = header["history"], header["seconds"]
        self._best_layers = tuple(
            (arrays[f"best/{index}.weight"], arrays[f"best/{index}.bias"])
            for index in range(len(self._best_layers))
        )
