"""A real Franka arm as a `Robot`, behind the safety layer."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections.abc import Iterator
from typing import Any, NoReturn, Self

import numpy as np

from actionschema.errors import (
    ActionSchemaError,
    InputError,
    RobotError,
    SafetyStop,
    require_number,
)
from actionschema.geometry import as_vector
from actionschema.robots import panda
from actionschema.robots.franka.dry_run import DryRun
from actionschema.robots.franka.frankapy_link import FrankaPyLink
from actionschema.robots.franka.franky_link import FrankyLink
from actionschema.robots.franka.link import Link
from actionschema.robots.franka.safety import JOINT_LIMITS, Limits
from actionschema.robots.hands import GRIPPER
from actionschema.robots.protocol import Reading, RobotSpec
from actionschema.robots.scene import RAISED_JOINTS
from actionschema.robots.setpoints import Fingers, Impedance, Setpoint

_HOLDING = (600.0, 50.0)  # N/m and N·m/rad
_FINGER_SPEED = 0.05  # m/s
_SHUT = 0.004  # m; a narrower gap is a wish to grasp
_DEFAULT_LIMITS = Limits()


class Franka:
    """It is connected, and under control, only inside `with robot:`.

    However that block is left, the arm holds still and control is given up.
    With `dry_run`, it reads the arm once, and then prints each setpoint instead of sending it.
    """

    def __init__(
        self,
        link: Link,
        limits: Limits = _DEFAULT_LIMITS,
        tick: float = 0.05,
        dry_run: bool = False,
    ) -> None:
        self.limits, self.dry_run = limits, dry_run
        self._link: Link = DryRun(link) if dry_run else link
        self.spec = RobotSpec(
            require_number("tick", tick, at_least=0.005, at_most=0.25),
            frozenset({Impedance.law}),
            frozenset({"wrench"}),
            JOINT_LIMITS,
            np.array(RAISED_JOINTS),
            dataclasses.replace(GRIPPER, steered=False, max_force=60.0),
            panda.NAME,
            panda.hand_pose(RAISED_JOINTS),
        )
        self._state: Reading | None = None
        self._in_control = False

    @classmethod
    def franky(cls, address: str, *, realtime: bool = True, **options: Any) -> Franka:
        """`realtime=False` allows a kernel without real-time scheduling."""
        return cls(FrankyLink(address, realtime), **options)

    @classmethod
    def frankapy(cls, arm: Any, **options: Any) -> Franka:
        """From a `frankapy.FrankaArm`, or a function that makes one when it is first needed."""
        return cls(FrankaPyLink(arm), **options)

    @property
    def state(self) -> Reading:
        if self._state is None:
            raise RobotError("The robot is not connected. Use it inside `with robot:`.")
        return self._state

    def __enter__(self) -> Self:
        if self._state is not None:
            raise RobotError("The robot is already in use.")
        self._grip: tuple[float, float | None] | None = None
        try:
            with self._linked("connect to"):
                self._link.connect()
                first = self._link.read()
            # Whatever tool frame the robot has been given, E is where the kinematics put it.
            self._mount = first.pose.inverse() @ panda.hand_pose(first.joints)
            self._bias, self._stamp = first.wrench, first.stamp
            self._began = self._due = self._heard = time.monotonic()
            self._read()
            self._target = self.state.hand
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.hold_still()
        finally:
            self._state, self._in_control = None, False
            with contextlib.suppress(Exception):
                self._link.close()

    def send(self, setpoint: Setpoint) -> None:
        if not isinstance(setpoint, Impedance):
            raise InputError(f"A Franka follows only the impedance law, not {setpoint.law!r}.")
        try:
            self._send(setpoint)
        except BaseException:
            self.hold_still()
            raise

    def hold_still(self) -> None:
        """It never raises, since it runs while other errors are on their way up."""
        if self._in_control:
            with contextlib.suppress(Exception):
                self._read()
                self._target = self.state.hand
                self._link.follow(self._target @ self._mount.inverse(), _HOLDING)

    def __reduce__(self) -> NoReturn:
        raise InputError("One robot cannot be shared between processes. Use one worker.")

    def _send(self, setpoint: Impedance) -> None:
        tick, before = self.spec.tick, self.state
        if time.monotonic() > self._due + tick:
            self._read()
            self._due = time.monotonic()
            if before.hand.distance_to(self.state.hand) > self.limits.step:
                raise SafetyStop("the hand has moved since the pose that this setpoint rests on")
        self._target, stiffness = self.limits.guarded(setpoint, self.state, self._target, tick)
        with self._linked("command"):
            if not self._in_control:
                self._link.start(stiffness)
                self._in_control = True
            self._link.follow(self._target @ self._mount.inverse(), stiffness)
            if setpoint.fingers is not None:
                self._move_fingers(setpoint.fingers)
        self._due += tick
        time.sleep(max(self._due - time.monotonic(), 0))
        self._read()
        self.limits.check(before, self.state)

    def _move_fingers(self, fingers: Fingers) -> None:
        width = min(float(as_vector("fingers", fingers.positions, 2).sum()), self.spec.hand.opening)
        force = min(
            require_number("A grip's force", np.max(fingers.force)), self.spec.hand.max_force
        )
        grip = (0.0, force) if width < _SHUT else (width, None)
        if grip != self._grip:
            self._link.grip(grip[0], _FINGER_SPEED, grip[1])
            self._grip, self._due = grip, time.monotonic()

    def _read(self) -> None:
        with self._linked("read"):
            sample = self._link.read()
        now = time.monotonic()
        if sample.stamp != self._stamp:
            self._stamp, self._heard = sample.stamp, now
        if now - self._heard > self.limits.silence:
            raise RobotError(f"The robot has sent no new state for {now - self._heard:.1f} s.")
        if not np.isfinite([*sample.joints, *sample.joint_velocities, *sample.wrench]).all():
            raise RobotError("The robot sent a state that is not finite.")
        self._state = Reading(
            now - self._began,
            sample.joints,
            sample.joint_velocities,
            sample.pose @ self._mount,
            panda.jacobian(sample.joints),
            np.full(2, sample.width / 2),
            wrench=sample.wrench - self._bias,
        )

    @contextlib.contextmanager
    def _linked(self, verb: str) -> Iterator[None]:
        try:
            yield
        except ActionSchemaError:
            raise
        except Exception as error:  # each library has its own
            raise RobotError(f"Cannot {verb} the robot: {' '.join(str(error).split())}") from error
