"""The command line. Commands import the library when they run, so that `--help` is quick."""

import sys

import typer

from actionschema.cli import inspecting, running
from actionschema.cli.mistakes import as_message

app = typer.Typer(
    help="Write the shape of a manipulation task; learn the details in tens of trials.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    running.demo,
    running.learn,
    running.train,
    running.evaluate,
    running.compare,
    inspecting.show,
    inspecting.plot,
    inspecting.replay,
    inspecting.report,
    inspecting.calibrate,
):
    app.command()(_command)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="actionschema")
    except Exception as error:
        message = as_message(error)
        if message is None:
            raise
        print(f"Error: {message}", file=sys.stderr)
        sys.exit(2)
