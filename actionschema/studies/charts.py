"""A comparison's figures."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullLocator, PercentFormatter

from actionschema.studies.comparison import Comparison, MethodResult
from actionschema.studies.figures import styled

_TICKS = {1: "1 s", 10: "10 s", 60: "1 min", 600: "10 min", 3600: "1 h", 36_000: "10 h"}
_TICKS |= {360_000: "100 h", 3_600_000: "1,000 h"}


def success_bars(comparison: Comparison) -> Figure:
    methods = comparison.methods
    with styled(6.4, 0.8 + 0.42 * len(methods)) as figure:
        axes = figure.subplots()
        for row, result in enumerate(methods.values()):
            axes.barh(row, result.success, color=f"C{row}", height=0.6, alpha=0.8)
            axes.hlines(row, *result.interval, color="black", clip_on=False)
            rates = [seed.evaluation.success for seed in result.seeds]
            axes.plot(rates, [row] * len(rates), "k.", clip_on=False)
        axes.set_yticks(range(len(methods)), [_shortened(name) for name in methods])
        axes.set(xlim=(0, 1), xlabel="Success: its 95% interval, and a dot for each seed")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.invert_yaxis()
        return figure


def cost_curves(comparison: Comparison) -> Figure | None:
    """Success against the robot time spent on training; None if none was."""
    if not any(result.cost("robot_seconds") for result in comparison.methods.values()):
        return None
    with styled(6.4, 4.2) as figure:
        axes, handles, labels = figure.subplots(), [], []
        for index, (name, result) in enumerate(comparison.methods.items()):
            handles.append(_draw_method(axes, result, f"C{index}"))
            labels.append(_shortened(name))
        if any(r.cost("skill_robot_seconds") for r in comparison.methods.values()):
            handles += axes.plot([], [], "D", color="grey", fillstyle="none")
            labels.append("with its skill's training")
        axes.set(xscale="log", xlabel="Robot time spent on training", ylabel="Success")
        axes.set_ylim(-0.03, 1.03)
        axes.xaxis.set_major_locator(FixedLocator(list(_TICKS)))
        axes.xaxis.set_major_formatter(lambda value, _: _TICKS[round(value)])
        axes.xaxis.set_minor_locator(NullLocator())
        low, high = axes.get_xlim()
        axes.set_xlim(min(low, high / 12), high)  # wide enough to hold a tick
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        # Matplotlib leaves out a label that begins with an underscore, unless it is set afterwards.
        legend = figure.legend(handles, ["x"] * len(labels), loc="outside upper center", ncols=3)
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        return figure


def _draw_method(axes: Any, result: MethodResult, colour: str) -> Any:
    """The mean over seeds, in a band from the worst to the best. A seed keeps its last result."""
    if skill := result.cost("skill_robot_seconds"):
        total = skill + result.cost("robot_seconds")
        axes.plot(total, result.success, "D", color=colour, fillstyle="none")
    if not result.cost("robot_seconds"):
        return axes.axhline(result.success, color=colour, linestyle=":")
    curves = [
        np.array(seed.curve or [(seed.training.robot_seconds, seed.evaluation.success)])
        .clip(1e-3)
        .T
        for seed in result.seeds
    ]
    grid = np.geomspace(max(c[0, 0] for c in curves), max(c[0, -1] for c in curves), 100)
    rates = np.array([np.interp(np.log(grid), np.log(cost), success) for cost, success in curves])
    axes.fill_between(grid, rates.min(axis=0), rates.max(axis=0), color=colour, alpha=0.13, lw=0)
    return axes.plot(grid, rates.mean(axis=0), "o-", color=colour, markevery=[-1])[0]


def _shortened(name: str) -> str:
    return name if len(name) <= 48 else f"{name[:47]}…"
