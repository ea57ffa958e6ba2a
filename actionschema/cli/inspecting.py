"""The commands that only read: show, plot and report."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from actionschema.cli.options import Json
from actionschema.cli.output import present, working
from actionschema.errors import InputError


def show(
    what: Annotated[str, Argument(help="A schema, a run folder, or a shipped skill.")],
    svg: Annotated[Path | None, Option(help="Also draw the schema into this file.")] = None,
    as_json: Json = False,
) -> None:
    """Draw a schema, or summarize a run or a skill. A run's code is not imported."""
    from actionschema.studies.summaries import drawing, summarize

    with working():
        data, parts = summarize(what)
        if svg:
            from actionschema.studies.figures import save

            save(drawing(what), svg)
    present(as_json, data, *parts)


def plot(
    runs: Annotated[list[Path], Argument(help="Learning runs: several are taken as seeds.")],
    out: Annotated[Path, Option(help="An .svg, .png or .pdf file.")],
    measurement: Annotated[str | None, Option(help="Plot this, such as 'moment residual'.")] = None,
    over: Annotated[
        tuple[str, str] | None, Option(metavar="X Y", help="Map success over two parameters.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Plot learning curves, a measurement by trial, or success over two parameters."""
    from actionschema.studies import figures, learning, plots

    if over and (measurement or len(runs) > 1):
        raise InputError("--over maps one run, and cannot be combined with --measurement.")
    with working():
        if over:
            figure = plots.success_map(learning.open_run(runs[0]), *over)
        elif measurement:
            figure = plots.measurement_curve(runs, measurement)
        else:
            figure = plots.learning_curves(runs)
        figures.save(figure, out)
    present(as_json, {"plot": str(out)}, f"Saved {out}")


def report(
    run: Annotated[Path, Argument(help="The folder of a comparison or a demo.")],
    as_json: Json = False,
) -> None:
    """Write a comparison's HTML report again."""
    from actionschema.studies.comparison import REPORT_FILE, Comparison

    path = Comparison.load(run).report(run / REPORT_FILE).resolve()
    present(as_json, {"report": str(path)}, f"Report: {path}")
