"""A learner's knowledge, put to work."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionschema.errors import InputError, require_number, unknown
from actionschema.geometry import Array
from actionschema.learners.attempt import Attempt, one_thread
from actionschema.learners.knowledge import Knowledge
from actionschema.learners.search import Search, random_search
from actionschema.schemas import Episode, Schema
from actionschema.schemas.episode import format_value
from actionschema.schemas.options import Option
from actionschema.schemas.parameters import Value
from actionschema.schemas.step import START
from actionschema.schemas.trials import Stream, Trial

_UNFAMILIAR = 0.5  # of the span of a context value, from the nearest trial


@dataclass(frozen=True)
class Recommendation:
    choices: Mapping[str, Value]  # by path, for every step that the plan can reach
    probability: float  # that the whole plan succeeds
    plausible: tuple[float, float]  # with every step's model at its worst, then at its best
    familiar: bool  # whether some trial had a context like this one

    def __str__(self) -> str:
        chosen = ", ".join(f"{path}={format_value(value)}" for path, value in self.choices.items())
        low, high = self.plausible
        warning = "" if self.familiar else "; unlike any context seen"
        return f"{chosen}: {self.probability:.0%} ({low:.0%} to {high:.0%}){warning}"


@dataclass(frozen=True, eq=False, repr=False)
class FrozenLearner:
    """Made by `Learner.freeze`. The same context always gets the same decision."""

    knowledge: Knowledge
    search: Search
    seed: int
    contexts: Sequence[Mapping[str, float]]
    min_probability: float = 0.0
    familiar_only: bool = False

    def __post_init__(self) -> None:
        require_number("min_probability", self.min_probability, at_least=0, at_most=1)

    @property
    def schema(self) -> Schema:
        return self.knowledge.schema

    def run(self, world: Any, context: Mapping[str, float] | None = None) -> Episode:
        return self._attempt(context).run(world)

    def play(self, trial: Trial, index: int = 0) -> Episode:
        # The random baseline draws anew for each scene; any real search is repeatable.
        draw = index if self.search is random_search else 0
        return self._attempt(None, draw).play(trial)

    def recommend(self, context: Mapping[str, float] | None = None) -> Recommendation:
        names = self._seen[0]
        for name in (context or {}).keys() - names if names else ():
            raise InputError(unknown("context value", name, names))
        attempt = self._attempt(context)
        choices: dict[str, Value] = {}
        with one_thread():
            pending = [START]
            while pending:
                if options := self.schema.options(pending.pop(0)):
                    option = attempt.planned_option(options)
                    choices |= attempt.planned(option)
                    pending += [successor.state for successor in option.successors.values()]
            plausible = (attempt.prospect("pessimistic"), attempt.prospect("optimistic"))
            familiar = self._stranger(attempt.runner.context) is None
            return Recommendation(choices, attempt.prospect(), plausible, familiar)

    def _attempt(self, context: Mapping[str, float] | None, draw: int = 0) -> Attempt:
        rng = Stream.DECISIONS.generator(self.seed, 0, draw)
        wary = self.min_probability > 0 or self.familiar_only
        objection = self._objection if wary else None
        return Attempt(self.knowledge, self.search, "cautious", rng, context, objection)

    def _objection(self, attempt: Attempt, option: Option) -> str | None:
        if self.familiar_only and (stranger := self._stranger(attempt.runner.context)):
            return stranger
        # A first look comes before any verdict on the odds, which depend on what it sees.
        looks = self.knowledge.reports_context(option) and not option.paths
        if not looks and (chance := attempt.prospect()) < self.min_probability:
            return f"the chance of success is {chance:.0%}, under {self.min_probability:.0%}"
        return None

    @functools.cached_property
    def _seen(self) -> tuple[list[str], Array]:
        names = sorted({name for context in self.contexts for name in context})
        rows = [[context.get(name, np.nan) for name in names] for context in self.contexts]
        return names, np.array(rows, dtype=float).reshape(len(rows), len(names))

    def _stranger(self, context: Mapping[str, float]) -> str | None:
        """What makes a context unlike every one seen, if anything does."""
        if not context:
            return None
        names, table = self._seen
        for name in context.keys() - names:
            return f"no trial reported {name}"
        seen = table[:, [names.index(name) for name in context]]
        low, high = np.nanmin(seen, axis=0), np.nanmax(seen, axis=0)
        # A value that hardly varied may still differ by a little, as sensors do.
        spans = np.maximum(high - low, 0.04 * np.abs(high) + 1e-12)
        gaps = np.nan_to_num(np.abs(seen - list(context.values())) / spans, nan=np.inf)
        nearest = gaps[gaps.max(axis=1).argmin()]
        if nearest.max() <= _UNFAMILIAR:
            return None
        name = list(context)[nearest.argmax()]
        return f"{name} = {context[name]:.3g} is unlike any trial so far"
