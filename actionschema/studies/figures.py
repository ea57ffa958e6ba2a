"""Figures as SVG text. They use no pyplot, so they need no display and leave no state behind."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from actionschema import storage
from actionschema.errors import InputError, unknown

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


def save(figure: Figure, path: Path) -> None:
    format = path.suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise InputError(unknown("image format", format, _FORMATS))
    storage.write_bytes(path, encoded(figure, format))
