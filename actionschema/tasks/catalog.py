"""Finds tasks and schemas by name: a built-in one, or `file.py[:name]`."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from actionschema.errors import InputError, unknown
from actionschema.perception import DepthCameras
from actionschema.policies.interface import SkillInterface
from actionschema.schemas import Choice, Range, Schema, Widening
from actionschema.tasks import robosuite_tasks, scenes, schemas
from actionschema.tasks.task import OPEN_INTERFACE, Task
from actionschema.tasks.user_files import (
    defined_in_file,
    find_in_file,
    is_file_reference,
    split_reference,
)

# Zhou and Held's Table II. The floor starts where their code puts it.
TABLE_II = {
    "size": (
        Widening(0.14, 0.16, start=0.15, step=0.01),
        0.2,
        Widening(0.04, 0.06, start=0.05, step=0.01),
    ),
    "floor_friction": Widening(0.1, 0.5, start=0.3, step=0.1),
    "finger_friction": Widening(2, 3, start=3, step=1),
    "density": Widening(43, 172, start=86, step=86),
    "translation_scale": Widening(0.02, 0.03, start=0.03, step=0.005),
    "rotation_scale": Widening(0.1, 0.2, start=0.2, step=0.05),
    "wall_gap": Widening(0, 0.02, start=0, step=0.01),
    "floor_x": Widening(0.48, 0.52, start=0.5, step=0.01),
    "floor_height": Widening(0.055, 0.075, start=0.065, step=0.01),
}
TASKS: dict[str, Callable[[], Task]] = {
    "occluded-grasp": lambda: Task(
        scenes.occluded_grasp, interface=SkillInterface(), randomization=TABLE_II
    ),
    "mixed": lambda: Task(scenes.mixed),
    "any-side": lambda: Task(
        scenes.any_side, interface=dataclasses.replace(OPEN_INTERFACE, horizon=180), time_limit=90
    ),
    "roll": lambda: Task(scenes.roll, sensing=DepthCameras()),
    "long-box": lambda: Task(scenes.long_box, sensing=DepthCameras()),
}
# Each with its default task.
SCHEMAS: dict[str, tuple[Callable[[], Schema], str]] = {
    "pivot": (schemas.pivot, "occluded-grasp"),
    "pick": (schemas.pick, "mixed"),
    "any-side": (schemas.any_side, "any-side"),
    "grasp-roll": (schemas.grasp_roll, "roll"),
    "lift-box": (schemas.lift_box, "long-box"),
}


def load(task: Task | str, **settings: Any) -> Task:
    """A task, with `physics=` and any scene settings applied."""
    if isinstance(task, Task):
        return task.configured(**settings)
    if not isinstance(task, str):
        raise InputError(f"A task must be a Task or a name, not {task!r}.")
    if is_file_reference(task):
        found, source = find_in_file(task, Task)
        return dataclasses.replace(found, source=source).configured(**settings)
    if task.startswith(robosuite_tasks.PREFIX):
        name = task.removeprefix(robosuite_tasks.PREFIX)
        return robosuite_tasks.from_robosuite(name).configured(**settings)
    if task not in TASKS:
        raise InputError(f"{unknown('task', task, TASKS)} For your own, give file.py[:name].")
    return dataclasses.replace(TASKS[task](), name=task, source=task).configured(**settings)


def load_described(described: Mapping[str, Any]) -> Task:
    """The task that a stored run was made on, with its settings."""
    if described["source"] is None:
        raise InputError(
            f"The task {described['name']!r} was built in Python, so the run does not know where "
            "it is defined. Give it with --task file.py[:name]."
        )
    task = load(described["source"], physics=described["physics"])
    own = task.describe()["settings"]
    changed = {k: v for k, v in described["settings"].items() if k not in own or own[k] != v}
    return task.configured(**{key: _revived(value) for key, value in changed.items()})


def _revived(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_revived, value))
    if isinstance(value, dict) and value.keys() == {"low", "high", "per"}:
        return Range(**value)
    if isinstance(value, dict) and value.keys() == {"low", "high", "per", "start", "step"}:
        return Widening(**value)
    if isinstance(value, dict) and value.keys() == {"options"}:
        return Choice(*value["options"])
    return value


def find_schema(reference: str) -> tuple[Schema, str]:
    """The schema, and a reference to it that holds from any working directory."""
    if is_file_reference(reference):
        return find_in_file(reference, Schema)
    if reference not in SCHEMAS:
        raise InputError(
            f"{unknown('schema', reference, SCHEMAS)} For your own, give file.py[:name]."
        )
    return SCHEMAS[reference][0](), reference


def load_schema(reference: str) -> Schema:
    return find_schema(reference)[0]


def default_task(schema: str) -> str:
    """A built-in schema's own task, or the one task in the schema's file."""
    if schema in SCHEMAS:
        return SCHEMAS[schema][1]
    path, tasks = split_reference(schema)[0], defined_in_file(schema, Task)
    if len(tasks) != 1:
        raise InputError(
            f"{path.name} defines {len(tasks) or 'no'} tasks. Name one with --task: "
            f"{', '.join([*(f'{path.name}:{name}' for name in tasks), *TASKS])}."
        )
    return f"{path}:{next(iter(tasks))}"
