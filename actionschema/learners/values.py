"""Equation 13: the probability that a plan succeeds from here to the end."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.knowledge import Knowledge
from actionschema.schemas import Runner
from actionschema.schemas.options import Option
from actionschema.schemas.parameters import Choice

Attitude = Literal["probability", "optimistic", "pessimistic", "exploring", "cautious"]
_RETRY_DISCOUNT = 0.6  # on repeating exactly what has just failed, until data says more
_SAME_CHOICE = 0.15  # of a range


class PlanValues:
    """A plan is a row with a unit value for every choice of the schema, taken or not.

    So the best of many plans is equation 13's nested maximum, over those samples.
    """

    def __init__(self, knowledge: Knowledge, runner: Runner, attitude: Attitude) -> None:
        self._knowledge, self._runner, self._attitude = knowledge, runner, attitude
        self._columns = {path: index for index, path in enumerate(knowledge.paths)}
        self._chosen = knowledge.units_of(runner.choices)

    def __call__(self, plans: Array) -> Array:
        values = self._value(self._runner.options, plans, np.zeros(plans.shape, bool))
        failed = self._knowledge.units_of(self._runner.failed)
        if failed and self._runner.failed.keys().isdisjoint(self._chosen):
            columns = [self._columns[path] for path in failed]
            gaps = ((plans[:, columns] - list(failed.values())) ** 2).sum(axis=1)
            values *= 1 - (1 - _RETRY_DISCOUNT) * np.exp(-gaps / (2 * _SAME_CHOICE**2))
        return values

    def first_step(self, plans: Array) -> Array:
        """P(succ | s, a) of the next step alone."""
        chances = np.zeros(len(plans))
        for option in self._runner.options:
            rows = self.takes(option, plans)
            if rows.any():
                taken = self._taking(option, np.zeros(plans[rows].shape, bool))
                chances[rows] = self._chance(option, plans[rows], taken, "probability")
        return chances

    def takes(self, option: Option, plans: Array) -> Array:
        rows = np.ones(len(plans), bool)
        for path, name in option.selects.items():
            choice = self._knowledge.parameters[path]
            if isinstance(choice, Choice):
                picked = (plans[:, self._columns[path]] * len(choice.options)).astype(int)
                rows &= picked == choice.options.index(name)
        return rows

    def _value(self, options: list[Option], plans: Array, taken: Array) -> Array:
        """`taken` marks the choices that each plan has made on its way here."""
        if not options:
            return self._chance(None, plans, taken, self._attitude)
        values, taken = np.zeros(len(plans)), taken.copy()
        onward: dict[str, Array] = {}
        for option in options:
            rows = self.takes(option, plans)
            if not rows.any():
                continue
            taken[rows] = self._taking(option, taken[rows])
            values[rows] = self._chance(option, plans[rows], taken[rows], self._attitude)
            if len(option.successors) > 1:
                values[rows] *= self._expectation(option, plans[rows], taken[rows])
            else:
                (successor,) = option.successors.values()
                onward[successor.state] = onward.get(successor.state, False) | rows
        for state, rows in onward.items():
            following = self._knowledge.schema.options(state)
            values[rows] *= self._value(following, plans[rows], taken[rows])
        return values

    def _expectation(self, option: Option, plans: Array, taken: Array) -> Array:
        """The general form: each successor's value, weighted by the chance of ending there."""
        knowledge = self._knowledge
        odds = knowledge.branches(option, self._runner, self._units(plans, taken), len(plans))
        following = [knowledge.schema.options(option.successors[name].state) for name in odds]
        values = np.array([self._value(options, plans, taken) for options in following])
        shares = np.array([estimate.probability for estimate in odds.values()]) + 1e-12
        shares /= shares.sum(axis=0)
        if self._attitude in ("optimistic", "exploring"):
            # The best successor gets as much weight as is plausible, then the next best.
            order = np.argsort(-values, axis=0)
            most = np.maximum(
                shares, [getattr(estimate, self._attitude) for estimate in odds.values()]
            )
            filled = np.minimum(np.take_along_axis(most, order, axis=0).cumsum(axis=0), 1)
            shares = np.diff(filled, axis=0, prepend=0)
            values = np.take_along_axis(values, order, axis=0)
        return (shares * values).sum(axis=0)

    def _taking(self, option: Option, taken: Array) -> Array:
        taken[:, [self._columns[path] for path in option.paths]] = True
        return taken

    def _units(self, plans: Array, taken: Array) -> Mapping[str, float | Array]:
        paths = self._knowledge.paths
        planned = {
            paths[column]: np.where(taken[:, column], plans[:, column], np.nan)
            for column in np.flatnonzero(taken.any(axis=0))
        }
        return {**self._chosen, **planned}

    def _chance(
        self, option: Option | None, plans: Array, taken: Array, attitude: Attitude
    ) -> Array:
        units = self._units(plans, taken)
        estimate = self._knowledge.success(option, self._runner, units, len(plans))
        return getattr(estimate, attitude)
