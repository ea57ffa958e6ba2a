"""Pictures of a simulation. Only this module needs OpenGL."""

from collections.abc import Iterator, Sequence
from typing import Any

import mujoco
import numpy as np

from actionschema.geometry import Array, Pose
from actionschema.robots.hands import HandSpec

_MARK = (0.1, 0.75, 0.3, 0.85)


def probe() -> None:
    """Fails, or crashes, where this process cannot render."""
    mujoco.Renderer(mujoco.MjModel.from_xml_string("<mujoco/>"), 8, 8).close()


def dress(model: Any) -> None:
    """Colours and light, for a model that will be simulated no further."""
    for index in range(model.ngeom):
        geom = model.geom(index)
        for prefix, colour in {
            "table": (1.15, 1.17, 1.2, 1),
            "floor": (0.62, 0.68, 0.75, 1),
            "wall": (0.55, 0.63, 0.72, 0.3),
            "object": (0.91, 0.58, 0.24, 1),
        }.items():
            if geom.name.startswith(prefix):
                geom.rgba = colour
    model.geom("table").size[:2], model.vis.map.zfar = 0, 200  # endless, so that no sky shows
    model.vis.headlight.ambient, model.vis.headlight.diffuse = [0.42] * 3, [0.6] * 3
    model.vis.headlight.specular = [0.05] * 3


def aim(camera: Any, looked_at: Array) -> None:
    camera.lookat, camera.distance, camera.azimuth, camera.elevation = looked_at, 0.95, 112, -26


def mark_grasps(scene: Any, grasps: Sequence[Pose], hand: HandSpec) -> None:
    """Each as an outline of the open hand, in the base frame."""
    half, back, tip = hand.opening / 2, -hand.palm_depth, hand.tip_reach
    corners = np.array([(-half, 0, tip), (-half, 0, back), (half, 0, back), (half, 0, tip)])
    stem = np.array([(0, 0, back), (0, 0, back - 0.03)])
    capsule = mujoco.mjtGeom.mjGEOM_CAPSULE
    for grasp in grasps:
        for start, end in (corners[:2], corners[1:3], corners[2:], stem):
            geom = scene.geoms[scene.ngeom]
            rgba = np.array(_MARK, np.float32)
            mujoco.mjv_initGeom(geom, capsule, np.zeros(3), np.zeros(3), np.eye(3).ravel(), rgba)
            mujoco.mjv_connector(geom, capsule, 0.003, grasp.apply(start), grasp.apply(end))
            scene.ngeom += 1


def pictures(
    model: Any,
    looked_at: Array,
    hand: HandSpec,
    frames: Sequence[tuple[Array, Sequence[Pose]]],
    width: int,
) -> Iterator[Array]:
    """One for each pair of joint positions and grasps to mark."""
    height, data, camera = width * 3 // 4, mujoco.MjData(model), mujoco.MjvCamera()
    dress(model)
    aim(camera, looked_at)
    model.vis.global_.offwidth, model.vis.global_.offheight = width, height
    with mujoco.Renderer(model, height, width) as renderer:
        for positions, grasps in frames:
            data.qpos = positions
            mujoco.mj_kinematics(model, data)
            renderer.update_scene(data, camera)
            mark_grasps(renderer.scene, grasps, hand)
            yield renderer.render()
