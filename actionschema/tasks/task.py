"""A task: scenes to draw from, and one physical success test."""

from __future__ import annotations

import dataclasses
import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from actionschema.errors import InputError, unknown
from actionschema.geometry import Pose
from actionschema.perception import DepthCameras, TruePoses
from actionschema.policies.grasps import natural_grasp
from actionschema.policies.interface import SkillInterface
from actionschema.robots.hands import HANDS
from actionschema.robots.physics import physics_preset
from actionschema.robots.scene import Scene
from actionschema.schemas.actions import describe
from actionschema.schemas.parameters import Choice, Range, substitute
from actionschema.schemas.trials import Trial
from actionschema.tasks.trials import PlainTrial, SimulatedTrial

if TYPE_CHECKING:
    from actionschema.robots.simulated import SimulatedRobot

# Wide enough to reach anywhere in the bin and to clear what stands in it.
OPEN_INTERFACE = SkillInterface(
    workspace_low=(0.3, -0.25, 0.0), workspace_high=(0.8, 0.25, 0.35), observes_size=True
)


@dataclass(frozen=True, eq=False)
class Task:
    """What a method is asked to do.

    scenes: `scenes(rng, **settings)` returns a `Scene` to simulate. Anything else that it
        returns is handed to the actions as their world, and no simulator is involved.
    success: `success(truth)` returns a bool or an `Outcome`; by default, `lifted`. For a world
        that is not simulated it receives the world, and by default the schema's steps decide.
    settings: keywords for `scenes`. A `Range` or `Choice` among them is drawn for each scene.
    sensing: how objects are perceived, by every method alike.
    interface: the observation and actions that end-to-end RL gets.
    """

    scenes: Callable[..., Any]
    success: Callable[[Any], Any] | None = None
    _: KW_ONLY
    name: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    physics: str = "default"
    tick: float = 0.05
    sensing: TruePoses | DepthCameras = field(default_factory=TruePoses)
    interface: SkillInterface = OPEN_INTERFACE
    source: str | None = None  # what `tasks.load` finds it by
    _idle_robots: dict[tuple[int, str], SimulatedRobot] = field(
        default_factory=dict, init=False, repr=False
    )

    def __post_init__(self) -> None:
        if not callable(self.scenes):
            raise InputError("scenes must be a function: `lambda rng: Scene(...)`.")
        if not (self.success is None or callable(self.success)):
            raise InputError(f"success must be a function, not {self.success!r}.")
        object.__setattr__(self, "name", self.name or getattr(self.scenes, "__name__", "task"))
        physics_preset(self.physics)
        valid = list(inspect.signature(self.scenes).parameters)[1:]
        for key in self.settings.keys() - valid:
            raise InputError(unknown(f"setting of {self.name}", key, valid))

    def configured(self, physics: str | None = None, **settings: Any) -> Task:
        """A copy with other physics or scene settings."""
        if physics is None and not settings:
            return self
        return dataclasses.replace(
            self, physics=physics or self.physics, settings={**self.settings, **settings}
        )

    def describe(self) -> dict[str, Any]:
        settings = json.loads(json.dumps(dict(self.settings), default=_as_data))
        return {
            "name": self.name,
            "settings": settings,
            "physics": self.physics,
            "tick": self.tick,
            "sensing": repr(self.sensing),
            "source": self.source,
        }

    def check(self) -> None:
        """Draw a scene, so that a bad setting is refused before any run folder is made."""
        self.draw(np.random.default_rng(0))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_idle_robots": {}}

    def draw(self, rng: np.random.Generator) -> Any:
        settings = {
            key: substitute(value, key, lambda _, parameter: parameter.value_at(rng.random()))
            for key, value in sorted(self.settings.items())
        }
        return self.scenes(rng, **settings)

    def draw_scene(self, rng: np.random.Generator) -> Scene:
        scene = self.draw(rng)
        if not isinstance(scene, Scene):
            raise InputError(f"RL needs a simulated Scene, and {self.name} gives {scene!r}.")
        if not isinstance(self.sensing, TruePoses):
            raise InputError(
                f"RL observes object poses at every step, and {self.name} senses through cameras. "
                "Give the task sensing=TruePoses(...), with as much noise as you expect."
            )
        return scene

    def goal_grasp(self, scene: Scene) -> Pose:
        """The goal that RL is given: the wanted grasp, or else a sensible one."""
        if scene.grasps:
            return scene.grasps[0]
        return natural_grasp(scene.objects[0].extents, HANDS[scene.hand].opening)

    @contextmanager
    def trial(self, rng: np.random.Generator) -> Iterator[Trial]:
        scene = self.draw(rng)
        if not isinstance(scene, Scene):
            yield PlainTrial(scene, self.success)
            return
        from actionschema.robots.simulated import SimulatedRobot

        layout = (len(scene.objects), scene.hand)
        robot = self._idle_robots.pop(layout, None)
        robot = robot or SimulatedRobot(scene, physics_preset(self.physics), self.tick)
        robot.reset(scene, rng)
        try:
            yield SimulatedTrial(robot, self.sensing(robot, rng), self.success)
        finally:
            robot.hold_still()
            self._idle_robots[layout] = robot


def _as_data(setting: Any) -> Any:
    if isinstance(setting, Range | Choice):
        return dataclasses.asdict(setting)
    return setting.tolist() if isinstance(setting, np.ndarray | np.generic) else describe(setting)
