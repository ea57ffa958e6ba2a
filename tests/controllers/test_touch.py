import dataclasses
import math
from contextlib import contextmanager

import numpy as np
import pytest

import actionschema as asc
from actionschema.controllers import Hold, Lift, Localize, Move, Orient, Reach, TouchGrasp
from actionschema.controllers.residuals import LENGTH, Touch
from actionschema.perception import TruePoses
from actionschema.testing import fake_world

OFF = np.array([0.012, 0.012, 0.01, 0.2, 0.2, 0.2])  # 2 cm and 20°


@contextmanager
def around(task, along, offset=OFF, **settings):
    task = dataclasses.replace(asc.tasks.load(task, **settings), sensing=TruePoses())
    with task.trial(np.random.default_rng(0)) as trial:
        assert Localize().run(trial.world).succeeded
        assert Orient().subject_to(Reach(along)).run(trial.world).succeeded
        assert Move(trial.robot.state.hand.displaced(offset)).run(trial.world).succeeded
        yield trial


def touching(positions, normals):
    touch = Touch(fake_world().robot)
    touch.positions, touch.normals, touch.felt_at = positions, normals, np.zeros(2)
    return touch


def test_the_residuals_jacobians_match_finite_differences_on_the_surfaces_they_assume():
    hand = fake_world().robot.state.hand
    outward = np.array([[1, 0.3, 0.1], [-1, 0.2, -0.4]])
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    points = hand.position + LENGTH * outward + (0.01, 0, 0.02)
    force, moment = touching(points, -outward).jacobians(virtual=False)
    for column, motion in enumerate(1e-6 * np.eye(6)):
        carried = hand.displaced(motion).apply(hand.inverse().apply(points)) - points
        slid = carried - outward * (carried * outward).sum(axis=1, keepdims=True)
        assert force[:, column] == pytest.approx(-(slid / LENGTH).sum(axis=0) / 1e-6, abs=1e-3)
        change = np.cross(slid, -outward).sum(axis=0) / LENGTH / 1e-6
        assert moment[:, column] == pytest.approx(change, abs=1e-3)


def test_opposed_contacts_have_no_residual_and_offset_ones_a_moment():
    normals = np.array([[-1.0, 0, 0], [1, 0, 0]])
    force, moment = touching(np.array([[0.03, 0.01, 0], [-0.03, 0, 0]]), normals).residuals(False)
    assert force == pytest.approx([0, 0, 0])
    assert moment == pytest.approx([0, 0, 0.01 / LENGTH])


@pytest.mark.parametrize(
    ("task", "settings", "along", "contacts"),
    [
        ("roll", {}, 0.5, "three"),
        ("roll", {}, 0.5, "virtual"),
        ("long-box", {"kind": "lying"}, 0, "virtual"),
        ("long-box", {"kind": "upright", "physics": "reference"}, 0.6, "virtual"),
    ],
)
def test_it_slides_to_a_good_grasp_without_moving_the_object(task, settings, along, contacts):
    with around(task, along, **settings) as trial:
        before, world = trial.robot.object_pose(), trial.world
        outcome = TouchGrasp(contacts).run(world)
        assert outcome.succeeded
        assert outcome.measurements["moment residual"] > 0.02
        assert before.distance_to(trial.robot.object_pose()) < 0.005
        assert abs(trial.robot.state.hand.rotation[2, 0]) < math.sin(math.radians(7))
        assert Hold(8.6).run(world).succeeded
        assert trial.robot.state.contacts[2].force == pytest.approx(8.6, rel=0.25)
        assert Lift().run(world).succeeded
        assert trial.judge().succeeded


def test_three_contacts_cannot_balance_on_a_box():
    with around("long-box", 0, np.zeros(6), kind="lying") as trial:
        assert not TouchGrasp("three").run(trial.world).succeeded


def test_it_fails_with_nothing_to_touch():
    with around("roll", 0.5, np.array([0, 0, 0.2, 0, 0, 0])) as trial:
        assert "found nothing" in TouchGrasp().run(trial.world).reason


def test_a_lift_fails_on_a_large_moment():
    with around("long-box", 0.45, np.zeros(6), kind="lying", finger_friction=2) as trial:
        TouchGrasp().run(trial.world)
        Hold(20).run(trial.world)
        outcome = Lift(moment=0.1).run(trial.world)
        middle = np.mean([contact.position for contact in trial.robot.state.contacts], axis=0)
        lever = np.linalg.norm((trial.robot.object_pose().position - middle)[:2])
    assert "moment of 0.1" in outcome.reason
    assert outcome.margin == pytest.approx(1 - 0.25 * 9.81 * lever / 0.1, abs=0.05)


def test_it_is_refused_on_a_parallel_gripper():
    with pytest.raises(asc.SchemaError, match="three-fingered"):
        TouchGrasp().run(fake_world())
