"""The limits that every setpoint and every reading of a real arm must keep."""

import math
from dataclasses import dataclass

import numpy as np

from actionschema.errors import InputError, SafetyStop, require_positive
from actionschema.geometry import Array, Pose, as_vector, norm
from actionschema.robots import panda
from actionschema.robots.protocol import Reading
from actionschema.robots.setpoints import Impedance

# What both a Panda and an FR3 allow.
_FR3 = [(-2.7437, 2.7437), (-1.7837, 1.7837), (-2.9007, 2.9007), (-3.0421, -0.1518)]
_FR3 += [(-2.8065, 2.8065), (0.5445, 4.5169), (-3.0159, 3.0159)]
JOINT_LIMITS = np.clip(panda.JOINT_LIMITS, *np.array(_FR3).T[:, :, None])
_STIFFEST = (2000.0, 100.0)  # N/m and N·m/rad; a real arm can hum above these
_OVERSPEED = 2.0  # times the limit, at which a measured speed means that something is wrong


@dataclass(frozen=True)
class Limits:
    """Of the grip point, in the base frame. Set the workspace to your own table and walls."""

    workspace_low: tuple[float, float, float] = (0.28, -0.3, 0.03)
    workspace_high: tuple[float, float, float] = (0.75, 0.3, 0.6)
    step: float = 0.06  # m from the hand to its target
    turn: float = 0.25  # rad, likewise
    speed: float = 0.25  # m/s
    turn_rate: float = 1.2  # rad/s
    force: float = 40.0  # N: asked for, or sensed on two ticks in a row
    joint_margin: float = 0.08  # rad
    silence: float = 0.5  # s without a new state, after which the connection counts as lost

    def __post_init__(self) -> None:
        low, high = (as_vector(n, getattr(self, n), 3) for n in ("workspace_low", "workspace_high"))
        if (low >= high).any():
            raise InputError(f"The workspace from {low} to {high} is empty.")
        for name in ("step", "turn", "speed", "turn_rate", "force", "joint_margin", "silence"):
            require_positive(name, getattr(self, name))

    def guarded(
        self, setpoint: Impedance, state: Reading, last: Pose, tick: float
    ) -> tuple[Pose, tuple[float, float]]:
        """What to send. A long or fast step is shortened, and an unsafe one stops the robot."""
        push = np.zeros(6) if setpoint.force is None else as_vector("force", setpoint.force, 6)
        stiffness = np.minimum(as_vector("stiffness", setpoint.stiffness, 2), _STIFFEST)
        if stiffness.min() <= 0:
            raise InputError(f"A real arm needs a positive stiffness, not {setpoint.stiffness}.")
        hand, wanted = state.hand, Pose.from_matrix(setpoint.pose.matrix)
        excess = self._outside(wanted.position)
        # From outside, the hand may stay or come back.
        if excess > self._outside(hand.position) + 1e-3:
            raise SafetyStop(f"the target {wanted.position.round(3)} is outside the workspace")
        # The robot's law has no force term, so the spring is stretched by as much.
        step = hand.displacement_to(wanted) + push / stiffness.repeat(3)
        reach = (min(self.step, self.force / stiffness[0]), self.turn)
        glide = last.displacement_to(hand.displaced(_shortened(step, *reach)))
        target = last.displaced(_shortened(glide, self.speed * tick, self.turn_rate * tick))
        step = _shortened(hand.displacement_to(target), *reach)
        self._guard_joints(state, step)
        return hand.displaced(step), (float(stiffness[0]), float(stiffness[1]))

    def check(self, before: Reading, state: Reading) -> None:
        # Touching something rigid makes a brief peak, so one reading may be up to twice the limit.
        force = norm(state.wrench[:3])
        if max(min(force, norm(before.wrench[:3])), force / 2) > self.force:
            raise SafetyStop(f"a force of {force:.0f} N is over the limit of {self.force:g} N")
        if (speed := norm(state.jacobian[:3] @ state.joint_velocities)) > _OVERSPEED * self.speed:
            raise SafetyStop(f"the hand moves at {speed:.2f} m/s, far over the limit")
        if self._outside(state.hand.position) > self.step and self._leaving(state):
            raise SafetyStop(
                f"the hand is leaving the workspace, at {state.hand.position.round(3)}"
            )

    def _outside(self, point: Array) -> float:
        return math.dist(point, np.clip(point, self.workspace_low, self.workspace_high))

    def _leaving(self, state: Reading) -> bool:
        soon = state.hand.position + 0.1 * state.jacobian[:3] @ state.joint_velocities
        return self._outside(soon) > self._outside(state.hand.position) + 0.002

    def _guard_joints(self, state: Reading, step: Array) -> None:
        change = np.linalg.pinv(state.jacobian, rcond=1e-3) @ step
        ahead = state.joints + change
        room = np.where(change > 0, JOINT_LIMITS[:, 1] - ahead, ahead - JOINT_LIMITS[:, 0])
        if (closing := (room < self.joint_margin) & (np.abs(change) > 1e-3)).any():
            raise SafetyStop(f"joint {closing.argmax() + 1} would come too near its limit")


def _shortened(step: Array, length: float, angle: float) -> Array:
    scales = [
        most / max(norm(part), most) for part, most in ((step[:3], length), (step[3:], angle))
    ]
    return step * np.repeat(scales, 3)
