"""Poses and rotations. Metres and radians; quaternions are always wxyz."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from actionschema.errors import InputError, unknown

Array = NDArray[Any]

UP = np.array([0.0, 0.0, 1.0])
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}


def _rotation_of_products() -> Array:
    """R = (w² − v·v) I + 2 v vᵀ + 2 w [v]×, as a linear map of q qᵀ.

    SciPy's conversions take over a tenth of a training run, nearly all of it in overhead.
    """
    eye, table = np.eye(3), np.zeros((4, 4, 3, 3))
    table[0, 0] = eye
    for i in range(3):
        table[0, i + 1] = table[i + 1, 0] = np.cross(eye, eye[i])
        for j in range(3):
            pair = np.outer(eye[i], eye[j])
            table[i + 1, j + 1] = pair + pair.T - eye[i, j] * eye
    return table.reshape(16, 9)


_TO_MATRIX, _IDENTITY = _rotation_of_products(), np.eye(4)


def _matrices(wxyz: Array) -> Array:
    """A stack is in Fortran order, so that NumPy's inner loops run along the stack."""
    parts = wxyz.T.reshape(4, -1)
    products = (parts[:, None] * parts).reshape(16, -1)
    squares = products[::5].sum(axis=0)
    if not squares.all():
        raise InputError("A wxyz quaternion cannot be zero.")
    entries = _TO_MATRIX.T @ products
    entries /= squares
    return entries.reshape(3, 3, *wxyz.T.shape[1:]).T.swapaxes(-1, -2)


def product(left: Array, right: Array) -> Array:
    """`left @ right`. On a long stack of small matrices, einsum is several times as fast."""
    return np.einsum("...ij,...jk->...ik", left, right) if left.size > 1000 else left @ right


def metres_in(units: str) -> float:
    if units not in _METRES:
        raise InputError(unknown("units", units, _METRES))
    return _METRES[units]


def as_numbers(name: str, value: ArrayLike, dtype: type | None = float) -> Array:
    """An array of any shape. With no `dtype`, one that is an array already is not copied."""
    try:
        array = np.asarray(value, dtype=dtype)
        return array if array.dtype.kind in "biuf" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def as_vector(name: str, value: ArrayLike, length: int) -> Array:
    """`value` as `length` finite floats, or an error that names it."""
    try:
        vector = np.array(value, dtype=float)
    except (TypeError, ValueError):
        vector = np.empty(0)
    if vector.shape != (length,) or not np.isfinite(vector).all():
        raise InputError(f"{name} must be {length} finite numbers, not {value!r}.")
    return vector


def norm(vector: Array) -> float:
    """Length of one vector, at a fraction of the cost of `np.linalg.norm`."""
    return math.hypot(*vector.tolist())


def cross(a: Array, b: Array) -> Array:
    """Cross product of two vectors, at a fraction of the cost of `np.cross`."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def rotation_matrix(vector: Array) -> Array:
    """The rotation about `vector` by its length."""
    x, y, z = vector.tolist()
    angle = math.hypot(x, y, z)
    if angle < 1e-12:
        return np.eye(3)
    x, y, z = x / angle, y / angle, z / angle
    c, s = math.cos(angle), math.sin(angle)
    t = 1 - c
    return np.array(
        [
            [t * x * x + c, t * x * y - s * z, t * x * z + s * y],
            [t * x * y + s * z, t * y * y + c, t * y * z - s * x],
            [t * x * z - s * y, t * y * z + s * x, t * z * z + c],
        ]
    )


def rotation_vector(rotation: Array) -> Array:
    """Axis times angle of one rotation matrix, the short way round. The servo compiles this."""
    x = rotation[2, 1] - rotation[1, 2]
    y = rotation[0, 2] - rotation[2, 0]
    z = rotation[1, 0] - rotation[0, 1]
    sine = 0.5 * math.sqrt(x * x + y * y + z * z)
    cosine = 0.5 * (rotation[0, 0] + rotation[1, 1] + rotation[2, 2] - 1)
    angle = math.atan2(sine, cosine)
    if sine > 1e-7 or cosine > 0:
        scale = 0.5 * angle / sine if sine > 1e-7 else 0.5
        return np.array([x * scale, y * scale, z * scale])
    # At half a turn the skew part vanishes, and each column of R + I lies along the axis.
    largest = np.argmax(np.diag(rotation))
    axis = rotation[:, largest].copy()
    axis[largest] += 1
    return axis * (angle / math.sqrt(np.sum(axis * axis)))


@dataclass(frozen=True, slots=True, eq=False)
class Pose:
    """A rigid transform, or a stack of them along leading axes."""

    position: Array  # (..., 3)
    rotation: Array  # (..., 3, 3); its columns are the frame's axes

    @classmethod
    def from_wxyz(cls, position: ArrayLike, wxyz: ArrayLike = (1, 0, 0, 0)) -> Pose:
        point, quaternion = (np.asarray(part, dtype=float, order="F") for part in (position, wxyz))
        if point.shape[-1:] != (3,) or not np.isfinite(point).all():
            raise InputError(f"A position must be 3 finite numbers, not {position!r}.")
        if quaternion.shape[-1:] != (4,) or not np.isfinite(quaternion).all():
            raise InputError(f"A wxyz quaternion must be 4 finite numbers, not {wxyz!r}.")
        return cls(point, _matrices(quaternion))

    @classmethod
    def stack(cls, poses: Sequence[Pose]) -> Pose:
        return cls(np.array([p.position for p in poses]), np.array([p.rotation for p in poses]))

    def __getitem__(self, index: Any) -> Pose:
        """Part of a stack."""
        return Pose(self.position[index], self.rotation[index])

    @classmethod
    def from_rotation_vector(cls, position: ArrayLike, vector: ArrayLike) -> Pose:
        turn = as_vector("A rotation vector", vector, 3)
        return cls(as_vector("A position", position, 3), rotation_matrix(turn))

    @classmethod
    def from_xyz_wxyz(cls, numbers: ArrayLike) -> Pose:
        """From rows of seven numbers: a position, then a wxyz quaternion."""
        rows = np.asarray(numbers, dtype=float, order="F")
        return cls.from_wxyz(rows[..., :3], rows[..., 3:])

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> Pose:
        """From a homogeneous 4 × 4 matrix, or a stack of them."""
        rows = np.array(matrix, dtype=float)
        if rows.shape[-2:] != (4, 4) or not np.isfinite(rows).all():
            raise InputError(
                f"A pose's matrix must be 4 × 4 and finite. It has shape {rows.shape}."
            )
        rotation = rows[..., :3, :3]
        square = np.allclose(rotation @ rotation.swapaxes(-1, -2), np.eye(3), atol=1e-3)
        if not square or np.linalg.det(rotation).min() < 0:
            raise InputError("A pose's matrix must hold a rotation, with no scale and no mirror.")
        if not np.allclose(rows[..., 3, :], (0, 0, 0, 1), atol=1e-6):
            raise InputError("A pose's matrix must end in the row 0 0 0 1. Is it transposed?")
        return cls(rows[..., :3, 3], rotation)

    @property
    def matrix(self) -> Array:
        rows = np.zeros((*self.position.shape[:-1], 4, 4))
        rows[..., :3, :3], rows[..., :3, 3], rows[..., 3, 3] = self.rotation, self.position, 1
        return rows

    @property
    def wxyz(self) -> Array:
        """The rotation as a quaternion with w ≥ 0."""
        # This is 4 q qᵀ. Its row with the largest diagonal is the best conditioned multiple of q.
        products = (self.rotation.reshape(-1, 9) @ _TO_MATRIX.T).reshape(-1, 4, 4) + _IDENTITY
        rows = products[np.arange(len(products)), products.diagonal(0, 1, 2).argmax(axis=1)]
        quaternions = rows / np.copysign(np.sqrt(np.square(rows).sum(axis=1)), rows[:, 0])[:, None]
        return quaternions.reshape(*self.rotation.shape[:-2], 4)

    @property
    def xyz_wxyz(self) -> Array:
        return np.concatenate([self.position, self.wxyz], axis=-1)

    def apply(self, point: Array) -> Array:
        """A point of this frame, in the parent frame."""
        return self.position + product(self.rotation, point[..., None])[..., 0]

    def __matmul__(self, other: Pose) -> Pose:
        return Pose(self.apply(other.position), product(self.rotation, other.rotation))

    def inverse(self) -> Pose:
        back = self.rotation.swapaxes(-1, -2)
        return Pose(-product(back, self.position[..., None])[..., 0], back)

    def distance_to(self, other: Pose) -> Array:
        return np.sqrt(np.square(other.position - self.position).sum(axis=-1))

    def angle_to(self, other: Pose) -> Array:
        """The full angle between the two orientations, from 0 to π."""
        chord = other.rotation - self.rotation
        sine = np.sqrt(np.einsum("...ij,...ij->...", chord, chord) / 8)
        return 2 * np.arcsin(np.minimum(sine, 1))

    def displacement_to(self, other: Pose) -> Array:
        """Translation, then rotation vector, from one pose to another, in the parent frame."""
        turn = rotation_vector(other.rotation @ self.rotation.T)
        return np.concatenate([other.position - self.position, turn])

    def displaced(self, displacement: Array) -> Pose:
        """The inverse of `displacement_to`. A stack takes a row of six for each pose."""
        if displacement.ndim == 1:
            turn = rotation_matrix(displacement[3:])
        else:
            vectors = displacement[:, 3:]
            angles = np.sqrt(np.square(vectors).sum(axis=1, keepdims=True)) + 1e-300
            turn = _matrices(np.hstack([np.cos(angles / 2), np.sin(angles / 2) / angles * vectors]))
        return Pose(self.position + displacement[..., :3], turn @ self.rotation)
