"""The built-in tasks and schemas, and what a task of your own is made of."""

from actionschema.tasks.catalog import load, load_schema
from actionschema.tasks.hardware import on_hardware
from actionschema.tasks.robosuite_tasks import from_robosuite
from actionschema.tasks.success import Truth, lifted
from actionschema.tasks.task import Task

__all__ = ["Task", "Truth", "from_robosuite", "lifted", "load", "load_schema", "on_hardware"]
