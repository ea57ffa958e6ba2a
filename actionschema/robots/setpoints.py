"""What a controller sends to a robot, one type for each control law."""

from dataclasses import dataclass
from typing import ClassVar

from actionschema.geometry import Array, Pose


@dataclass(frozen=True, slots=True)
class Fingers:
    """Where each finger should go, and how hard it may press to get there."""

    positions: tuple[float, ...]  # as the hand's `HandSpec` defines them
    force: float | tuple[float, ...]  # N at the tip, for all or for each


@dataclass(frozen=True, slots=True, eq=False)
class CartesianSetpoint:
    """A pose for the hand frame E, in the base frame."""

    law: ClassVar[str]
    pose: Pose
    stiffness: tuple[float, float] = (300.0, 30.0)  # N/m and N·m/rad
    force: Array | None = None  # feed-forward force and moment at E, base frame
    posture: Array | None = None  # joints to stay near, in the null space
    fingers: Fingers | None = None  # None keeps the last finger command


@dataclass(frozen=True, slots=True, eq=False)
class Impedance(CartesianSetpoint):
    """τ = Jᵀ(K e − 2√K v + f) + bias: a spring at the hand, as on Franka hardware."""

    law: ClassVar[str] = "impedance"


@dataclass(frozen=True, slots=True, eq=False)
class OperationalSpace(CartesianSetpoint):
    """τ = Jᵀ(Λ(k e − 2√k v) + f) + bias: the hand moves as a critically damped free body.

    k is the stiffness divided by `SHAPED_INERTIA`.
    """

    law: ClassVar[str] = "operational-space"


SHAPED_INERTIA = (10.0, 1.0)  # kg and kg·m², near the Panda's own at the hand


@dataclass(frozen=True, slots=True, eq=False)
class JointPosition:
    """τ = M(k e − 2√k v) + bias."""

    law: ClassVar[str] = "joint-position"
    joints: Array
    gain: float = 100.0  # k, in 1/s²
    fingers: Fingers | None = None


@dataclass(frozen=True, slots=True, eq=False)
class JointTorque:
    """Torques on top of gravity and Coriolis compensation."""

    law: ClassVar[str] = "joint-torque"
    torques: Array
    fingers: Fingers | None = None


Setpoint = CartesianSetpoint | JointPosition | JointTorque
LAWS = (Impedance.law, OperationalSpace.law, JointPosition.law, JointTorque.law)
