"""Puts another arm into a scene that was written for the Panda."""

import dataclasses
from typing import Any

from actionschema.errors import InputError
from actionschema.robots import Arm, Scene, mjcf, panda, robosuite_models
from actionschema.tasks.user_files import find_in_file, is_file_reference


def find_arm(reference: Arm | str) -> Arm:
    if isinstance(reference, Arm):
        return reference
    if is_file_reference(reference):
        return find_in_file(reference, Arm)[0]
    if str(reference).startswith(robosuite_models.PREFIX):
        return robosuite_models.arm(*reference.removeprefix(robosuite_models.PREFIX).split("/", 1))
    raise InputError(
        f"robot must be an Arm, file.py[:name] or robosuite:ARM[/GRIPPER], not {reference!r}."
    )


def with_arm(scene: Any, reference: Arm | str) -> Scene:
    """Its hand starts where the Panda's would have."""
    if not isinstance(scene, Scene) or scene.hand != "gripper" or scene.arm:
        raise InputError(
            "robot takes the place of the Panda with its gripper, and this task has none."
        )
    arm, joints = find_arm(reference), None
    if scene.joints is not None:
        joints = tuple(mjcf.imported(arm).joints_for(panda.hand_pose(scene.joints)).tolist())
    return dataclasses.replace(scene, arm=arm, joints=joints)
