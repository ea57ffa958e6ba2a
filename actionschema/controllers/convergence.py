"""Decides when a closed loop has converged, and when it never will."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from actionschema.controllers.world import World
from actionschema.geometry import norm
from actionschema.robots import Robot


class Status(Enum):
    RUNNING = "running"
    CONVERGED = "converged"  # the only success
    STALLED = "stalled"


@dataclass(frozen=True)
class Pace:
    """When a controller stops."""

    timeout: float = 10.0  # s
    settles: bool = True  # must the hand come to rest, or is passing through enough?
    until: Callable[[World], bool] | None = None  # succeed on this event, and on nothing else
    patience: float = 0.75  # s without progress


_QUIET_SPEED, _QUIET_TURN = 0.015, 0.08  # m/s and rad/s
_PROGRESS = 0.02  # of the error


class Convergence:
    """Converged is within tolerance and at rest. Stalled is out of progress, or out of time."""

    def __init__(self, robot: Robot, pace: Pace) -> None:
        self._robot, self._pace = robot, pace
        self._started = self._improved = robot.state.time
        self._least_error = math.inf
        self.cause = ""

    def update(self, margin: float) -> Status:
        now, error = self._robot.state.time, 1 - margin
        if error < self._least_error - _PROGRESS * min(self._least_error, 5):
            self._least_error, self._improved = error, now
        stuck = now - self._improved > max(self._pace.patience, 3 * self._robot.spec.tick)
        late = now - self._started >= self._pace.timeout
        if margin > 0 and (not self._pace.settles or stuck or late or self._quiet()):
            return Status.CONVERGED
        if stuck or late:
            self.cause = "stalled" if stuck else f"timed out after {self._pace.timeout:g} s"
            return Status.STALLED
        return Status.RUNNING

    def _quiet(self) -> bool:
        state = self._robot.state
        twist = state.jacobian @ state.joint_velocities
        return norm(twist[:3]) < _QUIET_SPEED and norm(twist[3:]) < _QUIET_TURN
