"""Points spread over the surface of an object or a hand, with their outward normals."""

import numpy as np

from actionschema.errors import InputError
from actionschema.geometry import Array, Pose
from actionschema.robots.hands import HandSpec
from actionschema.robots.solids import Box, Cylinder, Solid

_POINTS = 6000
# As on Franka's hand (m). Each tier of the palm is a distance back, a thickness and a height.
_PALM, _FINGER_WIDTH = ((0.009, 0.038, 0.018), (0.027, 0.055, 0.018), (0.051, 0.063, 0.03)), 0.02


def surface(solid: Solid) -> tuple[Array, Array]:
    """In the frame at its centre."""
    import trimesh

    if solid.shape:
        if not len(solid.shape.points):
            raise InputError(f"{solid.shape} came from a recording. Load it from its file.")
        return solid.shape.points, solid.shape.normals
    mesh = trimesh.creation.box(solid.extents)
    if isinstance(solid, Cylinder):
        ends = np.outer((-0.5, 0.5), solid.length * np.eye(3)[solid.axis])
        mesh = trimesh.creation.cylinder(solid.radius, segment=ends, sections=72)
    points, faces = trimesh.sample.sample_surface(mesh, _POINTS, seed=0)[:2]
    return np.array(points), mesh.face_normals[faces]


def hand_boxes(hand: HandSpec, gap: float) -> list[tuple[Array, Array]]:
    """The centre and size in E of the palm and of each finger, with the fingers `gap` apart."""
    palm = [((0, 0, -hand.palm_depth - back), (hand.palm_width, *rest)) for back, *rest in _PALM]
    size = (hand.tip_thickness, _FINGER_WIDTH, hand.palm_depth + hand.tip_reach)
    x, z = (gap + hand.tip_thickness) / 2, (hand.tip_reach - hand.palm_depth) / 2
    boxes = (*palm, ((x, 0, z), size), ((-x, 0, z), size))
    return [(np.array(centre), np.array(extents)) for centre, extents in boxes]


def in_hand(points: Array, hand: HandSpec, gap: float, margin: float) -> Array:
    """Which points, given in E, lie within `margin` of the palm or a finger."""
    inside = [
        (np.abs(points - c) < size / 2 + margin).all(axis=-1) for c, size in hand_boxes(hand, gap)
    ]
    return np.any(inside, axis=0)


def hand_surface(hand: HandSpec, gap: float, pose: Pose) -> tuple[Array, Array]:
    parts = [(centre, *surface(Box(tuple(size)))) for centre, size in hand_boxes(hand, gap)]
    points = np.vstack([centre + own for centre, own, _ in parts])
    return pose.apply(points), np.vstack([normals for *_, normals in parts]) @ pose.rotation.T
