from pathlib import Path

import numpy as np
import pytest
import trimesh

import actionschema as asc
from actionschema.controllers import Approach, Grasp, Lift, Localize
from actionschema.robots import mesh_files
from actionschema.robots.simulated import SimulatedRobot
from actionschema.studies import replaying
from actionschema.tasks import Truth

SIZE, SHIFT = np.array([0.04, 0.12, 0.05]), np.array([0.3, -0.2, 0.1])
TAKE = asc.Schema(
    "take",
    asc.Step("seen", Localize()),
    asc.Step("reached", Approach()),
    asc.Step("grasped", Grasp()),
    asc.Step("lifted", Lift()),
)


def bar(name, scale=1.0, tilt=0.0, **options):
    mesh = trimesh.creation.box(SIZE, asc.Pose.from_rotation_vector(SHIFT, (tilt, 0, 0)).matrix)
    mesh.apply_scale(scale).export(name, **{"file_type": name[-3:].lower(), **options})
    return name


@pytest.mark.parametrize("name", ["bar.STL", "bar.obj", "bar.ply", "bar.glb"])
def test_every_format_and_unit_gives_the_same_solid(name):
    box = asc.Box(tuple(SIZE))
    for mesh in (asc.Mesh(bar(name)), asc.Mesh(bar(f"mm-{name}", 1000), units="mm")):
        assert mesh.extents == pytest.approx(SIZE, rel=1e-5)
        assert mesh.total_mass == pytest.approx(box.total_mass, rel=1e-4)
        assert mesh.gyration == pytest.approx(np.sort(box.gyration), rel=1e-4)


def test_text_files_as_windows_saves_them_read_alike():
    for name, options in (("bar.obj", {}), ("bar.stl", {"file_type": "stl_ascii"})):
        text = Path(bar(name, **options)).read_text()
        Path(f"windows-{name}").write_text(text, "utf-8-sig", newline="\r\n")
        assert asc.Mesh(f"windows-{name}").extents == pytest.approx(SIZE, rel=1e-5)


def test_bad_files_are_refused_with_the_cause():
    Path("empty.stl").touch()
    Path("flat.obj").write_text("v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n")
    for name, message in {
        bar("mm.stl", 1250): "is 150 m long.*units='mm'",
        "empty.stl": "no triangles",
        "flat.obj": "is flat",
        "gone.ply": "no mesh file",
        "part.step": r"Valid: \.stl",
    }.items():
        with pytest.raises(asc.InputError, match=message):
            asc.Mesh(name)


@pytest.mark.parametrize("tilt", [0, 0.6])
def test_poses_and_grasps_refer_to_the_files_frame(tilt):
    mesh = asc.Mesh(bar("bar.stl", tilt=tilt), at=(0.5, 0.1), yaw=0.7)
    robot = SimulatedRobot(asc.Scene([mesh]))
    Truth(robot).wait(0.5)
    centre = Truth(robot).pose().apply(SHIFT)
    assert centre == pytest.approx((0.5, 0.1, 0.065 + mesh.extents[2] / 2), abs=1e-3)
    assert Truth(robot).clearance() == pytest.approx(0, abs=1e-3)

    grasps = asc.Pose.stack(asc.sample_grasps(mesh))
    assert np.linalg.norm(grasps.position - SHIFT, axis=1).max() < 0.065
    np.save("grasps.npy", grasps.matrix)
    learner = asc.Learner(TAKE)
    trials = learner.practice(asc.tasks.load("mixed", mesh="bar.stl", grasps="grasps.npy"), 3)
    assert [trial.verdict for trial in trials] == ["succeeded"] * 3
    learner.save("run")
    Path("bar.stl").unlink()
    assert replaying.explain(*replaying.find_episode(Path("run"), 0)).exact


def test_a_small_part_drops_into_a_cup_whose_pieces_are_cached(monkeypatch):
    profile = [(0, 0), (0.05, 0), (0.05, 0.07), (0.04, 0.07), (0.04, 0.01), (0, 0.01)]
    trimesh.creation.revolve(profile, sections=8).export("cup.stl")
    robot = SimulatedRobot(
        asc.Scene([asc.Mesh("cup.stl", mass=0.3), asc.Box((0.02,) * 3, mass=0.01)])
    )
    robot.simulation.object_xyz_wxyz(1)[0, 2] = 0.17
    Truth(robot).wait(1)
    assert Truth(robot).clearance(1) == pytest.approx(0.01, abs=0.008)
    Path("cup.stl").rename("copy.stl")
    monkeypatch.delattr(mesh_files, "_prepare")
    assert asc.Mesh("copy.stl").shape == robot.scene.objects[0].shape


def test_sampled_grasps_close_across_a_side_that_fits_the_hand():
    grasps = asc.Pose.stack(asc.sample_grasps(asc.Box((0.05, 0.15, 0.1))))
    assert np.abs(grasps.rotation[:, 0, 0]) == pytest.approx(1)
    assert grasps.position[:, 0] == pytest.approx(0, abs=1e-9)
    assert asc.sample_grasps(asc.Box((0.1, 0.1, 0.1))) == ()
    assert asc.evaluate(TAKE, asc.tasks.load("mixed", kind="lying"), 3).success == 1
