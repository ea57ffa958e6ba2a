import dataclasses
import math
import time
from pathlib import Path

import numpy as np
import pytest

import actionschema as asc
from actionschema.controllers import Grasp, Lift, Localize, Skill, World
from actionschema.perception import ICP, DepthCameras, DepthFrame, read_cloud
from actionschema.perception.calibration import check_calibration
from actionschema.robots import Camera
from actionschema.robots.simulated import SimulatedRobot
from actionschema.studies.calibrating import calibration_of

BOX = asc.Box((0.15, 0.2, 0.05), at=(0.55, 0.03), yaw=0.5)
CAMERA = Camera((0.3, -0.5, 0.6), pixels=160)


@pytest.fixture(autouse=True)
def open3d():
    return pytest.importorskip("open3d")


def frame_of(robot):
    """What a real depth camera would give: millimetres along the optical axis."""
    size, rays = CAMERA.pixels, CAMERA.rays.reshape(CAMERA.pixels, -1, 3)
    axes = [rays[0, -1] - rays[0, 0], rays[-1, 0] - rays[0, 0], rays.mean(axis=(0, 1))]
    optical = asc.Pose(
        np.array(CAMERA.position), np.column_stack([a / np.linalg.norm(a) for a in axes])
    )
    depth = robot.depth_image(CAMERA).ranges.reshape(size, size) * (rays @ optical.rotation[:, 2])
    middle = (size - 1) / 2
    focal = middle / math.tan(CAMERA.field_of_view / 2)
    intrinsics = [[focal, 0, middle], [0, focal, middle], [0, 0, 1]]
    millimetres = np.nan_to_num(1000 * depth, posinf=0).round().astype(np.uint16)
    return DepthFrame(millimetres, intrinsics, optical.matrix, units="mm")


def assert_near(seen, true):
    assert seen.distance_to(true) < 0.005 and seen.angle_to(true) < math.radians(3)


def test_it_tracks_a_symmetric_box_through_a_pivot_and_a_lift_without_a_flip():
    with asc.tasks.load("occluded-grasp", sensing="icp").trial(np.random.default_rng(1)) as trial:
        poses, locate, tilts = trial.world.poses, trial.world.poses.locate, []

        def checked():
            assert_near(locate()[0].pose, trial.robot.object_pose())
            tilts.append(trial.robot.object_pose().rotation[2, 2])
            return locate()

        poses.locate = checked
        for action in (Skill.load("occluded-grasp"), Grasp(), Lift()):
            assert action.run(trial.world).succeeded
    assert min(tilts) < 0.85


def test_a_users_camera_is_read_and_the_hand_over_the_object_is_masked():
    robot = SimulatedRobot(asc.Scene([BOX], joints=(0, 0.2, 0, -2.4, 0, 2.6, -0.784)))
    (seen,) = ICP(BOX, lambda: frame_of(robot))(robot).locate()
    assert_near(seen.pose, robot.object_pose())


def test_a_box_that_drops_is_not_left_lying_on_its_own_top():
    robot = SimulatedRobot(asc.Scene([asc.Box((0.15, 0.2, 0.05), at=(0.645, 0))]))
    source = ICP()(robot)
    source.locate()
    for height in (0.145, 0.09):
        robot.simulation.object_xyz_wxyz()[0, 2] = height
        robot.simulation.qvel[0, -4] = 0.25  # so that it is where it was put, a tick later
        robot.wait()
        assert_near(source.locate()[0].pose, robot.object_pose())


def test_a_cylinder_does_not_spin_between_frames():
    robot = SimulatedRobot(asc.Scene([asc.Cylinder(0.03, 0.1, at=(0.5, 0.1))]))
    source, poses = ICP()(robot), []
    for _ in range(8):
        robot.wait()
        poses.append(source.locate()[0].pose)
    assert max(poses[0].angle_to(pose) for pose in poses) < math.radians(5)
    assert poses[-1].distance_to(robot.object_pose()) < 0.003


@pytest.mark.parametrize("name", ["cloud.ply", "CLOUD.PCD"])
def test_a_cloud_file_gives_the_pose(open3d, name):
    robot = SimulatedRobot(asc.Scene([BOX]))
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(DepthCameras().points(robot)))
    open3d.io.write_point_cloud(name.lower(), cloud)
    Path(name.lower()).rename(name)
    assert_near(ICP(BOX, name)().locate()[0].pose, robot.object_pose())
    Path(name).write_bytes(Path(name).read_bytes()[:5000])
    with pytest.raises(asc.InputError, match="cut short"):
        read_cloud(name)


@pytest.mark.parametrize(
    ("solid", "change", "message"),
    [
        (BOX, lambda points: points[:0], "no object in its 0 points: score 0"),
        (BOX, lambda points: points + 3, "no object in its 0 points: score 0"),
        (asc.Cylinder(0.04, 0.1), lambda points: points, "fits badly: score 0."),
        (asc.Box((0.3, 0.4, 0.2)), lambda points: points, "score 0."),
    ],
)
def test_an_empty_distant_or_ill_fitting_cloud_fails_localize_with_its_score(
    solid, change, message
):
    robot = SimulatedRobot(asc.Scene([BOX]), tick=1)
    source = ICP(solid, lambda: change(DepthCameras().points(robot)), max_age=60)(robot)
    outcome = Localize().run(World(robot, source))
    assert not outcome.succeeded and message in outcome.reason


def test_a_stale_frame_stops_the_robot():
    robot = SimulatedRobot(asc.Scene([BOX]))
    old = dataclasses.replace(frame_of(robot), time=time.time() - 5)
    assert "stale" in Localize().run(World(robot, ICP(BOX, lambda: old)(robot))).reason


def test_the_calibration_check_measures_a_shifted_camera():
    assert calibration_of(asc.tasks.load("mixed", kind="lying", sensing="icp")).passed
    robot = SimulatedRobot(asc.Scene([BOX]))
    points = frame_of(robot).points()
    assert check_calibration(points, robot).passed
    shifted = check_calibration(points + np.array([0.02, 0.015, 0]), robot)
    assert not shifted.passed and shifted.offset == pytest.approx(0.025, abs=0.008)
    assert "far off" in str(check_calibration(points + 1, robot))
