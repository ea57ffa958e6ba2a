"""Fakes, so that a schema or a controller can be tested with no simulator."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from actionschema.controllers import World
from actionschema.errors import InputError, unknown
from actionschema.geometry import Pose
from actionschema.learners import Learner
from actionschema.perception import Sighting
from actionschema.robots import Box, Contact, JointPosition, RobotSpec, Setpoint
from actionschema.robots.hands import GRIPPER
from actionschema.robots.protocol import Reading
from actionschema.robots.scene import Bin
from actionschema.robots.setpoints import LAWS, CartesianSetpoint
from actionschema.robots.solids import Solid
from actionschema.schemas import Episode, Outcome, Schema

_START = Pose(np.array([0.5, 0.0, 0.26]), np.diag([-1.0, 1, -1]))


class FakeRobot:
    """A free-floating gripper that is wherever it was last sent, and collides with nothing.

    Its fingers close on an object that contains the grip point, which then moves with the hand.
    Its joints are the hand's displacement from where it started.
    It is also the pose source for its `objects`. `sent` logs setpoints; `stops` counts stops.
    """

    def __init__(self, objects: Sequence[Sighting] = (), tick: float = 0.05) -> None:
        laws, limits = frozenset(LAWS) - {"joint-torque"}, np.tile([-10.0, 10.0], (6, 1))
        self.spec = RobotSpec(
            tick, laws, frozenset({"contacts", "wrench"}), limits, np.zeros(6), GRIPPER
        )
        self.state = Reading(
            0.0, np.zeros(6), np.zeros(6), _START, np.eye(6), np.array(GRIPPER.open_positions)
        )
        self.objects = list(objects)
        self.sent: list[Setpoint] = []
        self.stops = 0
        self._fingers = GRIPPER.opened

    def locate(self) -> list[Sighting]:
        return list(self.objects)

    def hold_still(self) -> None:
        self.stops += 1

    def send(self, setpoint: Setpoint) -> None:
        if not isinstance(setpoint, CartesianSetpoint | JointPosition):
            raise InputError(f"A FakeRobot has no dynamics, so it cannot follow {setpoint!r}.")
        if isinstance(setpoint, CartesianSetpoint):
            Pose.from_matrix(setpoint.pose.matrix)
        self.sent.append(setpoint)
        before = self.state
        hand = (
            setpoint.pose
            if isinstance(setpoint, CartesianSetpoint)
            else _START.displaced(setpoint.joints)
        )
        self._fingers = setpoint.fingers or self._fingers
        fingers, contacts = np.array(self._fingers.positions, dtype=float), before.contacts
        for index, seen in enumerate(self.objects):
            local = seen.pose.inverse() @ before.hand
            half_width = float(np.abs(local.rotation[:, 0]) @ seen.extents) / 2
            inside = (np.abs(local.position) <= seen.extents / 2).all()
            if inside and fingers.max() < half_width < GRIPPER.opening / 2:
                fingers[:], opening = half_width, hand.rotation[:, 0]
                contacts = tuple(
                    Contact(
                        hand.position + side * half_width * opening,
                        -side * opening,
                        float(np.max(self._fingers.force)),
                    )
                    for side in (1, -1)
                )
                self.objects[index] = replace(seen, pose=hand @ local.inverse())
                break
        else:
            contacts = (None, None)
        velocity = before.hand.displacement_to(hand) / self.spec.tick
        time = len(self.sent) * self.spec.tick
        self.state = Reading(
            time, _START.displacement_to(hand), velocity, hand, np.eye(6), fingers, contacts
        )


def fake_world(*solids: Solid, tick: float = 0.05) -> World:
    """A `FakeRobot` above these objects, or above one small block."""
    resting = [
        Sighting(solid.resting_pose(Bin().floor_height), solid.extents, shape=solid.shape)
        for solid in solids or [Box((0.04, 0.12, 0.04))]
    ]
    robot = FakeRobot(resting, tick)
    return World(robot, robot)


def dry_run(schema: Schema, outcomes: Mapping[str, Any] | None = None, seed: int = 0) -> Episode:
    """Walk a schema without running any action, to test its branches and recoveries.

    `outcomes` maps an action's path to an `Outcome`, a bool, or a list with one for each try.
    Every other action succeeds.
    """
    options = list(schema.unfolded.all_options())
    paths = [option.path for option in options]
    paths += [f"{recovery.step}.recover" for option in options for recovery in option.recoveries]
    scripts = {}
    for path, script in (outcomes or {}).items():
        if path not in paths:
            raise InputError(unknown("action", path, dict.fromkeys(paths)))
        tries = script if isinstance(script, list) else [script]
        scripts[path] = itertools.chain(tries, itertools.repeat(tries[-1]))
    learner, episode = Learner(schema, seed), None
    while episode is None:
        path = learner.ask().path
        episode = learner.tell(next(scripts[path]) if path in scripts else Outcome(True))
    return episode
