import dataclasses
import math

import numpy as np
import pytest

import actionschema as asc
from actionschema.controllers import Hold, Lift, Localize, Orient, Reach, TouchGrasp
from actionschema.perception import DepthCameras, TruePoses
from actionschema.perception.blobs import find_objects


def seen_in(*solids, **scene):
    task = asc.Task(lambda rng: asc.Scene(solids, **scene), sensing=DepthCameras())
    with task.trial(np.random.default_rng(0)) as trial:
        return trial.world.poses.locate()


@pytest.mark.parametrize(
    ("solid", "axis", "eccentricity"),
    [
        (asc.Cylinder(0.05, 0.2, at=(0.47, 0.05)), (0, 0, 1), 2),
        (asc.Box((0.07, 0.27, 0.07), yaw=0.6), (-math.sin(0.6), math.cos(0.6), 0), 27 / 7),
        (asc.Box((0.07, 0.07, 0.27), yaw=0.3), (0, 0, 1), 27 / 7),
    ],
)
def test_it_finds_position_axis_length_and_eccentricity(solid, axis, eccentricity):
    (seen,) = seen_in(solid, hand="three-fingered")
    assert seen.pose.position == pytest.approx(solid.resting_pose(0.065).position, abs=0.005)
    assert seen.axis @ axis > math.cos(math.radians(3))
    assert seen.length == pytest.approx(solid.extents.max(), abs=0.008)
    assert seen.eccentricity == pytest.approx(eccentricity, rel=0.12)


def test_it_separates_objects_and_sees_neither_the_robot_nor_the_bin():
    large, small = (
        asc.Box((0.1, 0.1, 0.08), at=(0.55, 0.1)),
        asc.Cylinder(0.025, 0.08, at=(0.45, -0.1)),
    )
    centres = [seen.pose.position[:2] for seen in seen_in(small, large)]
    assert np.array(centres) == pytest.approx(np.array([large.at, small.at]), abs=0.006)


def test_a_tilted_support_plane_is_removed():
    rng = np.random.default_rng(0)
    table = rng.uniform(-0.3, 0.3, (3000, 3)) * (1, 1, 0.005)
    block = rng.uniform((0, 0, 0), (0.05, 0.1, 0.06), (400, 3))
    tilt = asc.Pose.from_rotation_vector((0.5, 0, 0.1), (0.05, -0.08, 0))
    (seen,) = find_objects(tilt.apply(np.vstack([table, block])))
    assert seen.length == pytest.approx(0.1, abs=0.01)
    assert find_objects(tilt.apply(table)) == find_objects(np.empty((0, 3))) == []


def test_localize_fails_when_nothing_is_in_view():
    elsewhere = DepthCameras(region=((0.3, 0.15, 0.03), (0.7, 0.25, 0.5)))
    task = dataclasses.replace(asc.tasks.load("roll"), sensing=elsewhere)
    with task.trial(np.random.default_rng(0)) as trial:
        assert Localize().run(trial.world).reason == "no object in view"


@pytest.mark.parametrize(("along", "lifts"), [(0, True), (0.6, False)])
def test_the_camera_sees_a_held_box_swing(along, lifts):
    with asc.tasks.load("long-box", kind="lying").trial(np.random.default_rng(0)) as trial:
        for action in (Localize(), Orient().subject_to(Reach(along)), TouchGrasp(), Hold(8.6)):
            assert action.run(trial.world).succeeded
        outcome = Lift(swing=math.radians(10)).run(trial.world)
        assert outcome.succeeded == trial.judge().succeeded == lifts
        assert ("swung" in outcome.reason) != lifts


def test_true_poses_can_be_noisy():
    noisy = dataclasses.replace(asc.tasks.load("mixed"), sensing=TruePoses(position_noise=0.003))
    with noisy.trial(np.random.default_rng(0)) as trial:
        positions = [trial.world.track().pose.position for _ in range(300)]
    assert np.std(positions, axis=0) == pytest.approx([0.003] * 3, rel=0.2)
