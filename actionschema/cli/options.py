"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from actionschema.errors import InputError

Seed = Annotated[int, Option(min=0, help="The same seed gives the same results.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object; progress goes to stderr.")]
Out = Annotated[
    Path | None, Option(help="The run folder. The same command resumes it. [default: under runs/]")
]
TaskName = Annotated[str | None, Option("--task", help="A built-in task, or file.py[:name].")]
PhysicsName = Annotated[
    str | None, Option("--physics", help="'default', or the ten times finer 'reference'.")
]
Workers = Annotated[int | None, Option(min=1, help="Cores to use. It changes no result.")]
Episodes = Annotated[int, Option(min=1, help="Fresh scenes to test on.")]
Trials = Annotated[int, Option(min=1, help="Trials for a schema to learn from.")]
Films = Annotated[bool, Option(help="Film a success and a failure of each method.")]
Randomize = Annotated[
    bool, Option("--randomize", help="Vary the physics over the ranges that the task declares.")
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="A scene setting, such as size=0.15,0.2,0.05 or walls=false. "
        "LOW..HIGH is drawn anew for each scene. With LOW..HIGH@START+STEP, training begins at "
        "START and widens the range as it succeeds.",
    ),
]


def _split_pair(pair: str) -> tuple[str, str]:
    key, equals, value = pair.partition("=")
    if not (key.strip() and equals and value.strip()):
        raise InputError(f"Expected KEY=VALUE, not {pair!r}.")
    return key.strip(), value.strip()


def parse_pairs(pairs: list[str] | None) -> dict[str, Any]:
    return {key: _parse_value(value) for key, value in map(_split_pair, pairs or ())}


def _parse_value(text: str) -> Any:
    from actionschema.schemas import Range, Widening

    text = text.strip()
    if "," in text:
        return tuple(_parse_value(part) for part in text.split(","))
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    match = re.fullmatch(r"(.+)\.\.(.+?)(?:@(.+)\+(.+))?", text)
    try:
        numbers = [float(part) for part in (match.groups() if match else [text]) if part]
    except ValueError:
        return text
    if len(numbers) == 4:
        return Widening(numbers[0], numbers[1], start=numbers[2], step=numbers[3])
    if match:
        return Range(numbers[0], numbers[1])
    return int(text) if text.lstrip("+-").isdigit() else numbers[0]
