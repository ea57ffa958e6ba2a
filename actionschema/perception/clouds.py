"""Point clouds from a user's camera or files, in the base frame."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from actionschema import storage
from actionschema.errors import InputError, import_extra, unknown
from actionschema.geometry import Array, Pose, as_numbers, metres_in, norm
from actionschema.robots import Robot, panda
from actionschema.robots.surfaces import in_hand

MOST_POINTS = 5_000_000
_FARTHEST = 50.0  # m, for half of the points
_FINGER_MARGIN, _ARM_MARGIN = 0.006, 0.02  # m
_WRIST_RADIUS = 0.08  # m


@dataclass(frozen=True, eq=False)
class DepthFrame:
    """One image of a calibrated pinhole camera.

    depth: along the optical axis, in `units`. Zero or NaN where there is no return.
    intrinsics: the 3 × 3 camera matrix, in pixels.
    camera: the optical frame (x right, y down, z forward) in the base frame: a `Pose`, or 4 × 4.
    time: when it was taken, by `time.time()`. Without it, a frozen image counts as stale.
    """

    depth: ArrayLike
    intrinsics: ArrayLike
    camera: Pose | ArrayLike
    units: str = "m"
    time: float | None = None

    def points(self) -> Array:
        depth = as_numbers("depth", self.depth, None)
        matrix = as_numbers("intrinsics", self.intrinsics)
        if depth.ndim != 2 or depth.size > MOST_POINTS:
            raise InputError(
                f"depth must be an image of up to {MOST_POINTS:,} pixels, not {depth.shape}."
            )
        if matrix.shape != (3, 3) or not np.isfinite(matrix).all() or matrix.diagonal().min() <= 0:
            raise InputError(f"intrinsics must be a 3 × 3 camera matrix, not {matrix.tolist()}.")
        rows, columns = np.nonzero(np.isfinite(depth) & (depth > 0))
        rays = np.column_stack([columns, rows, np.ones(len(rows))]) @ np.linalg.inv(matrix).T
        camera = self.camera if isinstance(self.camera, Pose) else Pose.from_matrix(self.camera)
        local = as_cloud(rays * depth[rows, columns, None] * metres_in(self.units))
        return local @ camera.rotation.T + camera.position


def as_cloud(points: ArrayLike) -> Array:
    """Without the points that are not finite, as cameras mark a missing return."""
    cloud = as_numbers("A cloud", points, None)
    if cloud.ndim != 2 or cloud.shape[1] != 3 or len(cloud) > MOST_POINTS:
        raise InputError(f"A cloud must be up to {MOST_POINTS:,} × 3, not of shape {cloud.shape}.")
    cloud = cloud[np.isfinite(cloud).all(axis=1)].astype(float, copy=False)
    if len(cloud) and (typical := np.median(np.abs(cloud[::16]).max(axis=1))) > _FARTHEST:
        raise InputError(f"The points lie about {typical:.0f} m away. Are their units 'mm'?")
    return cloud


def read_cloud(path: storage.PathLike, units: str = "m") -> Array:
    """From a PLY or PCD file."""
    file = Path(path).expanduser()
    if (suffix := file.suffix.lower()) not in (".ply", ".pcd"):
        raise InputError(unknown("format for a cloud", suffix, (".ply", ".pcd")))
    if not file.is_file():
        raise InputError(f"There is no point cloud {file}.")
    if file.stat().st_size > 40 * MOST_POINTS:
        raise InputError(f"{file} is too large. The limit is {MOST_POINTS:,} points.")
    points = _read_ply(file) if suffix == ".ply" else _read_pcd(file)
    if not len(points):
        raise InputError(f"{file} holds no points that can be read. Is it cut short?")
    return as_cloud(points * metres_in(units))


def _read_ply(file: Path) -> Array:
    """Open3D would fill the rest of a file that is cut short with whatever is in memory."""
    import trimesh

    try:
        return np.array(trimesh.load(file, "ply", process=False, skip_materials=True).vertices)
    except (AttributeError, IndexError, KeyError, ValueError):
        return np.empty((0, 3))


def _read_pcd(file: Path) -> Array:
    open3d = import_extra("open3d", "vision")
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        return np.array(open3d.io.read_point_cloud(file, "pcd").points)


def finger_gap(robot: Robot) -> float:
    hand = robot.spec.hand
    return hand.opening * (1 - float(hand.closure(robot.state.fingers).mean()))


def without_robot(points: Array, robot: Robot) -> Array:
    """By its measured pose: the hand, a column behind the palm, and a Panda's whole arm."""
    state, hand = robot.state, robot.spec.hand
    local = (points - state.hand.position) @ state.hand.rotation
    own = in_hand(local, hand, finger_gap(robot), _FINGER_MARGIN)
    behind = local[:, 2] < -hand.palm_depth - _FINGER_MARGIN
    own |= behind & in_hand(local, hand, 0, _ARM_MARGIN)
    own |= behind & (np.hypot(local[:, 0], local[:, 1]) < _WRIST_RADIUS)
    if robot.spec.arm == panda.NAME:
        for link, (radius, path) in zip(panda.link_poses(state.joints), panda.SHELLS, strict=True):
            corners = link.apply(np.array(path, dtype=float))
            for start, way in zip(corners, np.diff(corners, axis=0), strict=False):
                share = ((points - start) @ way / norm(way) ** 2).clip(0, 1)
                gaps = np.linalg.norm(points - start - share[:, None] * way, axis=1)
                own |= gaps < radius + _ARM_MARGIN
    return points[~own]
