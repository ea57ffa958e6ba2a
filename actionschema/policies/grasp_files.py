"""Reads a user's grasps: a CSV table with named columns, or an N × 4 × 4 .npy array."""

import csv
import math
import re
from pathlib import Path

import numpy as np

from actionschema import storage
from actionschema.errors import InputError, require_number, unknown
from actionschema.geometry import UP, Pose, metres_in
from actionschema.policies.grasps import MOST_GRASPS, as_grasps

_COLUMNS = ("x", "y", "z", "qw", "qx", "qy", "qz")
_MOST_BYTES = 1000 * MOST_GRASPS
_FARTHEST = 2.0  # m from the object's origin


def load_grasps(path: storage.PathLike, units: str = "m", depth: float = 0.0) -> tuple[Pose, ...]:
    """Poses of the hand in the object's frame, with z along the approach and x along the opening.

    depth: how far (m) the grip point lies ahead of each pose, for a generator that gives the wrist.
    """
    file, scale = Path(path).expanduser(), metres_in(units)
    if (suffix := file.suffix.lower()) not in (".csv", ".npy"):
        raise InputError(unknown("format for grasps", suffix, (".csv", ".npy")))
    if not file.is_file():
        raise InputError(f"There is no file of grasps {file}.")
    if file.stat().st_size > _MOST_BYTES:
        raise InputError(f"{file} is too large. The limit is {MOST_GRASPS:,} grasps.")
    try:
        rows = np.load(file, "r") if suffix == ".npy" else _table(file.read_text("utf-8-sig"))
        grasps = Pose.stack(as_grasps(rows))
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (ValueError, OSError, EOFError, csv.Error) as error:
        raise InputError(f"{file}: {error}") from error
    if (farthest := scale * np.abs(grasps.position).max()) > _FARTHEST:
        raise InputError(
            f"Read in {units}, {file} has a grasp {farthest:.3g} m away. Give its units."
        )
    ahead = Pose(require_number("depth", depth) * UP, np.eye(3))
    return as_grasps(Pose(scale * grasps.position, grasps.rotation) @ ahead)


def _table(text: str) -> list[list[float]]:
    lines = text.splitlines() or [""]
    # A title or a comment may come before the heading.
    first = next((i for i, line in enumerate(lines) if re.search(r"(?i)\bq_?z\b", line)), 0)
    delimiter = max(",;\t", key=lines[first].count)
    reader = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
    rows = [(first + reader.line_num, row) for row in reader if any(map(str.strip, row))]
    names = [re.sub(r"[\s_#]", "", cell).lower() for cell in (rows[0][1] if rows else [])]
    if any(names.count(name) != 1 for name in _COLUMNS):
        raise InputError(
            f"the heading must name {', '.join(_COLUMNS)} once. It has: {', '.join(names)}."
        )
    for line, row in rows[1:]:
        if any(cell.strip() for cell in row[len(names) :]):
            raise InputError(f"line {line} has more cells than there are columns.")
    if len(rows) == 1:
        raise InputError("it has a heading, and no grasps.")
    return [
        [_number(dict(zip(names, row, strict=False)).get(n, ""), n, line) for n in _COLUMNS]
        for line, row in rows[1:]
    ]


def _number(cell: str, name: str, line: int) -> float:
    try:
        if math.isfinite(number := float(cell.replace(",", ".").replace("−", "-"))):
            return number
    except ValueError:
        pass
    raise InputError(f"line {line} has {cell!r} for {name}, which is not a finite number.")
