"""The built-in tasks and schemas, and what a task of your own is made of."""

from actionschema.tasks.catalog import load, load_schema
from actionschema.tasks.success import Truth, lifted
from actionschema.tasks.task import Task

__all__ = ["Task", "Truth", "lifted", "load", "load_schema"]
