"""Unfolds alternatives and nested schemas into one graph of concrete actions."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from actionschema.errors import SchemaError, unknown
from actionschema.schemas.actions import Action
from actionschema.schemas.parameters import Choice, Parameter, Value
from actionschema.schemas.step import START, Step

if TYPE_CHECKING:
    from actionschema.schemas.schema import Schema


class Successor(NamedTuple):
    state: str
    checks: tuple[Callable[[Any], Any], ...] = ()  # of every step that this transition completes


class Recovery(NamedTuple):
    step: str  # its path
    source: str  # the state to choose again from
    action: Action
    retries: int


@dataclass(frozen=True, eq=False)
class Option:
    """A concrete action, with its parameters still open."""

    path: str  # such as "reached.aligned"
    action: Action
    selects: Mapping[str, str]  # the alternative that taking this option picks, by step path
    parameters: Mapping[str, Parameter]  # by full path
    successors: Mapping[str, Successor]  # by the name that `Outcome.state` gives
    recoveries: tuple[Recovery, ...]  # innermost first
    schema: str  # the name of the schema that it is written in
    scope: str  # the prefix of that schema's paths: "" at the top, else like "reached.pivot."

    @property
    def paths(self) -> tuple[str, ...]:
        return (*self.selects, *self.parameters)

    def bind(self, choices: Mapping[str, Value], context: Mapping[str, float]) -> Action:
        if not self.parameters:
            return self.action
        return self.action.bind(
            {
                path.removeprefix(f"{self.path}."): parameter.argument(choices[path], context)
                for path, parameter in self.parameters.items()
            }
        )


class Unfolding:
    """A schema's concrete states, by path, with the options in each. Final states have none."""

    def __init__(self, schema: Schema) -> None:
        self.options: dict[str, list[Option]] = {state: [] for state in schema.final_states}
        self.parameters: dict[str, Parameter] = {}
        self.pinned: dict[str, Value] = {}
        self._steps_by_schema: dict[str, Any] = {}
        exits = {state: Successor(state) for state in schema.final_states}
        self._add_schema(schema, "", START, exits, {}, ())
        # Alternatives that are pinned away keep their parameters, but can never be taken.
        for state, options in self.options.items():
            self.options[state] = [
                option
                for option in options
                if all(self.pinned.get(step, name) == name for step, name in option.selects.items())
            ]

    def all_options(self) -> Iterator[Option]:
        """Every option that can be reached from the start."""
        pending, seen = [START], {START}
        while pending:
            for option in self.options[pending.pop(0)]:
                yield option
                fresh = [s.state for s in option.successors.values() if s.state not in seen]
                pending += dict.fromkeys(fresh)
                seen.update(fresh)

    def routes(self) -> int:
        """The most ways that one plan can take to the end, by the states that its actions reach."""

        @functools.cache
        def onward(state: str) -> int:
            ends = ([each.state for each in o.successors.values()] for o in self.options[state])
            return max([sum(map(onward, states)) for states in ends], default=1)

        return onward(START)

    def _add_schema(
        self,
        schema: Schema,
        scope: str,
        entry: str,
        exits: Mapping[str, Successor],
        selects: Mapping[str, str],
        recoveries: tuple[Recovery, ...],
    ) -> None:
        self._require_one_meaning(schema)
        for path, value in schema.pinned.items():
            self.pinned.setdefault(scope + path, value)
        for state, step in schema.step_from.items():
            source = entry if state == START else scope + state
            successors = {name: _successor(step, scope, name, exits) for name in step.states}
            path = scope + step.name
            own = (Recovery(path, source, step.recover, step.retries),) if step.recover else ()
            if None not in step.alternatives:
                self.parameters[path] = Choice(*step.alternatives)
            for name, item in step.alternatives.items():
                picked = {**(selects if state == START else {}), **({path: name} if name else {})}
                full = f"{path}.{name}" if name else path
                if not isinstance(item, Action):
                    ends = _nested_exits(item, path, successors)
                    self._add_schema(item, f"{full}.", source, ends, picked, own + recoveries)
                    continue
                parameters = {f"{full}.{key}": value for key, value in item.parameters.items()}
                self.parameters.update(parameters)
                option = Option(
                    full, item, picked, parameters, successors, own + recoveries, schema.name, scope
                )
                self.options.setdefault(source, []).append(option)

    def _require_one_meaning(self, schema: Schema) -> None:
        steps = schema.structure()["steps"]
        if self._steps_by_schema.setdefault(schema.name, steps) != steps:
            raise SchemaError(
                f"Two different schemas are named {schema.name!r}. Rename one: schemas of one "
                "name share what they learn."
            )


def _successor(step: Step, scope: str, state: str, exits: Mapping[str, Successor]) -> Successor:
    target = exits.get(state, Successor(scope + state))
    return Successor(target.state, ((step.check,) if step.check else ()) + target.checks)


def _nested_exits(
    inner: Schema, step: str, successors: Mapping[str, Successor]
) -> dict[str, Successor]:
    if len(successors) == 1:
        return dict.fromkeys(inner.final_states, *successors.values())
    for state in inner.final_states:
        if state not in successors:
            raise SchemaError(
                f"Step {step!r} branches, so {inner.name!r} must end in its states. "
                + unknown("state", state, successors)
            )
    return {state: successors[state] for state in inner.final_states}
