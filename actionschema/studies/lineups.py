"""Methods as the command line names them."""

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import Any

from actionschema.errors import InputError
from actionschema.learners import Learner
from actionschema.learners.strategies import MODELS
from actionschema.schemas import Schema
from actionschema.studies.entrants import SAC, as_entrant
from actionschema.studies.methods import do_nothing
from actionschema.tasks import Task, catalog
from actionschema.tasks.user_files import (
    defined_in_file,
    find_named,
    is_file_reference,
    split_reference,
)

_METHOD = re.compile(r"(?:(?P<name>.+?)=)??(?P<what>[^=\[]+)(?:\[(?P<pins>[^\[]*)\])?", re.DOTALL)
ParsePairs = Callable[[list[str]], dict[str, Any]]


def named(texts: Sequence[str], parse_pairs: ParsePairs) -> dict[str, Any]:
    """From `[NAME=]METHOD[PATH=VALUE,...]` to what `compare` takes."""
    methods = {}
    for text in texts:
        name, what, pins = _parts(text, parse_pairs)
        if name in methods:
            raise InputError(f"Two methods are named {name!r}. Write NAME=METHOD to rename one.")
        methods[name] = _resolve(what, pins)
    return methods


def pinned_schema(text: str, parse_pairs: ParsePairs) -> Schema:
    _, what, pins = _parts(text, parse_pairs)
    return catalog.load_schema(what).fix(pins)


def _parts(text: str, parse_pairs: ParsePairs) -> tuple[str, str, dict[str, Any]]:
    if not (match := _METHOD.fullmatch(text)):
        raise InputError(f"A method is written [NAME=]METHOD, not {text!r}.")
    pins = parse_pairs(match["pins"].split(",")) if match["pins"] else {}
    return match["name"] or text, match["what"], pins


def _resolve(text: str, pins: dict[str, Any]) -> Any:
    prefix, _, schema = text.partition(":")
    if schema and prefix in MODELS:
        return Learner(catalog.load_schema(schema).fix(pins), model=prefix)
    if schema and prefix == "taught":
        return SAC(catalog.load_schema(schema).fix(pins))
    own = find_named(text) if is_file_reference(text) else None
    if own is not None and not isinstance(own, Schema):
        method = own
    elif text in catalog.SCHEMAS or is_file_reference(text):
        return catalog.load_schema(text).fix(pins)
    else:
        method = {"sac": SAC(), "nothing": do_nothing}.get(text, text)
    if pins:
        raise InputError(f"{text} is not a schema, so it has no choices to pin.")
    return method


def default(reference: str, task: Task) -> dict[str, Any]:
    """The task's own schema, end-to-end RL where the task allows it, and three baselines."""
    names = [name for name, (_, own_task) in catalog.SCHEMAS.items() if own_task == reference]
    if is_file_reference(reference):
        path = split_reference(reference)[0]
        names = [f"{path}:{name}" for name in defined_in_file(reference, Schema)]
    if len(names) != 1:
        raise InputError(f"{reference} does not come with one schema. Name methods with --method.")
    schema = catalog.load_schema(names[0])
    methods: dict[str, Any] = {"schema": schema}
    for name, method in {"end-to-end": SAC(), "taught": SAC(schema)}.items():
        with contextlib.suppress(InputError):
            methods[name] = as_entrant(method, task)
    return methods | {
        "paper-style": Learner(schema, model="paper"),
        "random": Learner(schema, model="random"),
        "nothing": do_nothing,
    }
