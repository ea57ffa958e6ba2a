"""All that the simulation needs to know of an arm with its hand."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from actionschema.geometry import Array
from actionschema.robots.hands import HandSpec


@dataclass(frozen=True, eq=False)
class RobotModel:
    """`build(spec)` adds the site "grip" at E, and motors: the arm's, then the fingers'."""

    name: str
    build: Callable[[Any], None]
    joint_limits: Array
    home: Array
    hand: HandSpec
    palm: str  # the body that carries the whole hand
    fingertips: tuple[str, ...]  # bodies
    finger_gains: tuple[tuple[float, float, float, float], ...]  # as in `HandModel`
    touch_noise: tuple[float, float] = (0.0, 0.0)
    open_joints: Array | None = None  # of all the hand's joints, where some are passive
