"""Plots of learning runs, as Matplotlib figures. A run is a `Learner` or a run folder."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from actionschema.errors import InputError, unknown
from actionschema.geometry import Array
from actionschema.learners import Learner
from actionschema.learners.runs import read_run
from actionschema.schemas import Choice, Episode
from actionschema.schemas.parameters import Parameter
from actionschema.studies.figures import styled

_WINDOW = 5  # trials


def _trials(runs: Any) -> list[list[Episode]]:
    listed = [runs] if isinstance(runs, Learner | str | os.PathLike) else list(runs)
    trials = [(run if isinstance(run, Learner) else read_run(run)).trials for run in listed]
    if not trials or not all(trials):
        raise InputError("There is nothing to plot until every run has a trial.")
    return trials


def _table(rows: Sequence[Sequence[float]]) -> Array:
    """A row a run, cut to the shortest."""
    return np.array([row[: min(map(len, rows))] for row in rows], dtype=float)


def learning_curves(runs: Any) -> Figure:
    """Success by trial. `runs` is one run, several seeds of one method, or those by name."""
    with styled(6.4, 3.6) as figure:
        axes = figure.subplots()
        lines = {}
        for name, seeds in (runs if isinstance(runs, Mapping) else {"": runs}).items():
            rate = _table([[trial.succeeded for trial in run] for run in _trials(seeds)]).mean(
                axis=0
            )
            recent = [rate[max(i + 1 - _WINDOW, 0) : i + 1].mean() for i in range(len(rate))]
            (lines[name],) = axes.plot(np.arange(len(rate)) + 1, recent)
        axes.set(xlabel="Trial", ylabel=f"Success, last {_WINDOW} trials", ylim=(-0.02, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        if any(lines):
            axes.legend(lines.values(), lines.keys(), loc="lower right")
        return figure


def measurements(runs: Any, name: str) -> Array:
    """One of the outcomes' `measurements`: a row a run, NaN for a trial that did not get so far."""
    found = [
        [
            {k: v for step in trial.steps[::-1] for k, v in step.outcome.measurements.items()}
            for trial in run
        ]
        for run in _trials(runs)
    ]
    names = sorted({key for run in found for trial in run for key in trial})
    if name not in names:
        raise InputError(unknown("measurement", name, names))
    return _table([[trial.get(name, np.nan) for trial in run] for run in found])


def measurement_curve(runs: Any, name: str = "moment residual") -> Figure:
    """The median of a measurement by trial, and each run's own: Platt's figure 3."""
    table = measurements(runs, name)
    trials = np.arange(table.shape[1]) + 1
    with styled(6.4, 3.6) as figure:
        axes = figure.subplots()
        axes.plot(trials, table.T, ".", color="C0", alpha=0.35)
        axes.plot(trials, np.ma.median(np.ma.masked_invalid(table), axis=0), color="C0")
        axes.set(xlabel="Trial", ylabel=f"{name} (line: median)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return figure


def success_map(
    learner: Learner, x: str, y: str, contexts: Mapping[str, Mapping[str, float]] | None = None
) -> Figure:
    """Predicted success over two parameters, above how unsure that is: Platt's figure 4.

    There is a column for each named context; by default, for each group of `explain()`.
    """
    if contexts is None:
        contexts = {finding.group: finding.context for finding in learner.explain().findings}
    if not contexts:
        raise InputError("There is nothing to plot until the learner has a trial.")
    with styled(1.4 + 3.2 * len(contexts), 6) as figure:
        grid = figure.subplots(2, len(contexts), sharex=True, sharey=True, squeeze=False)
        for column, (title, context) in zip(grid.T, contexts.items(), strict=True):
            found = learner.landscape(x, y, context)
            layers = {"viridis": found.probability, "Greys": found.optimistic - found.pessimistic}
            images = []
            for axes, (colours, values) in zip(column, layers.items(), strict=True):
                images.append(
                    axes.imshow(
                        values, colours, vmin=0, vmax=1, origin="lower", extent=(0, 1, 0, 1)
                    )
                )
                axes.grid(False)
            _mark_trials(column[0], learner, x, y, title)
            column[0].set_title(title)
            column[1].set_xlabel(x)
            column[1].set_xticks(*_ticks(learner.schema.parameters[x]))
        for row, image, label in zip(
            grid, images, ("Predicted success", "Uncertainty"), strict=True
        ):
            row[0].set_ylabel(y)
            row[0].set_yticks(*_ticks(learner.schema.parameters[y]))
            figure.colorbar(image, ax=row, label=label, format=PercentFormatter(1))
        return figure


def _mark_trials(axes: Axes, learner: Learner, x: str, y: str, kind: str) -> None:
    """Dots succeeded and crosses failed. Trials are shown where their scene's label is `kind`."""
    parameters = learner.schema.parameters
    for trial in learner.trials:
        if {x, y} <= trial.choices.keys() and (trial.kind == kind or not trial.context):
            place = [parameters[path].unit_of(trial.choices[path]) for path in (x, y)]
            style = {"marker": "o", "color": "white", "mec": "black"}
            failed = {"marker": "x", "color": "red"}
            axes.plot(*place, clip_on=False, markersize=5, **(style if trial.succeeded else failed))  # type: ignore[arg-type]


def _ticks(parameter: Parameter) -> tuple[list[float], list[str]]:
    if isinstance(parameter, Choice):
        return [parameter.unit_of(v) for v in parameter.options], list(map(str, parameter.options))
    return [0, 0.5, 1], [f"{parameter.value_at(unit):.3g}" for unit in (0, 0.5, 1)]
