"""Turns a wanted motion of the hand into setpoints, at a bounded speed and force."""

import math
from dataclasses import dataclass

import numpy as np

from actionschema.geometry import Array, Pose, norm
from actionschema.robots import Fingers, Impedance, OperationalSpace, Robot, Setpoint
from actionschema.robots.setpoints import SHAPED_INERTIA


@dataclass(frozen=True, eq=False)
class Drive:
    """How a controller moves the hand."""

    speed: float = 0.3  # m/s
    turn_rate: float = 1.5  # rad/s
    stiffness: tuple[float, float] = (1500.0, 150.0)  # N/m and N·m/rad
    compliant: bool = False  # use the impedance law, whose forces are known, even if another exists
    force: Array | None = None  # feed-forward wrench, base frame
    fingers: Fingers | None = None
    force_limit: float = 30.0  # N of added contact force at which the controller gives up


class Driver:
    """The setpoint is kept on a leash from the measured pose, so a blocked arm cannot wind up."""

    def __init__(self, robot: Robot, drive: Drive) -> None:
        self._robot, self._drive = robot, drive
        shaped = OperationalSpace.law in robot.spec.laws and not drive.compliant
        self._law = OperationalSpace if shaped else Impedance
        # A critically damped follower trails its target by 2/√k seconds.
        gains = np.divide(drive.stiffness, SHAPED_INERTIA if shaped else 1)
        lags = 2 / np.sqrt(gains) + robot.spec.tick / 2
        self.lag = float(lags[0])
        self._leashes = (lags * (drive.speed, drive.turn_rate)).tolist()
        self._posture = robot.state.joints if shaped else None
        self._ends = robot.spec.joint_limits.tolist()
        self._feels = "wrench" in robot.spec.sensors
        self._initial_force = norm(robot.state.wrench[:3]) if self._feels else 0.0
        self.target: Pose = robot.state.hand

    def send(self, motion: Array, force: Array | None = None) -> None:
        """Head for the measured pose displaced by `motion`, for one tick, exerting `force`."""
        step = motion.copy()
        for part, leash in zip((step[:3], step[3:]), self._leashes, strict=True):
            part *= leash / max(norm(part), leash)
        robot, drive = self._robot, self._drive
        force = drive.force if force is None else force
        self.target = robot.state.hand.displaced(step)
        robot.send(self._law(self.target, drive.stiffness, force, self._posture, drive.fingers))

    def obstruction(self) -> str | None:
        """Why it is unsafe to go on, if it is."""
        state = self._robot.state
        if self._feels:
            force = norm(state.wrench[:3])
            if force - self._initial_force > self._drive.force_limit:
                return f"blocked by a force of {force:.0f} N"
        joints = zip(
            state.joints.tolist(), state.joint_velocities.tolist(), self._ends, strict=True
        )
        for number, (angle, speed, (low, high)) in enumerate(joints, start=1):
            ahead = angle + 0.15 * speed  # where it would come to rest if it were stopped now
            if abs(speed) > 0.02 and (high - ahead if speed > 0 else ahead - low) < 0.03:
                return f"joint {number} is at its limit"
        return None


def stay(robot: Robot, pose: Pose, fingers: Fingers | None = None) -> Setpoint:
    """A setpoint that keeps the hand at `pose`."""
    law = OperationalSpace if OperationalSpace.law in robot.spec.laws else Impedance
    return law(pose, Drive.stiffness, fingers=fingers)


def describe_motion(motion: Array) -> str:
    return f"{1000 * norm(motion[:3]):.0f} mm and {math.degrees(norm(motion[3:])):.0f}° to go"
