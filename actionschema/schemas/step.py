"""One arrow of a schema: the state to reach, and the ways to reach it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from actionschema.errors import SchemaError, require_count
from actionschema.schemas.actions import Action, as_action

if TYPE_CHECKING:
    from actionschema.schemas.schema import Schema

START = "start"
VERDICT = "verdict"  # the name under which the task's success test is recorded


class Nestable:
    """Marks `Schema` as something that a step can hold, without importing it here."""


class Step:
    """Reach `state` by `action`, or by one of several named alternatives.

    state: the abstract state to reach. With several, the action's `Outcome.state` says which.
    after: the state that this step leaves from; by default, the one that the last step reaches.
    name: the step's name in parameter paths; by default, its first state.
    check: `check(world)` must also hold afterwards. It returns a bool or an `Outcome`.
    recover: an action to run after a failure, before choosing again, up to `retries` times.
    """

    def __init__(
        self,
        state: str | Sequence[str],
        action: Any,
        *,
        after: str | None = None,
        name: str | None = None,
        check: Callable[[Any], Any] | None = None,
        recover: Any = None,
        retries: int | None = None,
    ) -> None:
        self.states = tuple(state) if isinstance(state, tuple | list) else (state,)
        if not self.states or len(set(self.states)) < len(self.states):
            raise SchemaError(f"A step needs one or more distinct states, not {state!r}.")
        self.name = self.states[0] if name is None else name
        for label in (*self.states, self.name):
            require_name(label, "state or step")
            if label in (START, VERDICT):
                raise SchemaError(f"The name {label!r} is reserved. Choose another.")
        where = f"Step {self.name!r}"
        if check is not None and not callable(check):
            raise SchemaError(f"{where}: check must be a function of the world, not {check!r}.")
        self.after, self.check = after, check
        self.alternatives = _alternatives(action, where)
        self.recover = None if recover is None else _recovery(recover, where)
        if recover is None and retries is not None:
            raise SchemaError(f"{where} has retries but no way to recover. Add recover=.")
        allowed = 1 if retries is None else require_count("retries", retries)
        self.retries = 0 if recover is None else allowed

    def with_alternatives(self, alternatives: dict[str | None, Action | Schema]) -> Step:
        narrowed = copy.copy(self)
        narrowed.alternatives = alternatives
        return narrowed


def require_name(name: object, kind: str) -> None:
    if not isinstance(name, str) or not name.strip() or "." in name:
        raise SchemaError(
            f"{name!r} cannot name a {kind}. Use text without dots, which separate the parts of "
            "a parameter's path."
        )


def _alternatives(action: Any, where: str) -> dict[str | None, Action | Schema]:
    """Keyed by name, or by None where the step has a single unnamed action."""
    if not isinstance(action, Mapping):
        return {None: _runnable(action, where)}
    if not action:
        raise SchemaError(f"{where} has no alternatives. Give it at least one.")
    for name in action:
        require_name(name, "alternative")
    return {name: _runnable(item, f"{where}, {name!r},") for name, item in action.items()}


def _runnable(candidate: Any, where: str) -> Any:
    return candidate if isinstance(candidate, Nestable) else as_action(candidate, where)


def _recovery(candidate: Any, where: str) -> Action:
    if isinstance(candidate, Nestable | Mapping):
        raise SchemaError(f"{where}: a recovery is a single action. Write it as a function.")
    recovery = as_action(candidate, f"{where}'s recovery")
    if recovery.parameters:
        raise SchemaError(
            f"{where}: a recovery is not learned. Give plain values for "
            f"{', '.join(recovery.parameters)}."
        )
    return recovery
