"""From a point cloud to objects: support-plane removal, clustering and a box round each blob."""

import numpy as np
from scipy import ndimage

from actionschema.geometry import UP, Array, Pose, cross
from actionschema.perception.sighting import Sighting

_PLANE_BAND = 0.008  # m either side of the support plane
_VOXEL = 0.015  # m; points in touching voxels belong to one object
_HIDDEN = 0.06  # m around the grip point
_LEAST_POINTS = 15
_RESTING = 0.025  # m; a blob that comes this near the plane stands on it
_YAWS = np.linspace(-np.pi / 4, np.pi / 4, 90, endpoint=False)


def find_objects(points: Array, grip: Array | None = None) -> list[Sighting]:
    """Every object above the support plane, in the base frame, the largest blob first.

    A closed hand hides the middle of what it holds, so blobs that meet at `grip` are one object.
    """
    plane = support_plane(points)
    if plane is None:
        return []
    return [bounding_box(blob, plane) for blob in clusters(above(points, plane), grip)]


def above(points: Array, plane: Array) -> Array:
    return points[points @ plane[:3] + plane[3] > _PLANE_BAND]


def support_plane(points: Array) -> Array | None:
    """The near-level plane (n, d) with the most points on it, by RANSAC and then least squares."""
    if len(points) < _LEAST_POINTS:
        return None
    rng = np.random.default_rng(0)
    a, b, c = points[rng.integers(len(points), size=(3, 60))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    sample = points[:: max(len(points) // 500, 1)]
    near = np.abs(sample @ normals.T - (a * normals).sum(axis=1)) < _PLANE_BAND / 2
    votes = near.sum(axis=0) * (np.abs(normals[:, 2]) > 0.9)
    if votes.max() < 3:
        return None
    inliers = sample[near[:, votes.argmax()]]
    normal = np.linalg.eigh(np.cov(inliers.T))[1][:, 0]
    normal *= np.sign(normal[2])
    return np.append(normal, -normal @ inliers.mean(axis=0))


def clusters(points: Array, grip: Array | None = None) -> list[Array]:
    if not len(points):
        return []
    cells = tuple(((points - points.min(axis=0)) / _VOXEL).astype(int).T)
    occupied = np.zeros([index.max() + 1 for index in cells], bool)
    occupied[cells] = True
    if grip is not None:
        centres = points.min(axis=0) + _VOXEL * (
            np.moveaxis(np.indices(occupied.shape), 0, -1) + 0.5
        )
        occupied |= np.linalg.norm(centres - grip, axis=-1) < _HIDDEN
    labels = ndimage.label(occupied, np.ones((3, 3, 3)))[0][cells]
    sizes = np.bincount(labels)
    return [
        points[labels == label] for label in np.argsort(-sizes) if sizes[label] >= _LEAST_POINTS
    ]


def boxes_round(blob: Array) -> list[Sighting]:
    """An upright one, and one along the principal axes."""
    return [_box_along(blob, axes(blob)) for axes in (_upright_axes, _principal_axes)]


def bounding_box(blob: Array, plane: Array) -> Sighting:
    """The tighter of an upright box and one along the principal axes."""
    upright, free = boxes_round(blob)
    # Partial views tilt the principal axes, so they must fit clearly better to be believed.
    if free.extents.prod() < 0.8 * upright.extents.prod():
        return free
    x, y, _ = upright.pose.position
    gap = upright.bottom + (plane[0] * x + plane[1] * y + plane[3]) / plane[2]
    if gap > _RESTING:
        return upright
    # Its foot was removed with the plane.
    centre = Pose(upright.pose.position - UP * gap / 2, upright.pose.rotation)
    return Sighting(centre, upright.extents + UP * gap, rigid=False)


def _box_along(blob: Array, axes: Array) -> Sighting:
    """Centred on the middle of the extents, since a surface's centroid leans toward the camera."""
    low, high = np.percentile(blob @ axes, [1, 99], axis=0)
    return Sighting(Pose(axes @ (low + high) / 2, axes), np.maximum(high - low, 1e-3), rigid=False)


def _upright_axes(blob: Array) -> Array:
    """Upright, at the yaw of the smallest rectangle round the footprint.

    Covariance would not do: for a square footprint it points anywhere.
    """
    cosine, sine = np.cos(_YAWS), np.sin(_YAWS)
    footprint = blob[:: max(len(blob) // 400, 1), :2]
    sides = [
        np.ptp(footprint @ np.array(axis), axis=0) for axis in ([cosine, sine], [-sine, cosine])
    ]
    best = (sides[0] * sides[1]).argmin()
    forward = np.array([cosine[best], sine[best], 0])
    return np.column_stack([forward, cross(UP, forward), UP])


def _principal_axes(blob: Array) -> Array:
    # One point a cell, so that the faces nearest a camera weigh no more than the rest.
    cells = np.unique(np.round(blob / (_VOXEL / 2)), axis=0)
    minor, _, major = np.linalg.eigh(np.cov(cells.T))[1].T
    return np.column_stack([minor, cross(major, minor), major])
