"""What a stored run notes of its task beyond the settings, so that an edited task is noticed."""

import dataclasses
import json
import zlib
from typing import Any

import numpy as np

from actionschema import storage
from actionschema.geometry import Pose
from actionschema.robots import Scene
from actionschema.schemas.actions import describe
from actionschema.tasks.task import Task

_SCENES = 30
_DECIMALS = 5  # so that another processor's last digits do not count as a change


def conditions(task: Task) -> dict[str, Any]:
    noted = {
        "success": describe(task.success),
        "time_limit": task.time_limit,
        "interface": dataclasses.asdict(task.interface),
    }
    as_written = dataclasses.replace(task, robot=None)
    first = as_written.draw(np.random.default_rng(0))
    if not isinstance(first, Scene):
        return noted
    scenes = [_outline(as_written.draw(np.random.default_rng(seed))) for seed in range(_SCENES)]
    if scenes[0] != _outline(first):
        return noted  # they do not follow from the generator, so they would never match again
    later = _checksum(storage.encode(scenes).encode())
    return noted | {"first scene": scenes[0], "checksum of later scenes": later}


def _outline(scene: Scene) -> dict[str, Any]:
    objects = {
        f"object {index}": {
            "shape": type(solid).__name__,
            "size": solid.extents,
            "mass": solid.total_mass,
            "at": solid.at,
            "yaw": solid.yaw,
        }
        for index, solid in enumerate(scene.objects)
    }
    matrices = Pose.stack(scene.grasps).matrix if scene.grasps else np.empty(0)
    grasps = _checksum((matrices.round(_DECIMALS) + 0.0).tobytes())
    others = {"objects": len(objects), "grasps": grasps, "arm": scene.arm and scene.arm.name}
    return _rounded(dataclasses.replace(scene, grasps=()).to_dict() | others | objects)


def _rounded(data: Any) -> Any:
    """Adding zero turns −0 into 0."""
    return json.loads(
        storage.encode(data), parse_float=lambda text: round(float(text), _DECIMALS) + 0.0
    )


def _checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"
