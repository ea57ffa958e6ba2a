"""A comparison's tables, for the terminal, a spreadsheet and LaTeX. A heading is the first row."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from actionschema.studies.comparison import Comparison, MethodResult

Rows = list[list[str]]
_COSTS = ("episodes", "robot_seconds", "wall_seconds")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "\n": " "}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # after a row's end, these would be arguments
)


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def results(comparison: Comparison) -> Rows:
    costs = ["Episodes", "Robot time", "Wall time", f"Robot time to {comparison.target:.0%}"]
    rows = [["Method", "Success", "95% interval", *costs]]
    for name, result in comparison.methods.items():
        low, high = result.interval
        rows.append(
            [comparison.label(name), f"{result.success:.0%}", f"{100 * low:.0f}–{high:.0%}"]
        )
        rows[-1] += [*_costs(result, ""), _to_target(result, comparison.target)]
        if result.cost("skill_robot_seconds"):
            rows.append(["+ its skill", "", "", *_costs(result, "skill_"), ""])
    return rows


def _costs(result: MethodResult, prefix: str) -> list[str]:
    episodes, robot, wall = (result.cost(prefix + name) for name in _COSTS)
    return [f"{episodes:,.0f}", duration(robot), duration(wall)]


def _to_target(result: MethodResult, target: float) -> str:
    costs, median = result.costs_to_reach(target), result.cost_to_reach(target)
    missed = costs.count(math.inf)
    if missed == len(costs):
        return "never"
    never = f"never on {missed} of {len(costs)}"
    return never if median == math.inf else duration(median) + f", {never}" * bool(missed)


def by_kind(comparison: Comparison) -> Rows:
    """Empty where the scenes are all of one kind."""
    counts = {name: result.pooled.by_kind for name, result in comparison.methods.items()}
    kinds = list(next(iter(counts.values())))
    rows = [
        [name, *(f"{won / of:.0%}" for won, of in own.values())] for name, own in counts.items()
    ]
    return [["Method", *kinds], *rows] if len(kinds) > 1 else []


def pairs(comparison: Comparison) -> Rows:
    rows = [["Pair", "Points ahead", "95% interval", "Chance that it is better", "Verdict"]]
    for first, second, (mean, (low, high), chance, _), separated in comparison.pairs:
        rows.append(
            [
                f"{first} over {second}",
                f"{100 * mean:.0f}",
                f"{100 * low:+z.0f} to {100 * high:+z.0f}",
                "over 99%" if chance > 0.99 else f"{chance:.0%}",
                "better" if separated else "the data cannot separate them",
            ]
        )
    return rows if comparison.pairs else []


def for_terminal(comparison: Comparison) -> list[Any]:
    parts: list[Any] = [_rich(results(comparison))]
    if rows := by_kind(comparison):
        parts += ["", _rich(rows)]
    if close := [f"{p.first} and {p.second}" for p in comparison.pairs if not p.separated]:
        parts.append(f"\nThe data cannot separate {'; '.join(close)}.")
    return parts


def _rich(rows: Rows) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(rows[0]):
        table.add_column(Text(title), justify="right" if index else "left", overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    return table


def as_text(comparison: Comparison) -> str:
    text = io.StringIO()
    console = Console(
        file=text, width=140, color_system=None, markup=False, emoji=False, force_jupyter=False
    )
    for part in for_terminal(comparison):
        console.print(part)
    return text.getvalue().rstrip()


def as_latex(rows: Rows) -> str:
    """For the booktabs package."""
    heading, *body = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in rows)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    lines = [opening, r"\toprule", heading, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def results_csv(comparison: Comparison) -> str:
    costs = [*_COSTS, *(f"skill_{name}" for name in _COSTS)]
    heading = ["method", "success", "low", "high", *costs, "robot_seconds_to_target"]
    rows = [
        [
            comparison.label(name),
            result.success,
            *result.interval,
            *map(result.cost, costs),
            cost if (cost := result.cost_to_reach(comparison.target)) < math.inf else "never",
        ]
        for name, result in comparison.methods.items()
    ]
    return _csv([heading, *rows])


def episodes_csv(comparison: Comparison) -> str:
    heading = ["method", "seed", "episode", "kind", "succeeded", "seconds", "reason"]
    rows = [
        [name, seed, index, trial.kind, int(trial.succeeded), round(trial.seconds, 3), trial.reason]
        for name, result in comparison.methods.items()
        for seed, own in zip(comparison.seeds, result.seeds, strict=True)
        for index, trial in enumerate(own.evaluation.trials)
    ]
    return _csv([heading, *rows])


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    def inert(cell: Any) -> Any:
        """A spreadsheet would run text that begins like a formula."""
        formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
        return f"'{cell}" if formula else cell

    text = io.StringIO()
    csv.writer(text).writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue()
