"""A scene that has been set up, with or without a simulator."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from actionschema.controllers.world import World
from actionschema.perception import PoseSource
from actionschema.robots.recording import Recording
from actionschema.schemas.actions import Outcome, as_outcome
from actionschema.schemas.trials import Trial
from actionschema.tasks.success import Truth, lifted

if TYPE_CHECKING:
    from actionschema.robots.simulated import SimulatedRobot
    from actionschema.tasks.task import Task

_TEST = "the task's success test"


@dataclass(frozen=True)
class PlainTrial:
    world: Any
    success: Callable[[Any], Any] | None
    seconds: float = 0.0

    @property
    def kind(self) -> str:
        return str(getattr(self.world, "kind", ""))

    def judge(self) -> Outcome | None:
        return None if self.success is None else as_outcome(self.success(self.world), _TEST)

    def recording(self) -> None:
        return None


class Setup:
    """What `scenes` returns where a trial runs elsewhere: in another simulator, or on hardware."""

    def trial(self, task: Task) -> AbstractContextManager[Trial]:
        raise NotImplementedError


@dataclass(frozen=True)
class LiveTrial:
    """On a robot that leaves no recording."""

    world: World
    judge: Callable[[], Outcome | None]
    began: float  # on the robot's clock
    kind: str = ""

    @property
    def seconds(self) -> float:
        return self.world.robot.state.time - self.began

    def recording(self) -> None:
        return None


class SimulatedTrial:
    def __init__(
        self, robot: SimulatedRobot, poses: PoseSource, success: Callable[[Truth], Any] | None
    ) -> None:
        self.robot, self.kind = robot, robot.scene.kind
        self.world = World(
            robot, poses, robot.scene.centred_grasps, action_gains=robot.scene.action_gains
        )
        self._success = success or lifted

    @property
    def seconds(self) -> float:
        return self.robot.state.time

    def judge(self) -> Outcome:
        return as_outcome(self._success(Truth(self.robot)), _TEST)

    def recording(self) -> Recording:
        return self.robot.recording()
