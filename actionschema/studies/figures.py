"""Figures as SVG text. They use no pyplot, so they need no display and leave no state behind."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from actionschema import storage
from actionschema.errors import InputError, unknown

if TYPE_CHECKING:
    from actionschema.studies.comparison import Comparison

_FORMATS = ("svg", "png", "pdf")
_STYLE = {
    "text.parse_math": False,  # names are the user's text
    "svg.fonttype": "none",
    "svg.hashsalt": "actionschema",
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
}


@contextmanager
def styled(width: float, height: float) -> Iterator[Figure]:
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        yield Figure((width, height), layout="constrained")


def encoded(figure: Figure, format: str) -> bytes:
    content = io.BytesIO()
    unstamped = dict.fromkeys(["Date", "Creator", "Type", "Format"]) if format == "svg" else None
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure.savefig(content, format=format, dpi=150, metadata=unstamped)
    return content.getvalue()


def as_svg(figure: Figure) -> str:
    """To stand inside an HTML page."""
    text = encoded(figure, "svg").decode()
    return text[text.index("<svg") :]


def save(figure: Figure, path: Path) -> None:
    format = path.suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise InputError(unknown("image format", format, _FORMATS))
    storage.write_bytes(path, encoded(figure, format))


def success_bars(comparison: Comparison) -> str:
    methods = comparison.methods
    with styled(6.4, 0.8 + 0.42 * len(methods)) as figure:
        axes = figure.subplots()
        for row, result in enumerate(methods.values()):
            axes.barh(row, result.success, color=f"C{row}", height=0.6)
            axes.hlines(row, *result.interval, color="black")
        axes.set_yticks(range(len(methods)), list(methods))
        axes.set(xlim=(0, 1), xlabel="Success, with its 95% interval")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.invert_yaxis()
        return as_svg(figure)


def learning_curves(comparison: Comparison) -> str | None:
    """Success during training against robot time; None if nothing was trained."""
    with styled(6.4, 3.8) as figure:
        axes = figure.subplots()
        lines = {}
        for index, (name, result) in enumerate(comparison.methods.items()):
            for training in (seed.training for seed in result.seeds if seed.training.curve):
                seconds, success = zip(*training.curve, strict=True)
                timed = seconds[-1] > 0
                spent = [s / 60 for s in seconds] if timed else range(1, len(seconds) + 1)
                (lines[name],) = axes.plot(spent, success, color=f"C{index}", alpha=0.85)
        if not lines:
            return None
        label = "Minutes of robot time" if timed else "Trials"
        axes.set(xscale="log", xlabel=label, ylabel="Success in training", ylim=(-0.02, 1.02))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(FuncFormatter(lambda value, _: ""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=3)
        return as_svg(figure)
