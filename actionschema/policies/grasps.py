"""Grasps on a box, as poses of the hand frame E in the object's frame."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from actionschema.errors import InputError, require_number
from actionschema.geometry import UP, Array, Pose, cross

INSET = 0.02  # m from the surface to the grip point
POSITION_TOLERANCE = 0.03  # m; within both tolerances, a grasp counts as reached
ANGLE_TOLERANCE = math.radians(10)
NEAR_SIDE = 1.5  # the grasp ID in the middle of the side that faces the robot
MOST_GRASPS = 10_000

_OUTWARD = np.array([[0.0, -1, 0], [-1, 0, 0], [0, 1, 0], [1, 0, 0]])


def side_grasp(extents: Array, grasp_id: float) -> Pose:
    """Zhou and Held's grasp IDs: sides 0 to 3 are −y, −x, +y and +x.

    The middle half of a side's IDs slides from corner to corner, and the outer quarters turn
    about the corner to meet the next side.
    """
    side, fraction = divmod(require_number("grasp_id", grasp_id, at_least=0, at_most=4) % 4, 1)
    outward, onward = _OUTWARD[int(side)], _OUTWARD[(int(side) + 1) % 4]
    slide = min(max(4 * fraction - 2, -1), 1)
    turn = (4 * fraction - 2 - slide) * math.pi / 4
    approach = -math.cos(turn) * outward - math.sin(turn) * onward
    position = (outward + slide * onward) * (extents / 2 - INSET)
    return Pose(position, np.column_stack([-UP, cross(UP, approach), approach]))


def top_grasp(extents: Array) -> Pose:
    """From above, across the narrower side."""
    opening = -np.eye(3)[int(extents[1] < extents[0])]
    position = UP * max(extents[2] / 2 - INSET, 0)
    return Pose(position, np.column_stack([opening, cross(opening, UP), -UP]))


def natural_grasp(extents: Array, opening: float) -> Pose:
    """The goal of a skill whose task names none: from above if it fits, else the near side."""
    return top_grasp(extents) if extents[:2].min() < opening else side_grasp(extents, NEAR_SIDE)


def pose_difference(hand: Pose, grasp: Pose) -> Array:
    """Zhou and Held's equation 2, with the weights of their reward."""
    return 50 * hand.distance_to(grasp) + 2 * hand.angle_to(grasp)


def as_grasps(given: Any) -> tuple[Pose, ...]:
    """From poses, rows of a position and a wxyz quaternion, or 4 × 4 matrices."""
    if isinstance(given, Pose):
        given = given.xyz_wxyz
    if operator.length_hint(given) > MOST_GRASPS:
        raise InputError(f"grasps may number 1 to {MOST_GRASPS:,}, and there are {len(given):,}.")
    try:
        rows = np.array([g.xyz_wxyz if isinstance(g, Pose) else g for g in given], dtype=float)
    except (TypeError, ValueError):
        rows = np.empty(0)
    rows = rows[None] if rows.shape in ((7,), (4, 4)) else rows
    if not 0 < len(rows) <= MOST_GRASPS or rows.shape[1:] not in ((7,), (4, 4)):
        raise InputError(
            f"grasps must be 1 to {MOST_GRASPS} Poses, rows of x, y, z and a wxyz quaternion, or "
            f"4 × 4 matrices, and have shape {rows.shape}."
        )
    stack = Pose.from_xyz_wxyz(rows) if rows.ndim == 2 else Pose.from_matrix(rows)
    return tuple(stack[index] for index in range(len(rows)))


def with_twins(grasps: Sequence[Pose]) -> tuple[Pose, ...]:
    """A parallel gripper grasps alike after half a turn about its approach."""
    return (*grasps, *(Pose(grasp.position, grasp.rotation * (-1, -1, 1)) for grasp in grasps))


def grasp_margin(hand: Pose, grasp: Pose) -> Array:
    """1 at the grasp, 0 where the first of the two tolerances runs out, negative beyond."""
    position = hand.distance_to(grasp) / POSITION_TOLERANCE
    return 1 - np.maximum(position, hand.angle_to(grasp) / ANGLE_TOLERANCE)
