"""Presents a skill's relative-pose actions as a robot, so that controllers can teach a policy."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from actionschema.errors import OutOfTime, SchemaError
from actionschema.geometry import Array
from actionschema.policies.interface import SkillInterface
from actionschema.robots import Impedance, Robot, RobotState, Setpoint
from actionschema.robots.setpoints import CartesianSetpoint

_HORIZONS = 2  # controllers that stop between steps are slower than the policy will be
_CARRIED_OVER = 0.7  # of what the last action asked for and did not get


class ActionDriver:
    """Carries out a skill's actions on any robot."""

    def __init__(self, robot: Robot, interface: SkillInterface, gains: tuple[float, float]) -> None:
        self._robot, self._interface, self._gains = robot, interface, np.array(gains)
        self._setpoint: Setpoint = Impedance(robot.state.hand)

    def apply(self, action: ArrayLike) -> None:
        robot, interface, state = self._robot, self._interface, self._robot.state
        limits = robot.spec.joint_limits
        setpoint, refused = interface.setpoint(
            np.asarray(action), self._gains, state.hand, state.joints, state.jacobian, limits
        )
        self._setpoint = self._setpoint if refused else setpoint
        for _ in range(round(interface.period / robot.spec.tick)):
            robot.send(self._setpoint)


class SkillRobot:
    """A `Robot` whose tick is one of the skill's actions. `on_action` hears of each, afterwards."""

    def __init__(
        self,
        robot: Robot,
        interface: SkillInterface,
        gains: tuple[float, float],
        on_action: Callable[[Array], None],
        noise: Callable[[], Array | float] = lambda: 0.0,
    ) -> None:
        laws = frozenset({Impedance.law})
        self.spec = dataclasses.replace(robot.spec, tick=interface.period, laws=laws)
        self._robot, self._interface, self._driver = (
            robot,
            interface,
            ActionDriver(robot, interface, gains),
        )
        self._on_action, self._noise = on_action, noise
        self._wanted = robot.state.hand
        self.actions_left = _HORIZONS * interface.horizon

    @property
    def state(self) -> RobotState:
        return self._robot.state

    def send(self, setpoint: Setpoint) -> None:
        if not isinstance(setpoint, CartesianSetpoint) or setpoint.fingers is not None:
            raise SchemaError("A skill's actions move the hand's pose, and not joints or fingers.")
        if not self.actions_left:
            raise OutOfTime("the time for a lesson ran out")
        hand = self.state.hand
        scales, push = self._interface.scales, np.zeros(6)
        # At this stiffness, friction swallows the last centimetre of a move that is not repeated.
        step = hand.displacement_to(setpoint.pose) + _CARRIED_OVER * hand.displacement_to(
            self._wanted
        )
        if setpoint.force is not None and setpoint.force.any():
            push = setpoint.force / np.repeat(self._interface.stiffness, 3)
            step -= push * (step @ push) / (push @ push)
        motion = _within_reach(step / scales)
        self._wanted = hand.displaced(motion * scales)
        action = np.clip(motion + _within_reach(push / scales) + self._noise(), -1, 1)
        self._driver.apply(action)
        self.actions_left -= 1
        self._on_action(action)

    def hold_still(self) -> None:
        self._robot.hold_still()


def _within_reach(action: Array) -> Array:
    """Shortens the translation and the rotation to fit, keeping their directions."""
    parts = action.reshape(2, 3)
    return (parts / np.abs(parts).max(axis=1, keepdims=True).clip(min=1)).ravel()
