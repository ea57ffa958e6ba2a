"""The commands that only read: show and report."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from actionschema.cli.options import Json
from actionschema.cli.output import present, working


def show(
    what: Annotated[str, Argument(help="A schema, a run folder, or a shipped skill.")],
    as_json: Json = False,
) -> None:
    """Draw a schema, or summarize a run or a skill. A run's code is not imported."""
    from actionschema.studies.summaries import summarize

    with working():
        data, parts = summarize(what)
    present(as_json, data, *parts)


def report(
    run: Annotated[Path, Argument(help="The folder of a comparison or a demo.")],
    as_json: Json = False,
) -> None:
    """Write a comparison's HTML report again."""
    from actionschema.studies.comparison import REPORT_FILE, Comparison

    path = Comparison.load(run).report(run / REPORT_FILE).resolve()
    present(as_json, {"report": str(path)}, f"Report: {path}")
