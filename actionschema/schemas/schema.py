"""The action schema ⟨S′, A′, π′, T′⟩ of Platt, Grupen and Fagg, equations 1 to 9."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

import networkx as nx

from actionschema.errors import SchemaError, unknown
from actionschema.schemas.options import Option, Unfolding
from actionschema.schemas.parameters import Parameter, Value
from actionschema.schemas.step import START, Nestable, Step, require_name

# Nested ones are included. A learner's work grows with each of them.
LIMITS = {
    "steps": 200,
    "actions": 1000,
    "open choices": 1000,
    "levels of nesting": 20,
    "routes through its branches": 1000,
}


class Schema(Nestable):
    """The shape of a task. A broken one is refused here, before it can run."""

    def __init__(self, name: str, *steps: Step) -> None:
        if not isinstance(name, str):
            raise SchemaError('A schema starts with its name: Schema("pick", Step(...), ...).')
        require_name(name, "schema")
        if not steps or not all(isinstance(step, Step) for step in steps):
            raise SchemaError(f"Schema {name!r} needs one or more Steps, passed one by one.")
        self.name, self.steps = name, steps
        items = [item for step in steps for item in step.alternatives.values()]
        nested = [item for item in items if isinstance(item, Schema)]
        self._sizes: dict[str, int] = {}
        self._measured("steps", len(steps) + sum(inner._sizes["steps"] for inner in nested))
        self._measured("actions", len(items) + sum(inner._sizes["actions"] - 1 for inner in nested))
        depths = (inner._sizes["levels of nesting"] + 1 for inner in nested)
        self._measured("levels of nesting", max(depths, default=0))
        self.step_from = _link(steps)
        self.graph = _checked_graph(self.step_from)
        self.pinned: dict[str, Value] = {}
        self.unfolded = Unfolding(self)
        self._measured("open choices", len(self.unfolded.parameters))
        self._measured("routes through its branches", self.unfolded.routes())

    def _measured(self, what: str, count: int) -> None:
        self._sizes[what] = count
        if count > LIMITS[what]:
            raise SchemaError(
                f"Schema {self.name!r} has {count} {what}, nested ones included, and the limit is "
                f"{LIMITS[what]}. Split it into schemas that run one after another."
            )

    @property
    def states(self) -> tuple[str, ...]:
        """S′, each state before its successors."""
        return tuple(nx.topological_sort(self.graph))

    @property
    def final_states(self) -> tuple[str, ...]:
        return tuple(state for state in self.states if state not in self.step_from)

    @property
    def policy(self) -> dict[str, str]:
        """π′: the abstract action, named as its step is, to take in each state."""
        return {state: step.name for state, step in self.step_from.items()}

    @property
    def transitions(self) -> dict[tuple[str, str], tuple[str, ...]]:
        """T′: the states in which each abstract action may end."""
        return {(state, step.name): step.states for state, step in self.step_from.items()}

    @property
    def parameters(self) -> dict[str, Parameter]:
        """Every open choice by its path. A step with alternatives is a `Choice` of their names."""
        unfolded = self.unfolded
        live = {path for option in unfolded.all_options() for path in option.paths}
        return {
            path: parameter
            for path, parameter in unfolded.parameters.items()
            if path in live and path not in unfolded.pinned
        }

    def options(self, state: str) -> list[Option]:
        """B(s) = g⁻¹(π′(f(s))): the concrete actions that the policy allows in a state."""
        if state not in self.unfolded.options:
            raise SchemaError(unknown("state", state, self.unfolded.options))
        return self.unfolded.options[state]

    def abstract_state(self, state: str) -> str:
        """f: a state inside a nested schema counts as the state that its step left from."""
        if "." not in state:
            return state
        name = state.partition(".")[0]
        return next(source for source, step in self.step_from.items() if step.name == name)

    def abstract_action(self, option: Option) -> str:
        """g: the abstract action that a concrete one instantiates."""
        return option.path.partition(".")[0]

    def fix(self, choices: Mapping[str, Value] | None = None, /, **named: Value) -> Schema:
        """A copy with choices pinned by path: `fix({"reached.aligned.angle": 1.5})`."""
        fixed = copy.copy(self)
        fixed.pinned = {**self.pinned, **(choices or {}), **named}
        known = self.unfolded.parameters
        for path, value in fixed.pinned.items():
            if path not in known:
                raise SchemaError(unknown("choice", path, known))
            if not known[path].admits(value):
                raise SchemaError(f"Cannot fix {path} at {value!r}. Pick from {known[path]}.")
        fixed.unfolded = Unfolding(fixed)
        return fixed

    def structure(self) -> dict[str, Any]:
        """The schema as plain data: what a run stores to draw it, and to notice a change."""
        steps = {
            step.name: {
                "after": source,
                "states": list(step.states),
                "checked": step.check is not None,
                "recover": repr(step.recover) if step.recover else None,
                "retries": step.retries,
                "alternatives": {
                    name or "": item.structure() if isinstance(item, Schema) else repr(item)
                    for name, item in step.alternatives.items()
                },
            }
            for source, step in self.step_from.items()
        }
        return {"name": self.name, "steps": steps, "pinned": dict(self.pinned)}

    def __repr__(self) -> str:
        return f"Schema({self.name!r}: {', '.join(step.name for step in self.steps)})"


def _link(steps: tuple[Step, ...]) -> dict[str, Step]:
    """The step that leaves each state."""
    step_from: dict[str, Step] = {}
    states = dict.fromkeys([START, *(state for step in steps for state in step.states)])
    previous: tuple[str, ...] = (START,)
    for step in steps:
        if any(step.name == other.name for other in step_from.values()):
            raise SchemaError(
                f"The state {step.name!r} appears twice. Rename one; if two branches should meet "
                "there, give one of the steps its own name=."
            )
        if step.after is None and len(previous) > 1:
            raise SchemaError(
                f"Step {step.name!r} follows a step that ends in one of {', '.join(previous)}. "
                "Say which with after=."
            )
        source = previous[0] if step.after is None else step.after
        if source not in states:
            raise SchemaError(
                f"Step {step.name!r} is unreachable, as no step leads to the state it starts "
                f"from. {unknown('state', source, states)}"
            )
        if source in step_from:
            raise SchemaError(
                f"Steps {step_from[source].name!r} and {step.name!r} both leave {source!r}. Make "
                "them named alternatives of one step, or change one's after=."
            )
        step_from[source], previous = step, step.states
    return step_from


def _checked_graph(step_from: Mapping[str, Step]) -> nx.DiGraph:
    graph = nx.DiGraph()
    graph.add_node(START)
    for source, step in step_from.items():
        graph.add_edges_from(((source, state) for state in step.states), action=step.name)
    # With every source reached by some step, a state is unreachable only behind a cycle.
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [source for source, _ in nx.find_cycle(graph)]
        raise SchemaError(
            f"The states {' → '.join([*cycle, cycle[0]])} form a cycle. Remove one of its steps; "
            "to try a step again, give it recover= and retries=."
        )
    return nx.freeze(graph)
