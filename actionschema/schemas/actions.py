"""Actions, which take a world to an outcome."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, dataclass_transform

import numpy as np

from actionschema.errors import InputError, SchemaError, require_number, unknown
from actionschema.schemas.parameters import Parameter, fill_parameters, find_parameters


@dataclass(frozen=True)
class Outcome:
    """How an action ended.

    `margin` is signed, positive on the success side, in any unit. `context` holds named numbers
    on which later choices may depend. `state` names the successor, where a step has several.
    `measurements` are stored with the trial, and hidden from the learner.
    """

    succeeded: bool
    margin: float | None = None
    reason: str = ""
    context: Mapping[str, float] = field(default_factory=dict)
    state: str | None = None
    measurements: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.succeeded, bool | np.bool_):
            raise InputError(f"succeeded must be True or False, not {self.succeeded!r}.")
        object.__setattr__(self, "succeeded", bool(self.succeeded))
        object.__setattr__(self, "reason", str(self.reason))
        object.__setattr__(self, "context", as_context(self.context))
        object.__setattr__(self, "measurements", as_context(self.measurements))
        if self.margin is not None:
            object.__setattr__(self, "margin", require_number("margin", self.margin))


def as_context(values: Mapping[str, Any]) -> dict[str, float]:
    if not isinstance(values, Mapping):
        raise InputError(f"context must map names to numbers, not {values!r}.")
    return {
        str(name): float(value)
        if isinstance(value, bool | np.bool_)
        else require_number(f"context[{name!r}]", value)
        for name, value in values.items()
    }


def as_outcome(result: Any, source: str) -> Outcome:
    if isinstance(result, bool | np.bool_):
        return Outcome(bool(result), reason="" if result else f"{source} returned False")
    if not isinstance(result, Outcome):
        raise InputError(f"{source} returned {result!r}. Return an Outcome, True or False.")
    return result


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True, repr=False, eq=False)
class Action:
    """Subclasses are frozen dataclasses, and any of their fields may hold a parameter."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, repr=False, eq=False)(cls)

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        names = [item.name for item in dataclasses.fields(cls)]
        for name in kwargs.keys() - names:
            raise SchemaError(unknown(f"argument of {cls.__name__}", name, names))
        return super().__new__(cls)

    def run(self, world: Any) -> Outcome:
        raise NotImplementedError

    def verify(self, world: Any) -> None:
        """Raise if this action cannot work in `world`. Called before anything moves."""

    @property
    def arguments(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in dataclasses.fields(self)}

    @property
    def parameters(self) -> dict[str, Parameter]:
        return find_parameters(self.arguments)

    def bind(self, values: Mapping[str, Any]) -> Self:
        """A copy with each named parameter replaced by its value."""
        return dataclasses.replace(self, **fill_parameters(self.arguments, values))

    def __repr__(self) -> str:
        defaults = {item.name: item.default for item in dataclasses.fields(self)}
        given = {
            name: value
            for name, value in self.arguments.items()
            if describe(value) != describe(defaults[name])
        }
        return _call_text(type(self).__name__, given)


def describe(value: Any) -> str:
    """Text that is the same in every process, since it fingerprints a schema."""
    text = getattr(value, "__name__", None) or repr(value)
    return type(value).__name__ if " at 0x" in text else text


def _call_text(name: str, arguments: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={describe(item)}' for key, item in arguments.items())})"


class FunctionAction(Action):
    function: Callable[..., Any]
    keywords: dict[str, Any]

    def run(self, world: Any) -> Outcome:
        return as_outcome(self.function(world, **self.keywords), describe(self.function))

    @property
    def arguments(self) -> dict[str, Any]:
        return self.keywords

    def bind(self, values: Mapping[str, Any]) -> Self:
        return type(self)(self.function, fill_parameters(self.keywords, values))

    def __repr__(self) -> str:
        return _call_text(describe(self.function), self.keywords)


class ActionFactory:
    """What `@action` returns: call it with the function's arguments after `world`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        functools.update_wrapper(self, function)

    def __call__(self, *args: Any, **kwargs: Any) -> FunctionAction:
        signature, name = inspect.signature(self.function), describe(self.function)
        names = list(signature.parameters)[1:]
        try:
            signature.bind(None, *args, **kwargs)
        except TypeError as error:
            raise SchemaError(
                f"{name}: {error}. After the world, it takes: {', '.join(names) or 'nothing'}."
            ) from None
        # A Range given as a default is as open as one that is passed.
        defaults = {key: signature.parameters[key].default for key in names}
        keywords = {key: item for key, item in defaults.items() if find_parameters({key: item})}
        keywords.update(zip(names, args, strict=False), **kwargs)
        return FunctionAction(self.function, keywords)


def action(function: Callable[..., Any]) -> ActionFactory:
    """Make `function(world, ...) -> Outcome` usable in a step, with parameters as arguments."""
    factory = ActionFactory(function)
    if inspect.isfunction(function):
        # A decorator takes over the name by which pickle finds a function. This path leads to it
        # from either, so that a schema can be sent to a spawned process.
        vars(function)["function"] = function
        function.__qualname__ += ".function"
    return factory


def as_action(candidate: Any, where: str) -> Action:
    if isinstance(candidate, Action):
        return candidate
    if isinstance(candidate, ActionFactory | type):
        name = describe(candidate)
        raise SchemaError(f"{where} was given {name} itself. Call it: {name}(...).")
    if callable(candidate):
        return ActionFactory(candidate)()
    raise SchemaError(
        f"{where} was given {candidate!r}, which is not an action. Give a controller, a skill, "
        "a function, a schema, or a dictionary of named alternatives."
    )
