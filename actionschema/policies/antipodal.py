"""Samples grasps whose two contacts oppose each other within the friction cone."""

import functools
import math

import numpy as np

from actionschema.errors import require_count
from actionschema.geometry import Array, Pose, cross, norm, rotation_matrix
from actionschema.policies.grasps import as_grasps
from actionschema.robots.hands import GRIPPER, HandSpec
from actionschema.robots.solids import Solid
from actionschema.robots.surfaces import in_hand, surface

_CONE = math.cos(math.radians(15))
_ROOM = 0.003  # m kept between the open hand and the object
_PAD = 0.008  # m around the closing line
_TURNS = [rotation_matrix(np.array([angle, 0, 0])) for angle in np.arange(12) * math.tau / 12]


def sample_grasps(solid: Solid, count: int = 500, hand: HandSpec = GRIPPER) -> tuple[Pose, ...]:
    """Up to `count`, in the object's own frame. Empty if the hand fits round it nowhere."""
    found = centred_grasps(solid, require_count("count", count), hand)
    return () if found is None else as_grasps(solid.origin.inverse() @ found)


@functools.lru_cache(64)
def centred_grasps(solid: Solid, count: int, hand: HandSpec) -> Pose | None:
    (points, normals), found = surface(solid), []
    for point, normal in zip(points[: 2 * count], normals, strict=False):
        if (middle := _between_contacts(points, normals, point, normal, hand.opening)) is None:
            continue
        # The first approach is the one that is most nearly from above.
        side = cross(normal, np.array([0, 0, 1.0] if abs(normal[2]) < 0.9 else [1.0, 0, 0]))
        frame = np.column_stack([normal, side / norm(side), cross(normal, side / norm(side))])
        for rotation in (frame @ turn for turn in _TURNS):
            if not in_hand((points[::4] - middle) @ rotation, hand, hand.opening, _ROOM).any():
                found.append(Pose(middle, rotation))
        if len(found) >= count:
            break
    return Pose.stack(found[:count]) if found else None


def _between_contacts(
    points: Array, normals: Array, point: Array, normal: Array, opening: float
) -> Array | None:
    """The middle of the outermost surfaces along the normal, if they oppose and the hand fits."""
    along = (points - point) @ normal
    on_line = np.square(points - point).sum(axis=1) - along**2 < _PAD**2
    # A cup's far wall lies on the line too, beyond the hand's reach.
    near = np.flatnonzero(on_line & (np.abs(along) < opening - 2 * _ROOM))
    last = near[along[near].argmin()]
    if normals[last] @ normal > -_CONE or along[near].max() > _ROOM:
        return None
    return point + normal * along[last] / 2
