"""Reads a mesh file into a `Shape`. Decomposing a concave one is slow, so the result is cached."""

import contextlib
import functools
import hashlib
import io
import math
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from scipy.spatial import ConvexHull, QhullError

from actionschema import storage
from actionschema.errors import InputError, StorageError, unknown
from actionschema.geometry import UP, Array, Pose, metres_in, rotation_matrix
from actionschema.robots.shapes import Shape

FORMATS = (".stl", ".obj", ".ply", ".glb")
MOST_BYTES = 100_000_000
_SIZES = (0.003, 2.0)  # m, of the longest side
_CONCAVE = 0.04  # of its length: how far under its hull the surface may lie and count as convex
_POINTS, _MOST_CORNERS, _MOST_PIECES = 6000, 128, 32
_RECIPE = 1  # of `_prepare`; a new one retires what is cached


def load_shape(path: storage.PathLike, units: str) -> Shape:
    file = Path(path).expanduser().resolve()
    if file.suffix.lower() not in FORMATS:
        raise InputError(unknown("mesh format", file.suffix, FORMATS))
    if not file.is_file():
        raise InputError(f"There is no mesh file {file}.")
    status = file.stat()
    if status.st_size > MOST_BYTES:
        raise InputError(f"{file} is over the limit of {MOST_BYTES / 1e6:.0f} MB. Simplify it.")
    return _load(file, units, status.st_size, status.st_mtime_ns)


@functools.lru_cache(256)
def _load(file: Path, units: str, *stamp: int) -> Shape:
    scale = metres_in(units)
    with storage.accessing("read", file):
        content = file.read_bytes()
    key = f"{hashlib.sha256(content).hexdigest()[:32]}-{units}-{_RECIPE}"
    cached = platformdirs.user_cache_path("actionschema") / "meshes" / f"{key}.safetensors"
    with contextlib.suppress(StorageError):
        return Shape.from_arrays(file.stem, storage.read_arrays(cached, "shape")[0])
    shape = _prepare(file.stem, _parse(file, content, scale, units))
    arrays = shape.arrays() | {"points": shape.points, "normals": shape.normals}
    with contextlib.suppress(StorageError):
        storage.write_arrays(cached, "shape", arrays, {})
    return Shape.from_arrays(file.stem, arrays)


def _parse(file: Path, content: bytes, scale: float, units: str) -> Any:
    import trimesh

    try:
        stream = io.BytesIO(content.removeprefix(b"\xef\xbb\xbf"))
        loaded = trimesh.load_mesh(
            stream, file.suffix.lower()[1:], process=False, skip_materials=True
        )
    except Exception as error:  # each of its parsers fails in its own way
        raise InputError(f"{file} cannot be read as a mesh: {error!r}") from error
    if not len(loaded.faces):
        raise InputError(f"{file} holds no triangles. Is it a point cloud, or cut short?")
    if not np.isfinite(loaded.vertices).all():
        raise InputError(f"{file} has a corner that is not a finite number.")
    mesh = trimesh.Trimesh(loaded.vertices * scale, loaded.faces)
    if not _SIZES[0] <= (length := mesh.extents.max()) <= _SIZES[1]:
        raise InputError(
            f"Read in {units}, {file.name} is {length:.3g} m long. If the file has other units, "
            f"give units='mm', 'cm', 'in' or 'm'. Objects may be {_SIZES[0]} to {_SIZES[1]} m long."
        )
    try:
        ConvexHull(mesh.vertices)
    except QhullError:
        raise InputError(f"{file} is flat, so it is no solid.") from None
    mesh.fix_normals()
    return mesh


def _prepare(name: str, mesh: Any) -> Shape:
    import trimesh

    pieces = _convex_pieces(mesh)
    solid = mesh
    if not mesh.is_volume:
        solid = trimesh.util.concatenate([trimesh.convex.convex_hull(piece) for piece in pieces])
    turn = _resting(np.vstack(pieces), solid.center_mass)
    corners = np.vstack(pieces) @ turn.T
    origin = Pose(-(corners.min(axis=0) + corners.max(axis=0)) / 2, turn)
    points, faces = trimesh.sample.sample_surface(mesh, _POINTS, seed=0)
    return Shape(
        name,
        tuple(origin.apply(piece) for piece in pieces),
        float(solid.volume),
        origin.apply(solid.center_mass),
        turn @ solid.moment_inertia @ turn.T / solid.mass,
        origin,
        origin.apply(np.array(points)),
        mesh.face_normals[faces] @ turn.T,
    )


def _convex_pieces(mesh: Any) -> list[Array]:
    planes = ConvexHull(_hull(mesh.vertices)).equations
    centres = mesh.triangles_center[:: len(mesh.faces) // 5000 + 1]
    if (
        -(centres @ planes[:, :3].T + planes[:, 3]).max(axis=1).min()
        < _CONCAVE * mesh.extents.max()
    ):
        return [_hull(mesh.vertices)]
    import coacd

    coacd.set_log_level("error")
    parts = coacd.run_coacd(
        coacd.Mesh(mesh.vertices, mesh.faces),
        threshold=0.06,
        max_convex_hull=_MOST_PIECES,
        mcts_nodes=10,
        mcts_iterations=30,
        mcts_max_depth=2,
        seed=0,
    )
    return [_hull(vertices) for vertices, _ in parts]


def _hull(points: Array) -> Array:
    """Qhull adds the farthest corners first, so it can be stopped when there are enough."""
    return np.array(points[ConvexHull(points, qhull_options=f"Qt TA{_MOST_CORNERS - 4}").vertices])


def _resting(corners: Array, centre_of_mass: Array) -> Array:
    """The turn to the file's own z up, if it can stand so, and else to its steadiest side."""
    from trimesh import bounds, convex, geometry, poses

    transforms, chances = poses.compute_stable_poses(convex.convex_hull(corners), centre_of_mass)
    ups = transforms[:, 2, :3]
    upright = ups[:, 2] > math.cos(math.radians(5))
    turn = geometry.align_vectors(ups[np.argmax(chances + upright)], UP)[:3, :3]
    # The least yaw that squares its footprint to the axes.
    squared = bounds.oriented_bounds_2D((corners @ turn.T)[:, :2])[0]
    yaw = math.remainder(math.atan2(squared[1, 0], squared[0, 0]), math.pi / 2)
    return rotation_matrix(yaw * UP) @ turn
