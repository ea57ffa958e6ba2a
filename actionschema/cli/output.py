"""Progress bars on standard error, and results on standard output."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from datetime import timedelta
from typing import Any

from rich import progress
from rich.console import Console

from actionschema.studies.progress import Progress

_LOG_PERIOD = 10.0  # s between lines of progress, where there is no terminal to draw bars on


@contextmanager
def working() -> Iterator[Progress]:
    """Meanwhile, whatever a user's code prints goes to standard error too."""
    console = Console(stderr=True)
    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=console,
        disable=not console.is_terminal,
    )
    stages: dict[str, progress.TaskID] = {}
    logged = time.monotonic()

    def report(stage: str, done: int, total: int | None, note: str = "") -> None:
        nonlocal logged
        if stage not in stages:
            stages[stage] = bars.add_task(stage, total=total, note=note)
        bars.update(stages[stage], completed=done, total=total, note=note)
        if not console.is_terminal and (done == total or time.monotonic() > logged + _LOG_PERIOD):
            logged = time.monotonic()
            left = next(task for task in bars.tasks if task.id == stages[stage]).time_remaining
            count = f"{done}/{total}" if total else str(done)
            parts = [count, note, left and f"up to {timedelta(seconds=round(left))} left"]
            print(f"{stage}: {', '.join(str(part) for part in parts if part)}", file=sys.stderr)

    with redirect_stdout(sys.stderr), bars:
        yield report


def present(as_json: bool, data: Mapping[str, Any], *parts: Any) -> None:
    from actionschema import storage

    if as_json:
        print(storage.encode(data))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 140
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, str))
