"""Fits a known object to a point cloud: a global first fit, then ICP from frame to frame."""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from actionschema.errors import import_extra
from actionschema.geometry import UP, Array, Pose
from actionschema.perception import blobs
from actionschema.robots.solids import Solid
from actionschema.robots.surfaces import surface

GOOD_FIT = 0.8  # of the points, within `_ON_SURFACE`
_SURE = 0.95  # a tracked fit that scores less must beat a global one
_ON_SURFACE = 0.006  # m
_SEEN_SHARE = 0.2  # of the surface, in a first fit: a scrap of cloud fits anywhere on an object
_NEARBY = 0.06  # m from where the object last was; what lies farther is something else
_SYMMETRY = 0.0015  # m, within which a turned object matches itself
_COARSE, _FINE = ((0.05, 8), (0.015, 8)), ((0.008, 12),)  # each a reach (m) and iterations
_MOST_POINTS, _FEW_POINTS, _LEAST_POINTS = 700, 150, 25
_ROUNDS = 4
_CUBE = Rotation.create_group("O").as_matrix()


class Fit(NamedTuple):
    pose: Pose | None  # of the object's centre, or None if the fit cannot be trusted
    score: float  # the share of the points that lie on the object
    trouble: str = ""


def _merit(fit: Fit) -> tuple[bool, float]:
    return fit.pose is not None, fit.score


class Surface:
    """Points with normals, ready to have clouds laid onto them."""

    def __init__(self, points: Array, normals: Array) -> None:
        self.points, self.normals, self.tree = points, normals, KDTree(points)
        # No place on the surface is farther than this from a point.
        self.slack = 5 * float(self.tree.query(points[:200], 2)[0][:, 1].mean())
        self._open3d = import_extra("open3d", "vision")
        self._cloud = self._as_open3d(points)
        self._cloud.normals = self._open3d.utility.Vector3dVector(normals)

    def _as_open3d(self, points: Array) -> Any:
        return self._open3d.geometry.PointCloud(self._open3d.utility.Vector3dVector(points))

    def refined(self, points: Array, pose: Pose, stages: Any, to_planes: bool = False) -> Pose:
        """Point-to-point is slow to converge, but an edge holds it where a face would slide."""
        icp, cloud = self._open3d.pipelines.registration, self._as_open3d(points)
        matrix = pose.inverse().matrix
        for reach, iterations in stages:
            rule = (
                icp.TransformationEstimationPointToPlane(icp.HuberLoss(reach / 3))
                if to_planes
                else icp.TransformationEstimationPointToPoint()
            )
            limit = icp.ICPConvergenceCriteria(1e-4, 1e-5, iterations)
            matrix = icp.registration_icp(
                cloud, self._cloud, reach, matrix, rule, limit
            ).transformation
        return Pose(matrix[:3, 3].copy(), matrix[:3, :3].copy()).inverse()

    def gaps(self, points: Array, pose: Pose) -> Array:
        """From each point to the surface, which lies between its samples too."""
        local = (points - pose.position) @ pose.rotation
        distances, nearest = self.tree.query(local)
        across = ((local - self.points[nearest]) * self.normals[nearest]).sum(axis=1)
        return np.maximum(np.abs(across), distances - self.slack / 2)


@functools.lru_cache(32)
def _prepared(solid: Solid) -> tuple[Surface, Surface, Array]:
    """The object's surface, a sparse copy, and every turn about its centre that leaves it alike."""
    points, normals = surface(solid)
    whole, probes = Surface(points, normals), points[:400]
    spins = Rotation.from_rotvec(np.kron(np.arange(0, 180, 2)[:, None], np.eye(3)), degrees=True)

    def alike(turn: Array) -> bool:
        gaps = whole.gaps(probes, Pose(np.zeros(3), turn))
        return bool(gaps.max() < whole.slack and np.quantile(gaps, 0.85) < _SYMMETRY)

    # An axis of revolution is one about which every turn is alike, and not only the small ones.
    by_axis = spins.as_matrix().reshape(-1, 3, 3, 3).swapaxes(0, 1)
    round_about = [turns for turns in by_axis if all(map(alike, turns[5::12]))]
    turns = [*itertools.product(filter(alike, _CUBE), np.vstack([[np.eye(3)], *round_about[:1]]))]
    symmetries = np.array([flip @ spin for flip, spin in turns])
    return whole, Surface(points[:1500], normals[:1500]), symmetries


class Tracker:
    """Follows one object through clouds that hold neither the robot nor the surface below."""

    def __init__(self, solid: Solid) -> None:
        self._surface, self._sparse, self._symmetries = _prepared(solid)
        self._extents = solid.extents
        self._last: Pose | None = None

    def update(self, points: Array, floor: Array | None = None) -> Fit:
        """`floor` is the plane (n, d) that the object cannot be below."""
        last = self._last
        fit = None if last is None else self._tracked(points, last)
        # When a flat object drops, its underside can settle on the top's points with a fair score.
        if fit is None or fit.score < _SURE:
            fit = max(filter(None, (self._search(points, floor), fit)), key=_merit)
        if fit.pose is None:
            return fit
        # Of the poses that look the same, the nearest to the last one, or at first to upright.
        twins = fit.pose.rotation @ self._symmetries
        wanted = np.eye(3) + 9 * np.outer(UP, UP) if last is None else last.rotation
        self._last = Pose(fit.pose.position, twins[(twins * wanted).sum(axis=(1, 2)).argmax()])
        return fit._replace(pose=self._last)

    def _tracked(self, points: Array, pose: Pose) -> Fit | None:
        """After a jump, the points near the last pose are only a part, along which a fit slides."""
        for _ in range(_ROUNDS):
            beyond = np.abs((points - pose.position) @ pose.rotation) - self._extents / 2
            if len(near := points[beyond.max(axis=1) < _NEARBY]) < _LEAST_POINTS:
                return None
            before, pose = pose, self._follow(near, pose)
            if before.distance_to(pose) < _NEARBY / 4:
                return self._checked(near, pose)
        return None

    def _follow(self, points: Array, pose: Pose) -> Pose:
        pose = self._sparse.refined(_thinned(points, _FEW_POINTS * 2), pose, _COARSE)
        points = _thinned(points, _MOST_POINTS)
        polished = self._surface.refined(points, pose, _FINE, to_planes=True)
        return min(pose, polished, key=lambda each: self._surface.gaps(points, each).mean())

    def _checked(self, points: Array, pose: Pose) -> Fit:
        gaps = self._surface.gaps(_thinned(points, _MOST_POINTS), pose)
        score = float((gaps < _ON_SURFACE).mean())
        if score < GOOD_FIT:
            return Fit(None, score, f"the cloud fits badly: score {score:.2f}, under {GOOD_FIT}")
        return Fit(pose, score)

    def _search(self, points: Array, floor: Array | None) -> Fit:
        """Tries each way of laying the object's box onto each blob's."""
        fits = [Fit(None, 0.0, f"the cloud has no object in its {len(points)} points: score 0")]
        for blob in blobs.clusters(points)[:8]:
            few = _thinned(blob, _FEW_POINTS)
            tried = [self._sparse.refined(few, start, _COARSE) for start in self._starts(blob)]
            tried.sort(key=lambda pose: self._misfit(few, pose, floor))
            followed = (self._follow(blob, pose) for pose in tried[:3])
            pose = min(followed, key=lambda pose: self._misfit(few, pose, floor))
            fit, model = self._checked(blob, pose), pose.apply(self._surface.points[:500])
            seen = (KDTree(blob).query(model)[0] < 2 * _ON_SURFACE).mean()
            if fit.pose and (seen < _SEEN_SHARE or _sunk(model, floor) > 2 * _ON_SURFACE):
                fit = Fit(None, fit.score, f"too little of the object is seen: score {seen:.2f}")
            fits.append(fit)
        return max(fits, key=_merit)

    def _starts(self, blob: Array) -> list[Pose]:
        starts: list[Pose] = []
        for box in blobs.boxes_round(blob):
            own: list[Array] = []
            for turn in _CUBE:
                if not any(
                    np.abs(other @ self._symmetries - turn).max(axis=(1, 2)).min() < 0.05
                    for other in own
                ):
                    own.append(turn)
            # Those whose sides agree best with the blob's.
            own.sort(key=lambda turn: np.abs(np.abs(turn) @ self._extents - box.extents).sum())
            starts += [Pose(box.pose.position, box.pose.rotation @ turn) for turn in own[:12]]
        return starts

    def _misfit(self, points: Array, pose: Pose, floor: Array | None) -> float:
        sunk = _sunk(pose.apply(self._surface.points[:500]), floor)
        return float(self._surface.gaps(points, pose).mean()) + 0.1 * sunk


def _sunk(points: Array, floor: Array | None) -> float:
    return 0.0 if floor is None else max(-float((points @ floor[:3] + floor[3]).min()), 0)


def _thinned(points: Array, most: int) -> Array:
    return points[np.random.default_rng(0).permutation(len(points))[:most]]
