"""Trials on a real robot. A person or a schema resets the scene; a person or a sensor judges."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionschema.controllers import World
from actionschema.errors import InputError, RobotError
from actionschema.geometry import Pose
from actionschema.perception import ICP
from actionschema.policies.grasps import as_grasps
from actionschema.robots.franka import Franka
from actionschema.schemas import Outcome, Schema
from actionschema.schemas.actions import as_outcome
from actionschema.schemas.runner import run_fixed
from actionschema.tasks.task import Task
from actionschema.tasks.trials import LiveTrial, Setup


def on_hardware(
    robot: Franka,
    sensing: Any,
    *,
    reset: Schema | None = None,
    success: Callable[[World], Any] | None = None,
    grasps: Any = None,
    name: str = "hardware",
) -> Task:
    """Nothing connects or moves until a trial begins.

    sensing: an `ICP`, or `sensing(robot, rng)` that returns a pose source of your own.
    reset: a schema with no open choices, run between trials. Without it, or when it fails, a
        person is asked to set the scene. A person always confirms the first trial.
    success: `success(world)` returns a bool or an `Outcome`. By default a person is asked.
    grasps: the wanted ones, in the object's frame.
    """
    if not callable(sensing):
        raise InputError(
            f"sensing must be an ICP, or a function that makes a pose source: {sensing!r}."
        )
    if reset is not None and (not isinstance(reset, Schema) or reset.parameters):
        raise InputError("reset must be a Schema with no open choices. Pin them with fix().")
    wanted = () if grasps is None else as_grasps(grasps)
    if isinstance(sensing, ICP) and sensing.solid:
        wanted = tuple(sensing.solid.origin @ grasp for grasp in wanted)
    cell = Cell(robot, reset, wanted)
    # The name keeps a dry run's trials out of a real run's folder.
    return Task(
        lambda rng: cell, success, name=name + " (dry run)" * robot.dry_run, sensing=sensing
    )


@dataclass
class Cell(Setup):
    robot: Franka
    reset: Schema | None
    grasps: tuple[Pose, ...]
    in_order: bool = False  # whether the last trial ended normally, so that a schema may reset

    def world(self, task: Task) -> World:
        return World(self.robot, task.sensor(self.robot, np.random.default_rng(0)), self.grasps)  # type: ignore[arg-type]

    @contextlib.contextmanager
    def trial(self, task: Task) -> Iterator[LiveTrial]:
        trouble, resets, self.in_order = "", self.in_order and self.reset, False
        if resets:
            with self.robot:
                reason = run_fixed(resets, self.world(task)).reason
            trouble = reason and f"The reset failed at {reason}. "
        if trouble or not resets:
            _ask(f"{trouble}Set up the scene, stand clear, and press Enter to start the robot: ")
        with self.robot:
            world = self.world(task)

            def judge() -> Outcome:
                self.robot.hold_still()
                if task.success:
                    return as_outcome(task.success(world), "The task's success test")
                while (answer := _ask("Did it succeed? [y/n] ")) not in ("y", "yes", "n", "no"):
                    pass
                return Outcome(
                    answer[0] == "y", reason="" if answer[0] == "y" else "a person said no"
                )

            yield LiveTrial(world, judge, self.robot.state.time)
        self.in_order = True


def _ask(question: str) -> str:
    print(question, end="", file=sys.__stderr__, flush=True)
    if not (answer := sys.stdin.readline()):
        raise RobotError("A trial on hardware needs a person at the terminal, and there is none.")
    return answer.strip().lower()
