"""Turns setpoints into torques, for a batch of worlds, at every physics step."""

import functools
import math
from collections.abc import Callable

import numba
import numpy as np

from actionschema import geometry
from actionschema.geometry import Array
from actionschema.robots.setpoints import LAWS, SHAPED_INERTIA

IMPEDANCE, OPERATIONAL_SPACE, JOINT_POSITION, JOINT_TORQUE = range(len(LAWS))
_SINGULARITY_DAMPING = 1e-4  # keeps Λ finite where the arm loses a direction

_compiled = numba.njit(cache=True, error_model="numpy")
_rotation_vector = _compiled(geometry.rotation_vector)


@_compiled
def hand_jacobian(anchors: Array, axes: Array, point: Array, out: Array) -> None:
    """Fill `out`, (6, joints), for a point at the end of a chain of hinges."""
    for joint in range(out.shape[1]):
        for row in range(3):
            a, b = (row + 1) % 3, (row + 2) % 3
            lever_a, lever_b = point[a] - anchors[joint, a], point[b] - anchors[joint, b]
            out[row, joint] = axes[joint, a] * lever_b - axes[joint, b] * lever_a
            out[row + 3, joint] = axes[joint, row]


@_compiled
def hand_jacobians(anchors: Array, axes: Array, points: Array, out: Array) -> None:
    for world in range(len(out)):
        hand_jacobian(anchors[world], axes[world], points[world], out[world])


@_compiled
def _times(matrix: Array, vector: Array) -> Array:
    # At these sizes, plain loops beat a call into BLAS.
    product = np.zeros(matrix.shape[0])
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            product[row] += matrix[row, column] * vector[column]
    return product


@_compiled
def _solve(matrix: Array, right: Array) -> Array:
    """matrix⁻¹ right, by elimination. The matrix is positive definite, so no pivoting."""
    left, solution = matrix.copy(), right.copy()
    size = len(left)
    for pivot in range(size):
        for row in range(size):
            if row != pivot:
                factor = left[row, pivot] / left[pivot, pivot]
                for column in range(pivot, size):
                    left[row, column] -= factor * left[pivot, column]
                for column in range(solution.shape[1]):
                    solution[row, column] -= factor * solution[pivot, column]
    for row in range(size):
        for column in range(solution.shape[1]):
            solution[row, column] /= left[row, row]
    return solution


@_compiled
def _arm_inertia(packed: Array, joints: int) -> Array:
    """MuJoCo packs M's lower triangle row by row, and the arm is a chain that comes first."""
    inertia = np.empty((joints, joints))
    for row in range(joints):
        for column in range(row + 1):
            inertia[row, column] = inertia[column, row] = packed[row * (row + 1) // 2 + column]
    return inertia


@_compiled
def _joint_acceleration(command: np.void, positions: Array, velocities: Array) -> Array:
    gain = command["joint_gain"]
    return gain * (command["joints"] - positions) - 2 * math.sqrt(gain) * velocities


@_compiled
def _spring(command: np.void, point: Array, rotation: Array, twist: Array) -> Array:
    """A critically damped pull to the target: a wrench, or an acceleration if inertia is shaped."""
    difference = np.zeros((3, 3))
    for row in range(3):
        for column in range(3):
            for k in range(3):
                difference[row, column] += command["rotation"][row, k] * rotation[3 * column + k]
    turn = _rotation_vector(difference)
    pull = np.empty(6)
    for axis in range(6):
        gain = command["stiffness"][axis // 3]
        if command["law"] == OPERATIONAL_SPACE:
            gain /= SHAPED_INERTIA[axis // 3]
        error = command["position"][axis] - point[axis] if axis < 3 else turn[axis - 3]
        pull[axis] = gain * error - 2 * math.sqrt(gain) * twist[axis]
    return pull


@_compiled
def _cartesian_torques(
    command: np.void, pull: Array, jacobian: Array, packed: Array, q: Array, v: Array
) -> Array:
    shaped = command["law"] == OPERATIONAL_SPACE
    if not shaped and command["joint_gain"] == 0:
        return _times(jacobian.T, pull + command["force"])
    inertia = _arm_inertia(packed, len(q))
    mobility = _solve(inertia, jacobian.T)  # M⁻¹Jᵀ
    inverse_task_inertia = np.empty((6, 6))
    for axis in range(6):
        inverse_task_inertia[axis] = _times(jacobian, mobility[:, axis])
        inverse_task_inertia[axis, axis] += _SINGULARITY_DAMPING
    # Cancelling the posture's acceleration at the hand is the dynamically consistent projection.
    posture = _joint_acceleration(command, q, v)
    acceleration = -_times(jacobian, posture)
    if shaped:
        acceleration += pull
    wrench = _solve(inverse_task_inertia, acceleration.reshape(6, 1))[:, 0] + command["force"]
    if not shaped:
        wrench += pull
    return _times(jacobian.T, wrench) + _times(inertia, posture)


@_compiled
def servo(
    commands: Array,
    qpos: Array,
    qvel: Array,
    anchors: Array,
    axes: Array,
    grip_positions: Array,
    grip_rotations: Array,
    packed_inertias: Array,
    bias: Array,
    ctrl: Array,
    finger_joints: Array,
    finger_gains: Array,
) -> None:
    """Write each world's motor commands into its row of `ctrl`."""
    joints = len(commands[0]["joints"])
    jacobian = np.empty((6, joints))
    for world in range(len(commands)):
        command, q, v = commands[world], qpos[world, :joints], qvel[world, :joints]
        if command["law"] == JOINT_TORQUE:
            torques = command["joints"].copy()
        elif command["law"] == JOINT_POSITION:
            inertia = _arm_inertia(packed_inertias[world], joints)
            torques = _times(inertia, _joint_acceleration(command, q, v))
        else:
            point = grip_positions[world]
            hand_jacobian(anchors[world], axes[world], point, jacobian)
            pull = _spring(command, point, grip_rotations[world], _times(jacobian, v))
            torques = _cartesian_torques(command, pull, jacobian, packed_inertias[world], q, v)
        for joint in range(joints):
            ctrl[world, joint] = torques[joint] + bias[world, joint]
        for finger, joint in enumerate(finger_joints):
            stiffness, damping, lever, effort = finger_gains[finger]
            limit = effort + lever * command["finger_forces"][finger]
            error = command["fingers"][finger] - qpos[world, joint]
            push = min(max(stiffness * error - damping * qvel[world, joint], -limit), limit)
            ctrl[world, joints + finger] = push + bias[world, joint]


def bound(*arrays: Array) -> Callable[[], None]:
    """`servo` on these live arrays. Looking up their types at each call costs more than it does."""
    return functools.partial(servo.compile(tuple(map(numba.typeof, arrays))), *arrays)
