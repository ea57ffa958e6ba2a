"""What `show` says about a schema, a run or a skill: as data, and as things to print."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from actionschema import storage
from actionschema.errors import InputError, unknown
from actionschema.learners import runs
from actionschema.policies import Policy
from actionschema.policies.policy import POLICY_FILE, shipped_policies
from actionschema.schemas import Schema
from actionschema.schemas.drawing import as_tree, tallies
from actionschema.studies import comparison, tables
from actionschema.studies.evaluating import Evaluation
from actionschema.tasks import catalog
from actionschema.tasks.user_files import is_file_reference

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Summary = tuple[dict[str, Any], list[Any]]


def summarize(what: str) -> Summary:
    if what in catalog.SCHEMAS or is_file_reference(what):
        return _of_schema(catalog.load_schema(what))
    folder = Path(what)
    if what in shipped_policies() or (folder / POLICY_FILE).exists():
        policy = Policy.load(what)
        return policy.summary(), [str(policy)]
    if not folder.exists():
        names = [*catalog.SCHEMAS, *shipped_policies()]
        raise InputError(f"{unknown('schema or skill', what, names)} There is no such run either.")
    if storage.read_document(folder / storage.RUN_FILE)["kind"] == comparison.KIND:
        result = comparison.Comparison.load(folder)
        return result.summary(), tables.for_terminal(result)
    return _of_run(runs.read_run(folder))


def drawing(what: str) -> Figure:
    """The schema of a name, a file or a learning run."""
    from actionschema.studies.diagram import diagram

    if what in catalog.SCHEMAS or is_file_reference(what):
        return diagram(catalog.load_schema(what).structure(), {})
    run = runs.read_run(what)
    return diagram(run.settings["schema"], tallies(run.trials))


def _of_schema(schema: Schema) -> Summary:
    parameters = {path: repr(parameter) for path, parameter in schema.parameters.items()}
    data = {**schema.structure(), "states": schema.states, "parameters": parameters}
    lines = [f"  {path}: {text}" for path, text in parameters.items()]
    return data, [
        as_tree(schema.structure(), {}),
        "\n".join(["\nOpen choices:", *(lines or ["  none"])]),
    ]


def _of_run(run: runs.StoredRun) -> Summary:
    trials, structure = run.trials, run.settings["schema"]
    successes = sum(trial.succeeded for trial in trials)
    data = {**run.settings, "trials": len(trials), "successes": successes}
    parts: list[Any] = [
        as_tree(structure, tallies(trials)),
        f"\n{successes} of {len(trials)} trials succeeded.",
    ]
    if trials:
        marks = "".join("█" if trial.succeeded else "·" for trial in trials[-100:])
        parts += [marks, f"Of the last {len(trials[-20:])}, {Evaluation(trials[-20:])}"]
    return data, parts
