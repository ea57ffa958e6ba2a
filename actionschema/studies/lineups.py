"""Methods as the command line names them."""

from typing import Any

from actionschema.errors import InputError
from actionschema.learners import Learner
from actionschema.learners.sac import SACSettings
from actionschema.learners.strategies import MODELS
from actionschema.policies.policy import shipped_policies
from actionschema.schemas import Schema
from actionschema.studies.methods import do_nothing
from actionschema.tasks import catalog
from actionschema.tasks.user_files import defined_in_file, is_file_reference, split_reference


def resolve(text: str) -> Any:
    """Something that `compare` takes."""
    model, _, schema = text.partition(":")
    if model in MODELS and schema:
        return Learner(catalog.load_schema(schema), model=model)
    if text in catalog.SCHEMAS or is_file_reference(text):
        return catalog.load_schema(text)
    return {"sac": SACSettings(), "nothing": do_nothing}.get(text, text)


def default(task: str) -> dict[str, str]:
    """The task's own schema, SAC (shipped, where it has been trained already) and two baselines."""
    schemas = [name for name, (_, own_task) in catalog.SCHEMAS.items() if own_task == task]
    if is_file_reference(task):
        schemas = [f"{split_reference(task)[0]}:{name}" for name in defined_in_file(task, Schema)]
    if len(schemas) != 1:
        raise InputError(f"{task} does not come with one schema. Name the methods with --method.")
    return {
        "schema": schemas[0],
        "end-to-end": task if task in shipped_policies() else "sac",
        "random": f"random:{schemas[0]}",
        "nothing": "nothing",
    }
