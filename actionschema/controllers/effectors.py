"""Effector transforms τ: the degrees of freedom that a controller uses.

Each is the Jacobian of the controller's error by a small motion of the hand: three translations,
then three rotations, in the base frame.
"""

import functools

import numpy as np

from actionschema.geometry import Array

POSE = np.eye(6)
TRANSLATION = POSE[:3]
ROTATION = POSE[3:]


def along(direction: Array) -> Array:
    """Translation along one unit vector."""
    return np.concatenate([direction, np.zeros(3)])[None]


def prioritized(tasks: list[tuple[Array, Array]], rest: Array) -> Array:
    """The hand motion that meets each (Jacobian, change) as far as those before it allow.

    Directions that no task uses follow `rest`.
    """
    jacobians = tuple(np.asarray(jacobian, dtype=float).tobytes() for jacobian, _ in tasks)
    return _resolver(jacobians) @ np.concatenate([*(change for _, change in tasks), rest])


@functools.lru_cache(64)
def _resolver(jacobians: tuple[bytes, ...]) -> Array:
    """The motion is linear in the changes and the rest, and Jacobians seldom change."""
    motion, free = np.zeros((6, 0)), POSE
    for packed in jacobians:
        jacobian = np.frombuffer(packed).reshape(-1, 6)
        usable = jacobian @ free
        # The built-in effectors have orthonormal rows, so the usual cases need no inversion.
        gram = usable @ usable.T
        orthonormal = np.abs(gram - POSE[: len(gram), : len(gram)]).max() < 1e-12
        inverse = usable.T if orthonormal else _pseudoinverse(usable, np.abs(jacobian).max())
        motion = np.hstack([motion - inverse @ jacobian @ motion, inverse])
        free = free - inverse @ usable
    return np.hstack([motion, free])


def _pseudoinverse(matrix: Array, scale: float) -> Array:
    """Drops directions that are all but used up, where a plain inverse would lunge."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    kept = values > 1e-3 * scale
    return (right[kept].T / values[kept]) @ left[:, kept].T
