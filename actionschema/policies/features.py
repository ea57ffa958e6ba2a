"""Turns an observation and a goal into a network's input."""

import numpy as np

from actionschema.geometry import Array, Pose, product

_CENTRE = np.array([0.55, 0.0, 0.13])  # of the workspace, base frame
_PER_METRE = 20.0


def grasp_features(observation: Array, goal: Array) -> Array:
    """Rotations enter as matrix columns, which have no jump between q and −q."""
    return pose_features(
        Pose.from_xyz_wxyz(observation[..., :7]),
        Pose.from_xyz_wxyz(observation[..., 7:14]),
        observation[..., 21:],
        Pose.from_xyz_wxyz(goal),
    )


def contact_cell(observation: Array) -> Array:
    """One integer for how the object is tilted, where the hand is beside it, and its rough size."""
    tilt = Pose.from_xyz_wxyz(observation[..., 7:14]).rotation[..., 2, :]
    parts = [tilt / 0.2 + 0.5, observation[..., 14:17] / 0.03, observation[..., 21:] / 0.08]
    grid = np.floor(np.concatenate(parts, axis=-1)).astype(np.int64)
    return grid @ 101 ** np.arange(grid.shape[-1], dtype=np.int64)


def pose_features(hand: Pose, solid: Pose, extents: Array, grasp: Pose) -> Array:
    held, target = solid.inverse() @ hand, solid @ grasp
    # The way to the goal, in the base frame as actions are.
    turn = product(target.rotation, hand.rotation.swapaxes(-1, -2))
    sine_axis = (turn - turn.swapaxes(-1, -2))[..., [2, 0, 1], [1, 2, 0]]
    positions = (
        hand.position - _CENTRE,
        solid.position - _CENTRE,
        held.position,
        grasp.position,
        target.position - hand.position,
        extents / 2,
    )
    columns = [pose.rotation[..., axis] for pose in (hand, solid, held, grasp) for axis in (0, 2)]
    cosine = np.trace(turn, axis1=-2, axis2=-1)[..., None] / 2 - 0.5
    parts = [*(_PER_METRE * position for position in positions), *columns, sine_axis, cosine]
    return np.ascontiguousarray(np.concatenate(parts, axis=-1, dtype=np.float32))


def mirror_signs(observes_size: bool) -> tuple[Array, Array]:
    """How the features and a pose action change in a mirror through the base's x and z."""
    vector, axis = [1, -1, 1], [-1, 1, -1]
    features = [*vector * 5, *[1] * 3 * observes_size, *vector * 8, *axis, 1]
    return np.array(features, np.float32), np.array([*vector, *axis], np.float32)
