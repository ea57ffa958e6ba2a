"""Predicted success over two parameters: the data behind Platt's figure 4."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from actionschema.errors import InputError, unknown
from actionschema.geometry import Array
from actionschema.learners.attempt import Attempt, one_thread
from actionschema.learners.knowledge import Knowledge
from actionschema.learners.search import refining_search
from actionschema.learners.values import PlanValues
from actionschema.schemas import Schema
from actionschema.schemas.parameters import Value

_CELLS = 40  # along each side


@dataclass(frozen=True, eq=False)
class Landscape:
    """Grids have a row for each y. Every other choice is at its best."""

    units: Array  # the cells' centres along either axis, as fractions of the parameter's range
    probability: Array
    pessimistic: Array
    optimistic: Array


def leading_to(schema: Schema, *paths: str) -> Schema:
    """The schema with the alternatives pinned that these parameters belong to."""
    picked: dict[str, Value] = {}
    for path in paths:
        if path not in schema.parameters:
            raise InputError(unknown("parameter", path, schema.parameters))
        for option in schema.unfolded.all_options():
            for step, name in option.selects.items():
                if path.startswith(f"{step}.{name}.") and picked.setdefault(step, name) != name:
                    raise InputError(f"{' and '.join(paths)} belong to different alternatives.")
    if len(set(paths)) < len(paths) or picked.keys() & paths:
        raise InputError(f"{' and '.join(paths)} cannot vary independently.")
    return schema.fix(picked)


def landscape(knowledge: Knowledge, x: str, y: str, context: Mapping[str, float]) -> Landscape:
    attempt = Attempt(knowledge, refining_search, "probability", np.random.default_rng(0), context)
    units = (np.arange(_CELLS) + 0.5) / _CELLS
    with one_thread():
        plans = np.tile(attempt.plan(), (_CELLS**2, 1))
        for path, grid in zip((x, y), np.meshgrid(units, units), strict=True):
            plans[:, knowledge.paths.index(path)] = grid.ravel()
        grids = (
            PlanValues(knowledge, attempt.runner, attitude)(plans).reshape(_CELLS, _CELLS)
            for attitude in ("probability", "pessimistic", "optimistic")
        )
        return Landscape(units, *grids)
