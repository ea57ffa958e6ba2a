"""Simulator truth as a pose source, with optional noise."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from actionschema.errors import require_number
from actionschema.geometry import Pose
from actionschema.perception.sighting import Sighting

if TYPE_CHECKING:
    from actionschema.robots.simulated import SimulatedRobot


@dataclass(frozen=True)
class TruePoses:
    """Sensing by the simulator's own poses. The noise is a standard deviation on each axis."""

    position_noise: float = 0.0  # m
    angle_noise: float = 0.0  # rad

    def __post_init__(self) -> None:
        require_number("position_noise", self.position_noise, at_least=0)
        require_number("angle_noise", self.angle_noise, at_least=0)

    def __call__(self, robot: SimulatedRobot, rng: np.random.Generator) -> _Source:
        return _Source(self, robot, rng)

    @property
    def noisy(self) -> bool:
        return bool(self.position_noise or self.angle_noise)

    def disturb(self, pose: Pose, rng: np.random.Generator) -> Pose:
        if not self.noisy:
            return pose
        return pose.displaced(rng.normal(0, [self.position_noise] * 3 + [self.angle_noise] * 3))


@dataclass(frozen=True)
class _Source:
    sensing: TruePoses
    robot: SimulatedRobot
    rng: np.random.Generator

    def locate(self) -> list[Sighting]:
        return [
            Sighting(
                self.sensing.disturb(self.robot.object_pose(index), self.rng),
                solid.extents,
                shape=solid.shape,
            )
            for index, solid in enumerate(self.robot.scene.objects)
        ]
