"""One episode's worth of decisions."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from actionschema.geometry import Array
from actionschema.learners.knowledge import Knowledge
from actionschema.learners.search import Sampler, Search
from actionschema.learners.values import Attitude, PlanValues
from actionschema.schemas import Decision, Episode, Outcome, Runner
from actionschema.schemas.actions import as_context
from actionschema.schemas.options import Option
from actionschema.schemas.parameters import Value
from actionschema.schemas.runner import perform, verify
from actionschema.schemas.trials import Trial

Objection = Callable[["Attempt", Option], str | None]

_thread_pools = functools.cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[Any]:
    """Threads only slow matrices this small, and would make results depend on the machine."""
    return _thread_pools().limit(limits=1, user_api="blas")


class Attempt:
    """Chooses again at every step, with all that has been seen since the last."""

    def __init__(
        self,
        knowledge: Knowledge,
        search: Search,
        attitude: Attitude,
        rng: np.random.Generator,
        context: Mapping[str, float] | None = None,
        objection: Objection | None = None,
    ) -> None:
        self.knowledge, self._search, self._attitude = knowledge, search, attitude
        self.runner = Runner(knowledge.schema, as_context(context or {}))
        self._sampler, self._objection = Sampler(knowledge, rng), objection
        self._plan: Array | None = None

    def decide(self) -> Decision | None:
        """The next thing to do, or None when the episode is over."""
        runner = self.runner
        if runner.finished:
            return None
        if recovery := runner.recovery_decision():
            return recovery
        with one_thread():
            option = self._choose()
            if self._objection and (reason := self._objection(self, option)):
                runner.decline(reason)
                return None
            choices = self.planned(option)
            return runner.decide(option, choices, self._chance(option, choices))

    def run(self, world: Any, judge: Callable[[], Outcome | None] = lambda: None) -> Episode:
        verify(self.knowledge.schema, world)
        while decision := self.decide():
            self.runner.advance(decision, perform(decision, world))
        return self.conclude(judge())

    def play(self, trial: Trial) -> Episode:
        self.runner.clock = lambda: trial.seconds
        return self.run(trial.world, trial.judge)

    def conclude(self, verdict: Outcome | None = None) -> Episode:
        judged = verdict is not None and self.runner.stopped is None
        with one_thread():
            return self.runner.conclude(verdict, self._chance(None, {}) if judged else None)

    def plan(self, again: bool = False) -> Array:
        """The best row of units found for the rest of the episode."""
        if again or self._plan is None:
            values = PlanValues(self.knowledge, self.runner, self._attitude)
            self._plan = self._search(values, self._sampler, self._plan)
        return self._plan

    def prospect(self, attitude: Attitude = "probability") -> float:
        """P*(a | s): that the plan succeeds from here to the end."""
        return float(PlanValues(self.knowledge, self.runner, attitude)(self.plan()[None])[0])

    def planned_option(self, options: list[Option]) -> Option:
        values = PlanValues(self.knowledge, self.runner, self._attitude)
        return next(option for option in options if values.takes(option, self.plan()[None])[0])

    def planned(self, option: Option) -> dict[str, Value]:
        knowledge = self.knowledge
        choices = {**option.selects, **knowledge.schema.unfolded.pinned}
        return {
            path: choices[path]
            if path in choices
            else knowledge.parameters[path].value_at(self.plan()[knowledge.paths.index(path)])
            for path in option.paths
        }

    def _choose(self) -> Option:
        options, pinned = self.runner.options, self.knowledge.schema.unfolded.pinned
        if len(options) == 1 and options[0].parameters.keys() <= pinned.keys():
            if self._objection:
                self.plan(again=True)
            return options[0]
        self.plan(again=True)
        return self.planned_option(options)

    def _chance(self, option: Option | None, choices: Mapping[str, Value]) -> float:
        units = self.knowledge.units_of({**self.runner.choices, **choices})
        return float(self.knowledge.success(option, self.runner, units, 1).probability[0])
