"""Grasp controllers that use touch alone: the force residual and the moment residual.

The fingers rest lightly on the object and follow its surface, while the arm slides them over it.
"""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np

from actionschema.controllers.base import Undefined
from actionschema.controllers.basis import Controller
from actionschema.controllers.convergence import Pace
from actionschema.controllers.drive import Drive
from actionschema.controllers.potentials import Potential, Quadratic
from actionschema.controllers.world import World
from actionschema.geometry import Array
from actionschema.robots import Contact, Fingers, Robot

LENGTH = 0.05  # m: the assumed radius of curvature, and the unit of the moment residual
TOUCH = 0.25  # N; 1 N would drag a light object along
CONVERGED = 0.005  # for ½|f|², and for ½|m|²/L²
_FORGET = 0.08  # s over which readings are averaged
MISSED = 0.85  # of the way closed
_LOST = 0.9  # s without a reading, after which a finger has left the object
_GRAZING = 0.68  # the least cosine between a finger's motion and a surface that it can rest on


def resting(robot: Robot) -> Fingers:
    return robot.spec.hand.closing(robot.state.fingers, TOUCH)


class Touch:
    """The fingertips' smoothed contacts in the base frame, kept in the episode's memory."""

    def __init__(self, robot: Robot) -> None:
        self._robot, count = robot, robot.spec.hand.fingertips
        self.positions, self.normals = np.zeros((count, 3)), np.zeros((count, 3))
        self.felt_at = np.full(count, -np.inf)
        self.grazed: dict[int, Contact] = {}  # what a finger brushed and could not rest on
        self._read_at = -math.inf

    @classmethod
    def of(cls, world: World) -> Touch:
        touch: Touch = world.memory.setdefault("touch", cls(world.robot))
        touch._read()
        return touch

    @property
    def present(self) -> Array:
        return (self._robot.state.time - self.felt_at < _LOST) & ~self.missed

    @property
    def missed(self) -> Array:
        state = self._robot.state
        return (self._robot.spec.hand.closure(state.fingers) > MISSED) & (self.felt_at < state.time)

    def residuals(self, virtual: bool) -> tuple[Array, Array]:
        """The net force f, and the net moment m over `LENGTH`, of unit frictionless contacts."""
        positions, normals, _ = self._contacts(virtual)
        moment = np.cross(positions - positions.mean(axis=0), normals).sum(axis=0)
        return normals.sum(axis=0), moment / LENGTH

    def jacobians(self, virtual: bool) -> tuple[Array, Array]:
        """Of f and m by the hand's motion, as if on a sphere for f, and on planes for m.

        The exact gradient would not do: on a flat face it is zero.
        """
        _, normals, slides = self._contacts(virtual)
        moments = np.cross(slides, normals[:, :, None], axis=1)
        return -slides.sum(axis=0) / LENGTH, moments.sum(axis=0) / LENGTH

    def _contacts(self, virtual: bool) -> tuple[Array, Array, Array]:
        """Positions, normals, and how each contact slides along the surface as the hand moves."""
        if not self.present.all():
            raise Undefined(f"finger {self.present.argmin()} is not touching the object")
        hand = self._robot.state.hand
        levers = (self.positions - hand.position)[:, None, :]
        turned = np.cross(levers, np.eye(3))
        carried = np.concatenate([np.broadcast_to(np.eye(3), turned.shape), turned], axis=2)
        tangent = np.eye(3) - self.normals[:, :, None] * self.normals[:, None, :]
        parts = (self.positions, self.normals, tangent @ carried)
        if not virtual:
            return parts
        sides = self._robot.spec.hand.opposing
        positions, normals, slides = (
            np.array([p[list(s)].mean(axis=0) for s in sides]) for p in parts
        )
        return positions, normals / np.linalg.norm(normals, axis=1, keepdims=True), slides

    def _read(self) -> None:
        state = self._robot.state
        if state.time == self._read_at:
            return
        self._read_at = state.time
        closing = self._robot.spec.hand.closing_directions(state.fingers) @ state.hand.rotation.T
        for finger, contact in enumerate(state.contacts):
            if contact is not None and contact.normal @ closing[finger] <= _GRAZING:
                self.grazed[finger], self.felt_at[finger] = contact, -np.inf
            elif contact is not None:
                self.grazed.pop(finger, None)
                weight = 1 - math.exp((self.felt_at[finger] - state.time) / _FORGET)
                self.positions[finger] += weight * (contact.position - self.positions[finger])
                normal = self.normals[finger] + weight * (contact.normal - self.normals[finger])
                self.normals[finger] = normal / np.linalg.norm(normal)
                self.felt_at[finger] = state.time


class _Residual(Controller):
    """virtual: merge the fingers on each side into one contact."""

    virtual: bool = True
    sensors: ClassVar[frozenset[str]] = frozenset({"contacts"})
    moves_fingers: ClassVar[bool] = True
    row: ClassVar[int]

    def sense(self, world: World) -> Array:
        return Touch.of(world).residuals(self.virtual)[self.row]

    def potential(self) -> Potential:
        return Quadratic(math.sqrt(2 * CONVERGED))

    def effector(self, world: World) -> Array:
        jacobian = Touch.of(world).jacobians(self.virtual)[self.row]
        # Translation reshapes the normals, and rotation the moment. Weak directions are noise.
        used = jacobian * (np.arange(6) // 3 == self.row)
        left, values, right = np.linalg.svd(used, full_matrices=False)
        return left * np.where(values > 0.3 * values[0], values, 0) @ right

    def drive(self, world: World) -> Drive:
        return Drive(speed=0.02, turn_rate=0.35, fingers=resting(world.robot), force_limit=5)

    def pace(self) -> Pace:
        return Pace(timeout=6, settles=False, patience=1.5)


class ForceResidual(_Residual):
    """Slide the contacts until their normals sum to zero."""

    row: ClassVar[int] = 0


class MomentResidual(_Residual):
    """Slide the contacts until their normals have no net moment."""

    row: ClassVar[int] = 1
