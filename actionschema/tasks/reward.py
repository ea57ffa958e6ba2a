"""Zhou and Held's reward, equations 1 and 2. Poses are in the object's frame, and may be stacks."""

import numpy as np

from actionschema.geometry import Array, Pose, product
from actionschema.policies.grasps import grasp_margin, pose_difference

# Points on the gripper at the *wanted* grasp, in its frame E: fingertips, finger roots, palm.
MARKERS = np.array(
    [[side * x, 0, z] for x, z in [(0.04, 0), (0.04, -0.0446), (0.09, -0.097)] for side in (1, -1)]
)


def floor_in_object(solid: Pose, floor_height: Array) -> Array:
    """The floor as a plane (n, d) of the object's frame: a point p lies n·p + d above it."""
    offset = solid.position[..., 2] - floor_height
    return np.concatenate([solid.rotation[..., 2, :], offset[..., None]], axis=-1)


def marker_heights(grasp: Pose, floor: Array) -> Array:
    normal = floor[..., :3]
    up_in_grasp = product(normal[..., None, :], grasp.rotation)[..., 0, :]
    origin = (normal * grasp.position).sum(axis=-1) + floor[..., 3]
    return product(up_in_grasp[..., None, :], MARKERS.T)[..., 0, :] + origin[..., None]


def reached(hand: Pose, grasp: Pose, floor: Array) -> Array:
    return (grasp_margin(hand, grasp) > 0) & (marker_heights(grasp, floor).min(axis=-1) >= 0)


def dense(hand: Pose, grasp: Pose, floor: Array) -> Array:
    occlusion = np.minimum(marker_heights(grasp, floor), 0).mean(axis=-1)
    return 200 * occlusion - pose_difference(hand, grasp)


# The paper's reward, and its two ablations.
REWARDS = {
    "dense": dense,
    "no-occlusion": lambda hand, grasp, floor: -pose_difference(hand, grasp),
    "sparse": lambda hand, grasp, floor: reached(hand, grasp, floor) - 1.0,
}
