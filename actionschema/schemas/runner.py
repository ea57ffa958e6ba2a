"""Walks a schema one step at a time: a decision out, an outcome in."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from actionschema.errors import InputError, SchemaError, unknown
from actionschema.schemas.actions import Action, Outcome, as_outcome
from actionschema.schemas.episode import Episode, StepRecord
from actionschema.schemas.options import Option, Recovery, Successor
from actionschema.schemas.parameters import Value
from actionschema.schemas.schema import Schema
from actionschema.schemas.step import START, VERDICT


@dataclass(frozen=True)
class Decision:
    """What to do next."""

    path: str  # such as "reached.aligned", or "grasped.recover"
    action: Action  # with every parameter filled in
    choices: Mapping[str, Value] = field(default_factory=dict)
    probability: float | None = None  # that this step succeeds
    option: Option | None = None  # None for a recovery


class Runner:
    """One episode in progress. Its state, context and choices are the concrete state s."""

    def __init__(self, schema: Schema, context: Mapping[str, float] | None = None) -> None:
        self.schema = schema
        self.state = START
        self.context: dict[str, float] = dict(context or {})
        self.choices: dict[str, Value] = {}
        self.failed: dict[str, Value] = {}
        self.records: list[StepRecord] = []
        self.recovery: Recovery | None = None  # due before the next choice
        self.stopped: str | None = None  # why the episode ended short of a final state
        self.declined = False
        self.clock: Callable[[], float | None] = lambda: None
        self._retries: Counter[str] = Counter()

    @property
    def options(self) -> list[Option]:
        return self.schema.options(self.state)

    @property
    def failures(self) -> int:
        return self._retries.total()

    @property
    def finished(self) -> bool:
        return self.stopped is not None or not self.options

    def decide(
        self, option: Option, choices: Mapping[str, Value], probability: float | None = None
    ) -> Decision:
        own = {path: choices[path] for path in option.paths}
        return Decision(option.path, option.bind(own, self.context), own, probability, option)

    def recovery_decision(self) -> Decision | None:
        return self.recovery and Decision(f"{self.recovery.step}.recover", self.recovery.action)

    def decline(self, reason: str) -> None:
        self.stopped, self.declined = f"declined: {reason}", True

    def advance(self, decision: Decision, outcome: Outcome) -> None:
        """Take the outcome of a decision: move on, recover, or stop."""
        if self.finished:
            raise InputError("This episode is over, so it takes no more outcomes.")
        option = decision.option
        successor = _successor(option, outcome) if option and outcome.succeeded else None
        self._record(decision.path, decision.choices, decision.probability, outcome, option)
        self.context.update(outcome.context)
        self.choices.update(decision.choices)
        self.recovery = None
        if successor:
            self.state = successor.state
        elif not outcome.succeeded and not (option and self._retry(option)):
            self.stopped = f"{decision.path}: {outcome.reason or 'failed'}"

    def conclude(self, verdict: Outcome | None = None, probability: float | None = None) -> Episode:
        """End the episode. A task's verdict outranks what the steps believed."""
        succeeded, reason = self.stopped is None, self.stopped or ""
        if verdict is not None:
            if self.stopped is None:
                self._record(VERDICT, {}, probability, verdict, None)
            succeeded = verdict.succeeded
            reason = "" if succeeded else reason or f"{VERDICT}: {verdict.reason or 'failed'}"
        return Episode(
            tuple(self.records),
            succeeded,
            reason,
            declined=self.declined,
            context=dict(self.context),
            choices=dict(self.choices),
        )

    def _retry(self, option: Option) -> bool:
        for recovery in option.recoveries:
            if self._retries[recovery.step] < recovery.retries:
                self._retries[recovery.step] += 1
                inside = f"{recovery.step}."
                undone = [path for path in self.choices if f"{path}.".startswith(inside)]
                self.failed = {path: self.choices.pop(path) for path in undone}
                self.recovery, self.state = recovery, recovery.source
                return True
        return False

    def _record(
        self,
        path: str,
        choices: Mapping[str, Value],
        probability: float | None,
        outcome: Outcome,
        option: Option | None,
    ) -> None:
        record = StepRecord(
            action=path,
            state=self.state,
            choices=choices,
            probability=probability,
            outcome=outcome,
            context=dict(self.context),
            earlier=dict(self.choices),
            failed=self.failed,
            failures=self.failures,
            schema=option.schema if option else self.schema.name,
            scope=option.scope if option else "",
            ended=self.clock(),
        )
        self.records.append(record)


def verify(schema: Schema, world: Any) -> None:
    """Refuse a world in which some action could not run, before anything moves."""
    for option in schema.unfolded.all_options():
        for action in (option.action, *(recovery.action for recovery in option.recoveries)):
            action.verify(world)


def perform(decision: Decision, world: Any) -> Outcome:
    """Run the action, then the checks on the state that it must reach (equation 7)."""
    outcome = as_outcome(decision.action.run(world), decision.path)
    if not outcome.succeeded or decision.option is None:
        return outcome
    for check in _successor(decision.option, outcome).checks:
        checked = as_outcome(check(world), f"the check of {decision.path}")
        # A check's margin measures the state itself, so it replaces the action's.
        keeps_margin = checked.succeeded and checked.margin is None
        outcome = dataclasses.replace(
            outcome if checked.succeeded else checked,
            margin=outcome.margin if keeps_margin else checked.margin,
            context={**outcome.context, **checked.context},
        )
        if not outcome.succeeded:
            break
    return outcome


def run_fixed(schema: Schema, world: Any) -> Episode:
    """One episode of a schema with no open choices, which needs no learner."""
    verify(schema, world)
    runner = Runner(schema)
    while not runner.finished:
        decision = runner.recovery_decision()
        if decision is None:
            (option,) = runner.options
            decision = runner.decide(option, {**option.selects, **schema.unfolded.pinned})
        runner.advance(decision, perform(decision, world))
    return runner.conclude()


def _successor(option: Option, outcome: Outcome) -> Successor:
    if outcome.state is None and len(option.successors) == 1:
        return next(iter(option.successors.values()))
    if outcome.state is None or outcome.state not in option.successors:
        raise SchemaError(
            f"{option.path} must name the state that it reached, in Outcome(state=...). "
            + unknown("state", outcome.state, option.successors)
        )
    return option.successors[outcome.state]
