"""The commands that only read: show, plot, replay, report and calibrate."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from actionschema.cli.options import Films, Json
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
        tuple[str, str] | None, Option(metavar="X Y", help="Map success. Imports the schema.")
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


def replay(
    run: Annotated[Path, Argument(help="A learning run or a comparison.")],
    episode: Annotated[int, Option(help="Counted from 0; -1 is the last.")] = -1,
    method: Annotated[str | None, Option(help="In a comparison. [default: the first]")] = None,
    seed: Annotated[int | None, Option(help="In a comparison. [default: the first]")] = None,
    video: Annotated[Path | None, Option(help="Film it into an .mp4 or .gif file.")] = None,
    watch: Annotated[bool, Option("--watch", help="Play it in MuJoCo's viewer.")] = False,
    speed: Annotated[float, Option(min=0.1, max=100, help="Times real time.")] = 1.0,
    width: Annotated[int, Option(min=160, max=3840, help="Of the film, in pixels.")] = 640,
    as_json: Json = False,
) -> None:
    """Run a stored episode again, exactly, and explain it step by step."""
    from actionschema.studies import filming, replaying

    stored, recording = replaying.find_episode(run, episode, method, seed)
    if recording is None and (video or watch):
        raise InputError("This episode has no recording of the simulator, so it cannot be shown.")
    replayed = replaying.explain(stored, recording)
    if recording and video:
        with filming.Studio() as studio:
            studio.film(stored, recording, video, speed, width)
    data = {**replayed.summary(), "video": video and str(video)}
    present(as_json, data, str(replayed), *[f"Saved {video}"] * bool(video))
    if recording and watch:
        replaying.watch(recording, speed)


def report(
    run: Annotated[Path, Argument(help="The folder of a comparison or a demo.")],
    films: Films = True,
    as_json: Json = False,
) -> None:
    """Write a comparison's report, tables, figures and films again."""
    from actionschema.studies.comparison import Comparison

    path = Comparison.load(run).export(run, films).resolve()
    present(as_json, {"report": str(path)}, f"Report: {path}")


def calibrate(
    task: Annotated[str, Argument(help="file.py[:name], a task that senses by ICP.")],
    as_json: Json = False,
) -> None:
    """Check the camera's calibration against the arm, moving nothing. Exits with 1 if it is off."""
    from actionschema.studies.calibrating import calibration_of
    from actionschema.tasks import load

    with working():
        result = calibration_of(load(task))
    known = {name: value for name, value in result._asdict().items() if math.isfinite(value)}
    present(as_json, {**known, "passed": result.passed}, str(result))
    raise Exit(0 if result.passed else 1)
