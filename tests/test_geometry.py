import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from actionschema import InputError, Pose
from actionschema.geometry import rotation_matrix, rotation_vector
from actionschema.policies.grasps import grasp_margin

HALF = math.sqrt(0.5)
ORIGIN = Pose.from_wxyz((0, 0, 0))


def test_a_quarter_turn_about_z_takes_x_to_y_on_the_way_in_and_out():
    pose = Pose.from_wxyz((0, 0, 0), (HALF, 0, 0, HALF))
    assert pose.apply(np.array([1.0, 0, 0])) == pytest.approx([0, 1, 0])
    assert pose.wxyz == pytest.approx([HALF, 0, 0, HALF])
    assert Pose.from_xyz_wxyz(pose.xyz_wxyz).rotation == pytest.approx(pose.rotation)


@pytest.mark.parametrize(
    "wxyz", [(0, 0, 0, 0), (math.nan, 0, 0, 1), (math.inf, 0, 0, 0), (1, 0, 0)]
)
def test_a_meaningless_quaternion_is_refused(wxyz):
    with pytest.raises(InputError, match="wxyz"):
        Pose.from_wxyz((0, 0, 0), wxyz)


def test_a_quaternion_and_its_negative_are_one_rotation():
    wxyz = np.array([0.1, -0.7, 0.3, 0.5])
    assert Pose.from_wxyz((0, 0, 0), wxyz).angle_to(Pose.from_wxyz((0, 0, 0), -wxyz)) == 0


def test_from_179_to_minus_179_degrees_is_a_turn_of_two():
    start, end = (
        Pose.from_rotation_vector((0, 0, 0), (0, 0, math.radians(a))) for a in (179, -179)
    )
    assert np.degrees(start.displacement_to(end)[3:]) == pytest.approx([0, 0, 2])


@pytest.mark.parametrize("axis", Rotation.random(5, random_state=0).apply([1, 0, 0]))
def test_a_ten_degree_tolerance_passes_nine_and_fails_eleven(axis):
    nine, eleven = (Pose.from_rotation_vector((0, 0, 0), axis * math.radians(a)) for a in (9, 11))
    assert grasp_margin(nine, ORIGIN) == pytest.approx(0.1)
    assert grasp_margin(eleven, ORIGIN) == pytest.approx(-0.1)


@pytest.mark.parametrize("angle", [0, 1e-9, 1e-4, 1, 3, math.pi - 1e-5, math.pi])
def test_rotation_vectors_agree_with_scipy(angle):
    for axis in Rotation.random(10, random_state=1).apply([0, 0, 1]):
        matrix = Rotation.from_rotvec(angle * axis).as_matrix()
        assert rotation_matrix(angle * axis) == pytest.approx(matrix, abs=1e-9)
        assert rotation_matrix(rotation_vector(matrix)) == pytest.approx(matrix, abs=1e-6)


def test_poses_compose_invert_and_displace():
    a = Pose.from_rotation_vector((1, 2, 3), (0.3, -1, 0.5))
    b = Pose.from_rotation_vector((-1, 0, 2), (2, 0.1, 0.2))
    assert (a.inverse() @ (a @ b)).xyz_wxyz == pytest.approx(b.xyz_wxyz)
    assert a.displaced(a.displacement_to(b)).xyz_wxyz == pytest.approx(b.xyz_wxyz)


def test_quaternion_conversions_agree_with_scipy_also_at_half_turns():
    from scipy.spatial.transform import Rotation

    wxyz = np.vstack([np.random.default_rng(0).normal(size=(200, 4)), np.eye(4), [0, 1, -1, 1e-9]])
    pose = Pose.from_wxyz(np.zeros(3), wxyz)
    assert pose.rotation == pytest.approx(Rotation.from_quat(wxyz, scalar_first=True).as_matrix())
    along = (pose.wxyz * wxyz).sum(axis=1)
    assert np.abs(along) == pytest.approx(np.linalg.norm(wxyz, axis=1))
    assert (pose.wxyz[:, 0] >= 0).all()
