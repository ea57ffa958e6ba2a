"""Write the shape of a manipulation task as an action schema; learn the details in tens of trials.

Names load on first use, so that importing the package is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from actionschema.errors import ActionSchemaError, InputError, SchemaError, StorageError

if TYPE_CHECKING:
    from actionschema import controllers, perception, tasks, testing
    from actionschema.geometry import Pose
    from actionschema.learners import Learner
    from actionschema.learners.sac import SACSettings
    from actionschema.policies import Policy
    from actionschema.policies.antipodal import sample_grasps
    from actionschema.policies.grasp_files import load_grasps
    from actionschema.robots import Arm, Bin, Box, Cylinder, Mesh, Scene
    from actionschema.robots.franka import Franka, Limits
    from actionschema.schemas import (
        Action,
        Choice,
        Episode,
        Outcome,
        Range,
        Schema,
        Step,
        Widening,
        action,
    )
    from actionschema.studies import plots
    from actionschema.studies.comparing import compare
    from actionschema.studies.entrants import SAC
    from actionschema.studies.evaluating import evaluate
    from actionschema.studies.training import train
    from actionschema.tasks import Task

__all__ = [
    "SAC",
    "Action",
    "ActionSchemaError",
    "Arm",
    "Bin",
    "Box",
    "Choice",
    "Cylinder",
    "Episode",
    "Franka",
    "InputError",
    "Learner",
    "Limits",
    "Mesh",
    "Outcome",
    "Policy",
    "Pose",
    "Range",
    "SACSettings",
    "Scene",
    "Schema",
    "SchemaError",
    "Step",
    "StorageError",
    "Task",
    "Widening",
    "action",
    "compare",
    "controllers",
    "evaluate",
    "load_grasps",
    "perception",
    "plots",
    "sample_grasps",
    "tasks",
    "testing",
    "train",
]

_HOMES = {
    "geometry": ("Pose",),
    "learners": ("Learner",),
    "learners.sac": ("SACSettings",),
    "policies": ("Policy",),
    "robots": ("Arm", "Bin", "Box", "Cylinder", "Mesh", "Scene"),
    "robots.franka": ("Franka", "Limits"),
    "policies.antipodal": ("sample_grasps",),
    "policies.grasp_files": ("load_grasps",),
    "schemas": (
        "Action",
        "Choice",
        "Episode",
        "Outcome",
        "Range",
        "Schema",
        "Step",
        "Widening",
        "action",
    ),
    "studies.comparing": ("compare",),
    "studies.entrants": ("SAC",),
    "studies.evaluating": ("evaluate",),
    "studies.training": ("train",),
    "tasks": ("Task",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    return importlib.import_module(f"{__name__}.{'studies.plots' if name == 'plots' else name}")


def __dir__() -> list[str]:
    return __all__


_ENVIRONMENTS = {"OccludedGrasp": "occluded-grasp", "Mixed": "mixed", "AnySide": "any-side"}
for _name, _task in _ENVIRONMENTS.items():
    gymnasium.register(
        f"actionschema/{_name}-v0",
        entry_point="actionschema.tasks.environment:GraspEnv",
        vector_entry_point="actionschema.tasks.environment:GraspVectorEnv",
        kwargs={"task": _task},
    )
