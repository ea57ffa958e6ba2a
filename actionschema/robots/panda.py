"""A Franka Panda's published dimensions, and its kinematics."""

import math
from typing import Any, NamedTuple

import numpy as np

from actionschema.geometry import UP, Array, Pose, rotation_matrix

NAME = "panda"
FLANGE, FLANGE_TURN = 0.1065, math.radians(-135)  # along and about the last link's z, to frame E
GRIP = 0.097  # from the flange to the gripper's grip point


class Link(NamedTuple):
    offset: tuple[float, float, float]  # from the parent link
    twist: int  # quarter turns about the parent's x
    limits: tuple[float, float]
    mass: float
    inertia: float
    damping: float
    dry_friction: float
    max_torque: float


LINKS = (
    Link((0, 0, 0.333), 0, (-2.8973, 2.8973), 3, 0.3, 0.063, 0.273, 80),
    Link((0, 0, 0), -1, (-1.7628, 1.7628), 3, 0.3, 0.209, 0.436, 80),
    Link((0, -0.316, 0), 1, (-2.8973, 2.8973), 2, 0.2, 0.036, 0.320, 80),
    Link((0.0825, 0, 0), 1, (-3.0718, -0.0698), 2, 0.2, 0.217, 0.640, 80),
    Link((-0.0825, 0.384, 0), -1, (-2.8973, 2.8973), 2, 0.2, 0.102, 0.420, 80),
    Link((0, 0, 0), 1, (-0.0175, 3.7525), 1.5, 0.1, 0.0002, 0.152, 12),
    Link((0.088, 0, 0), 1, (-2.8973, 2.8973), 0.5, 0.05, 0.063, 0.282, 12),
)
# Each link's shell: the radius, and the points that a chain of capsules runs through.
SHELLS: tuple[tuple[float, list[Any]], ...] = (
    (0.062, [(0, 0, -0.17), (0, 0, -0.08), (0, -0.045, 0)]),
    (0.060, [(0, 0, 0.045), (0, -0.08, 0), (0, -0.17, 0)]),
    (0.056, [(0, 0, -0.12), (0.02, 0.01, -0.07), (0.0825, 0.04, 0)]),
    (0.055, [(0, 0, 0.04), (-0.06, 0.06, 0.01), (-0.0825, 0.11, 0)]),
    (0.046, [(0, 0, -0.25), (0, 0.065, -0.14), (0, 0.06, 0)]),
    (0.046, [(0, 0, 0), (0.088, 0.01, 0)]),
    (0.043, [(0, 0, 0.03), (0, 0, 0.075)]),
)
JOINT_LIMITS = np.array([link.limits for link in LINKS])


def link_poses(joints: Array) -> list[Pose]:
    """In the base frame. Each joint turns about its link's z."""
    poses = [Pose(np.zeros(3), np.eye(3))]
    for link, angle in zip(LINKS, joints, strict=True):
        twist = rotation_matrix(np.array([link.twist * math.pi / 2, 0, 0]))
        poses.append(poses[-1] @ Pose(np.array(link.offset), twist @ rotation_matrix(angle * UP)))
    return poses[1:]


def hand_pose(joints: Any) -> Pose:
    """The gripper's frame E."""
    return link_poses(joints)[-1] @ Pose((FLANGE + GRIP) * UP, rotation_matrix(FLANGE_TURN * UP))


def jacobian(joints: Array) -> Array:
    links = Pose.stack(link_poses(joints))
    axes = links.rotation[:, :, 2]
    return np.hstack([np.cross(axes, hand_pose(joints).position - links.position), axes]).T
