"""The seam between controllers and any robot, simulated or real.

The base frame has x forward and z up. The hand frame E lies at the grip point, with z along the
approach and x along the opening.
"""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from actionschema.geometry import Array, Pose
from actionschema.robots.hands import HandSpec
from actionschema.robots.setpoints import OperationalSpace, Setpoint


@dataclass(frozen=True, eq=False)
class RobotSpec:
    """What a backend offers. A schema that needs more is refused before anything moves."""

    tick: float  # seconds that one `send` lasts
    laws: frozenset[str]  # of `setpoints.LAWS`
    sensors: frozenset[str]  # of "contacts" and "wrench"
    joint_limits: Array  # (joints, 2)
    home: Array  # joints with the hand clear of the scene
    hand: HandSpec
    arm: str = ""  # its name. A skill that was trained on the same one starts from the same joints
    home_pose: Pose | None = None  # of E; needed where there is no joint-position law


@dataclass(frozen=True, slots=True, eq=False)
class Contact:
    """What one finger feels, in the base frame."""

    position: Array
    normal: Array  # from the finger into what it touches
    force: float  # N along the normal


class RobotState(Protocol):
    """One reading of the robot. Backends may compute the costly parts on demand."""

    @property
    def time(self) -> float: ...

    @property
    def joints(self) -> Array: ...

    @property
    def joint_velocities(self) -> Array: ...

    @property
    def hand(self) -> Pose:
        """E in the base frame."""

    @property
    def jacobian(self) -> Array:
        """(6, joints): to the linear, then angular, velocity of E in the base frame."""

    @property
    def fingers(self) -> Array: ...

    @property
    def contacts(self) -> tuple[Contact | None, ...]:
        """One entry a finger. Needs the sensor "contacts"."""

    @property
    def wrench(self) -> Array:
        """External force and moment on the hand, at E, base frame. Needs the sensor "wrench"."""


@dataclass(frozen=True, eq=False)
class Reading:
    """A `RobotState` as plain data."""

    time: float
    joints: Array
    joint_velocities: Array
    hand: Pose
    jacobian: Array
    fingers: Array
    contacts: tuple[Contact | None, ...] = (None, None)
    wrench: Array = field(default_factory=lambda: np.zeros(6))


def holding_still(state: RobotState) -> OperationalSpace:
    return OperationalSpace(state.hand, (2000.0, 200.0), posture=state.joints)


class Robot(Protocol):
    @property
    def spec(self) -> RobotSpec: ...

    @property
    def state(self) -> RobotState: ...

    def send(self, setpoint: Setpoint) -> None:
        """Follow the setpoint, and return after one tick."""

    def hold_still(self) -> None:
        """Stop where the arm is, keeping the grip. Returns at once."""
