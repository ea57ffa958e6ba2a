"""The open details of an action: a `Range` or a `Choice` stands where a number would."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

from actionschema.errors import InputError, SchemaError, require_number, require_positive, unknown

if TYPE_CHECKING:
    # Lets a type checker accept a parameter wherever a plain value is expected.
    _StandsForAValue = Any
else:
    _StandsForAValue = object

Value = float | int | str | bool | None


@dataclass(frozen=True)
class Range(_StandsForAValue):
    """Any number from `low` to `high`; with `per`, that many times the named context value."""

    low: float
    high: float
    per: str | None = None

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "low", require_number("A Range's low end", self.low))
            object.__setattr__(self, "high", require_number("A Range's high end", self.high))
        except InputError as error:
            raise SchemaError(str(error)) from None
        if self.low >= self.high:
            raise SchemaError(
                f"{self} is empty. Give the low end first, or a plain number for a fixed value."
            )

    def __repr__(self) -> str:
        scale = f", per={self.per!r}" if self.per else ""
        return f"Range({self.low:.6g}, {self.high:.6g}{scale})"

    def value_at(self, unit: float) -> float:
        """The value a fraction `unit` of the way through the range."""
        return min(self.low + float(unit) * (self.high - self.low), self.high)

    def unit_of(self, value: Any) -> float:
        return (value - self.low) / (self.high - self.low)

    def admits(self, value: Any) -> bool:
        return isinstance(value, Real) and self.low <= float(value) <= self.high

    def argument(self, value: Any, context: Mapping[str, float]) -> Any:
        """What the action receives for a chosen value."""
        if self.per is None:
            return value
        if self.per not in context:
            raise SchemaError(
                f"{self} scales with a context value that no earlier step reported. "
                + unknown("context value", self.per, context)
            )
        return value * context[self.per]


@dataclass(frozen=True, kw_only=True, repr=False)
class Widening(Range):
    """A task's setting that SAC begins at `start`, and opens by `step` as the policy masters it.

    For everything else, such as evaluation, it is the whole range.
    """

    start: float
    step: float

    def __post_init__(self) -> None:
        super().__post_init__()
        start = require_number("start", self.start, at_least=self.low, at_most=self.high)
        object.__setattr__(self, "start", start)
        object.__setattr__(self, "step", require_positive("step", self.step))

    def __repr__(self) -> str:
        return f"Widening({self.low:g}, {self.high:g}, start={self.start:g}, step={self.step:g})"


@dataclass(frozen=True, init=False)
class Choice(_StandsForAValue):
    """One of a few numbers, strings or booleans."""

    options: tuple[Value, ...]

    def __init__(self, *options: Value) -> None:
        plain = tuple(getattr(option, "item", lambda o=option: o)() for option in options)
        object.__setattr__(self, "options", plain)
        if not plain:
            raise SchemaError("Choice() is empty. List its options, as in Choice(10, 40).")
        for option in plain:
            if not isinstance(option, Value):
                raise SchemaError(
                    f"A Choice holds numbers, strings and booleans, not {option!r}. List the "
                    "options one by one; to choose between actions, use named alternatives."
                )
            if isinstance(option, float) and not math.isfinite(option):
                raise SchemaError(f"{self} holds a number that is not finite. Remove it.")
        if len(set(plain)) < len(plain):
            raise SchemaError(f"{self} lists an option twice. Remove the repeat.")

    def __repr__(self) -> str:
        return f"Choice({', '.join(map(repr, self.options))})"

    def value_at(self, unit: float) -> Value:
        return self.options[min(int(unit * len(self.options)), len(self.options) - 1)]

    def unit_of(self, value: Any) -> float:
        return (self.options.index(value) + 0.5) / len(self.options)

    def admits(self, value: Any) -> bool:
        return value in self.options

    def argument(self, value: Any, context: Mapping[str, float]) -> Any:
        return value


Parameter = Range | Choice


def substitute(value: Any, path: str, replace: Callable[[str, Parameter], Any]) -> Any:
    """`value` with each parameter replaced, also inside plain tuples, lists and dictionaries."""
    if isinstance(value, Range | Choice):
        return replace(path, value)
    if type(value) in (tuple, list):
        items = (substitute(item, f"{path}.{i}", replace) for i, item in enumerate(value))
        return type(value)(items)
    if type(value) is dict:
        return {key: substitute(item, f"{path}.{key}", replace) for key, item in value.items()}
    return value


def find_parameters(arguments: Mapping[str, Any]) -> dict[str, Parameter]:
    found: dict[str, Parameter] = {}
    for name, value in arguments.items():
        substitute(value, name, found.setdefault)
    return found


def fill_parameters(arguments: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: substitute(value, name, values.get) for name, value in arguments.items()}
