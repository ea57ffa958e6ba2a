"""The exception types, and the checks that raise the common ones."""

import difflib
import importlib
import math
from collections.abc import Iterable
from numbers import Real
from typing import Any


class ActionSchemaError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(ActionSchemaError, ValueError):
    """An argument or setting cannot be used."""


class SchemaError(InputError):
    """A schema, or one of its steps or parameters, is malformed."""


class StorageError(ActionSchemaError):
    """A run or a policy cannot be read or written."""


class SimulatorFault(ActionSchemaError):
    """The physics went unstable, so the episode says nothing about the method."""


class WorkerError(ActionSchemaError):
    """A job's workers keep dying, or cannot be reached."""


class MissingSoftware(ActionSchemaError):
    """A feature needs something that is not installed."""


class RobotError(ActionSchemaError):
    """A real robot cannot be reached, or has stopped itself. The trial is void."""


class Halted(ActionSchemaError):
    """A robot will not go on as asked. It holds still, and the step that was running fails."""


class OutOfTime(Halted):
    """The episode's time has run out."""


class SafetyStop(Halted):
    """Going on would break a limit, or rest on a stale pose."""


def unknown(kind: str, name: object, valid: Iterable[object]) -> str:
    """The message for a wrong name: the nearest valid one, then all of them."""
    names = [str(option) for option in valid]
    nearest = difflib.get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"Unknown {kind} {name!r}.{hint} Valid: {', '.join(names) or 'none'}."


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingSoftware(
            f'This needs {module} ({error}). In a clone of actionschema: pip install ".[{extra}]"'
        ) from error


def require_number(
    name: str, value: object, *, at_least: float = -math.inf, at_most: float = math.inf
) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if float(value) < at_least:
        raise InputError(f"{name} must be at least {at_least:g}, not {value!r}.")
    if float(value) > at_most:
        raise InputError(f"{name} must be at most {at_most:g}, not {value!r}.")
    return float(value)


def require_positive(name: str, value: object) -> float:
    number = require_number(name, value)
    if number <= 0:
        raise InputError(f"{name} must be positive, not {value!r}.")
    return number


def require_count(name: str, value: object, *, at_least: int = 1) -> int:
    number = require_number(name, value, at_least=at_least)
    if not number.is_integer():
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return int(number)
