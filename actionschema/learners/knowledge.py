"""All the success models of one schema, and what each of them is shown."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.models.evidence import (
    CONTEXT,
    EARLIER,
    FAILED,
    OWN,
    Estimate,
    Observation,
    SuccessModel,
)
from actionschema.schemas import Episode, Runner, Schema, StepRecord
from actionschema.schemas.options import Option
from actionschema.schemas.parameters import Parameter, Value
from actionschema.schemas.step import VERDICT

ModelFactory = Callable[[Mapping[str, Parameter]], SuccessModel]
Units = Mapping[str, Any]  # by path: a parameter's position in its range, or one for each plan
_PATIENCE = 3  # failed episodes


class _Place:
    """A step as its model knows it. Steps of one nested schema share a place wherever it is used.

    Its model sees the context and every choice so far, which is how an early choice gets the
    credit for a late success.
    """

    def __init__(self, local_path: str, make_model: ModelFactory) -> None:
        self._local_path, self._make_model = local_path, make_model
        self.parameters: dict[str, Parameter] = {}  # by input name
        self.success = make_model(self.parameters)
        self.branches: dict[str, SuccessModel] = {}
        self.observed = 0
        self.failures_when_tried = 0  # of whole episodes, when this step last ran
        self.reports_context = False

    def add_use(self, scope: str, parameters: Mapping[str, Parameter], branches: list[str]) -> None:
        for path, parameter in parameters.items():
            self.parameters[self.input_name(scope, path)] = parameter
            self.parameters[FAILED + _localized(scope, path)] = parameter
        for state in branches:
            self.branches.setdefault(state, self._make_model(self.parameters))

    def input_name(self, scope: str, path: str) -> str:
        local = _localized(scope, path)
        return (OWN if local.startswith(f"{self._local_path}.") else EARLIER) + local

    def units(self, named: Mapping[str, Value]) -> dict[str, float]:
        """Choices that this schema does not have, as in another run's trials, are left out."""
        return {
            name: self.parameters[name].unit_of(value)
            for name, value in named.items()
            if name in self.parameters
        }


def _localized(scope: str, path: str) -> str:
    return path.removeprefix(scope) if path.startswith(scope) else f"^{path}"


class Knowledge:
    def __init__(self, schema: Schema, make_model: ModelFactory, use_context: bool) -> None:
        self.schema, self.use_context = schema, use_context
        self.parameters = schema.unfolded.parameters
        self.paths = list(self.parameters)
        self._places = {(schema.name, VERDICT): _Place(VERDICT, make_model)}
        self._places[schema.name, VERDICT].add_use("", self.parameters, [])
        for option in schema.unfolded.all_options():
            key = (option.schema, option.path.removeprefix(option.scope))
            if key not in self._places:
                self._places[key] = _Place(key[1], make_model)
            branches = list(option.successors) if len(option.successors) > 1 else []
            self._places[key].add_use(option.scope, self.parameters, branches)
        self._failures = 0
        # Whole plans, as rows of units, near which new candidates are drawn.
        self.successes: deque[Array] = deque(maxlen=64)
        self.latest: deque[Array] = deque(maxlen=32)

    def absorb(self, episode: Episode) -> None:
        """Update every step that ran, the failed one too. Steps never reached learn nothing."""
        if episode.fault:
            return
        self._failures += not episode.succeeded
        for record in episode.steps:
            place = self._places.get((record.schema, record.action.removeprefix(record.scope)))
            if place is not None:
                self._absorb_step(place, record)
        plan = np.array([self._unit(path, episode.choices) for path in self.paths])
        self.latest.append(plan)
        if episode.succeeded:
            self.successes.append(plan)

    def success(self, option: Option | None, runner: Runner, units: Units, rows: int) -> Estimate:
        """P(succ | s, a) for each of `rows` plans. The option None is the task's verdict."""
        place = self._place(option)
        if option is None and not place.observed:
            return Estimate.of(1.0, rows)
        estimate = place.success.estimate(self._inputs(option, runner, units), rows)
        if option is None or not option.selects:
            return estimate
        # An alternative that began unluckily gets another turn while the others keep failing.
        neglect = self._failures - place.failures_when_tried
        return estimate._replace(exploring=estimate.exploring ** (1 / (1 + neglect / _PATIENCE)))

    def branches(
        self, option: Option, runner: Runner, units: Units, rows: int
    ) -> dict[str, Estimate]:
        """P(s′ | succ, s, a) for each successor, not yet normalized."""
        inputs, models = self._inputs(option, runner, units), self._place(option).branches
        return {state: model.estimate(inputs, rows) for state, model in models.items()}

    def reports_context(self, option: Option) -> bool:
        return self._place(option).reports_context

    def units_of(self, choices: Mapping[str, Value]) -> dict[str, float]:
        return {path: self.parameters[path].unit_of(value) for path, value in choices.items()}

    def _unit(self, path: str, choices: Mapping[str, Value]) -> float:
        parameter = self.parameters[path]
        usable = path in choices and parameter.admits(choices[path])
        return parameter.unit_of(choices[path]) if usable else np.nan

    def _place(self, option: Option | None) -> _Place:
        if option is None:
            return self._places[self.schema.name, VERDICT]
        return self._places[option.schema, option.path.removeprefix(option.scope)]

    def _inputs(self, option: Option | None, runner: Runner, units: Units) -> dict[str, Any]:
        place, scope = self._place(option), option.scope if option else ""
        named = {place.input_name(scope, path): unit for path, unit in units.items()}
        return named | self._situation(place, scope, runner)

    def _situation(self, place: _Place, scope: str, state: Runner | StepRecord) -> dict[str, float]:
        context = state.context if self.use_context else {}
        failed = {FAILED + _localized(scope, path): value for path, value in state.failed.items()}
        count = {FAILED: min(state.failures, 3) / 2} if state.failures else {}
        return {CONTEXT + name: v for name, v in context.items()} | place.units(failed) | count

    def _absorb_step(self, place: _Place, record: StepRecord) -> None:
        choices = {**record.earlier, **record.choices}
        named = {place.input_name(record.scope, path): value for path, value in choices.items()}
        try:
            inputs = place.units(named) | self._situation(place, record.scope, record)
        except (TypeError, ValueError):
            return  # another run's trial, with an option that this schema no longer offers
        outcome = record.outcome
        place.observed += 1
        place.failures_when_tried = self._failures
        place.reports_context |= bool(outcome.context)
        place.success.observe(
            Observation(inputs, outcome.succeeded, outcome.margin, record.probability)
        )
        for state, model in place.branches.items() if outcome.succeeded else ():
            model.observe(Observation(inputs, outcome.state == state, None, None))
