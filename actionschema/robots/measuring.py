"""Measures an unknown model: the size of a hand or an object, and the joints that reach a pose."""

import itertools
from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np

from actionschema.errors import InputError
from actionschema.geometry import Array, Pose, norm
from actionschema.robots.hands import HandSpec

_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))
_TIP = 0.02  # m of a finger that count as its tip


def pose_of(item: Any) -> Pose:
    """Of a site, a geom or a body in `MjData`."""
    return Pose(item.xpos.copy(), item.xmat.reshape(3, 3).copy())


def subtree(model: Any, body: int) -> set[int]:
    bodies = {body}
    for other in range(body + 1, model.nbody):
        if model.body_parentid[other] in bodies:
            bodies.add(other)
    return bodies


def outline(model: Any, data: Any, bodies: Iterable[int], frame: Pose) -> Array:
    """Points that bound the bodies' colliding geoms, in `frame`."""
    colliding = (model.geom_contype | model.geom_conaffinity) > 0
    parts = [np.empty((0, 3))]
    for geom in np.flatnonzero(np.isin(model.geom_bodyid, list(bodies)) & colliding):
        points = model.geom_aabb[geom, :3] + _CORNERS * model.geom_aabb[geom, 3:]
        if int(model.geom_type[geom]) == int(mujoco.mjtGeom.mjGEOM_MESH):
            mesh = model.mesh(model.geom_dataid[geom])
            points = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        parts.append((frame.inverse() @ pose_of(data.geom(geom))).apply(points))
    return np.vstack(parts)


def measure_hand(
    opened: list[Array], closed: list[Array], palm: Array, travels: list[tuple[float, float]]
) -> HandSpec:
    """From outlines in E: of each finger, the one on the +x side first, and of the rest."""
    first, second, *shut = (own[own[:, 2] > own[:, 2].max() - _TIP, 0] for own in opened + closed)
    opening = float(first.min() - second.max())
    stroke = opening - float(np.clip(shut[0].min() - shut[1].max(), 0, opening / 2))
    if opening < 0.005:
        raise InputError(
            f"With its fingers open, this gripper's gap is {1000 * opening:.0f} mm. Give each "
            "finger joint as (value when open, value when closed)."
        )
    starts, ends = zip(*travels, strict=True)
    return HandSpec(
        open_positions=starts,
        closed_positions=ends,
        opposing=((0,), (1,)),
        opening=opening,
        tip_thickness=float(np.ptp(first)),
        tip_reach=float(np.vstack([*opened, *closed])[:, 2].max()),
        palm_depth=float(-palm[:, 2].max()),
        palm_width=float(np.ptp(np.vstack([palm, *opened])[:, 0])),
        max_force=70.0,
        lever=stroke / 2 / abs(starts[0] - ends[0]),
    )


def solve_joints(model: Any, body: int, goal: Pose, start: Array, limits: Array) -> Array | None:
    """Damped least squares from `start`. None if it does not get there."""
    data, joints, jacobian = mujoco.MjData(model), start.copy(), np.empty((6, model.nv))
    for _ in range(100):
        data.qpos[: len(joints)] = joints
        mujoco.mj_kinematics(model, data)
        error = pose_of(data.body(body)).displacement_to(goal)
        if norm(error) < 1e-5:
            return joints
        mujoco.mj_comPos(model, data)
        mujoco.mj_jacBody(model, data, jacobian[:3], jacobian[3:], body)
        own = jacobian[:, : len(joints)]
        step = own.T @ np.linalg.solve(own @ own.T + 1e-4 * np.eye(6), error)
        joints = np.clip(joints + step / max(np.abs(step).max() / 0.3, 1), *limits.T)
    return None
