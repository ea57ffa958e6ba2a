"""Imports a user's Python file and picks a schema or a task out of it."""

import functools
import importlib.util
import re
import sys
import traceback
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from actionschema.errors import InputError, unknown

_REFERENCE = re.compile(r"(?P<path>.+\.py)(?::(?P<name>\w+))?", re.IGNORECASE)
_MODULE_PREFIX = "actionschema_user_"
_Kind = TypeVar("_Kind")


def is_file_reference(reference: object) -> bool:
    return isinstance(reference, str) and _REFERENCE.fullmatch(reference) is not None


def split_reference(reference: str) -> tuple[Path, str | None]:
    match = _REFERENCE.fullmatch(reference)
    if match is None:
        raise InputError(f"{reference!r} is not of the form file.py[:name].")
    return Path(match["path"]).expanduser().resolve(), match["name"]


def defined_in_file(reference: str, kind: type[_Kind]) -> dict[str, _Kind]:
    path, _ = split_reference(reference)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    module = _import(path, path.read_bytes())
    return {name: value for name, value in vars(module).items() if isinstance(value, kind)}


def find_named(reference: str) -> object | None:
    """Whatever `file.py:name` names."""
    return defined_in_file(reference, object).get(split_reference(reference)[1] or "")


def find_in_file(reference: str, kind: type[_Kind]) -> tuple[_Kind, str]:
    """The object, and a reference to it that holds from any working directory."""
    path, name = split_reference(reference)
    found = defined_in_file(reference, kind)
    if name is None:
        if not found:
            raise InputError(f"{path} defines no {kind.__name__} at its top level.")
        if len(found) > 1:
            raise InputError(
                f"{path} defines more than one {kind.__name__}: {', '.join(found)}. "
                f"Name one, as in {path.name}:{list(found)[-1]}."
            )
        (name,) = found
    if name not in found:
        raise InputError(unknown(f"{kind.__name__} in {path.name}", name, found))
    return found[name], f"{path}:{name}"


def place_of(error: BaseException) -> str | None:
    """The last line of a user's file that it came through. It remembers that across processes."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith(_MODULE_PREFIX):
            vars(error)["user_place"] = f"{frame.f_globals['__file__']}, line {line}"
    return vars(error).get("user_place")


def noting_place(job: Callable[..., _Kind], *arguments: Any) -> _Kind:
    """Run a job on a worker, from which an exception returns without its traceback."""
    try:
        return job(*arguments)
    except Exception as error:
        place_of(error)
        raise


@functools.cache
def _import(path: Path, source: bytes) -> ModuleType:
    name = f"{_MODULE_PREFIX}{zlib.crc32(bytes(path))}"
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
    module.__file__ = str(path)
    sys.modules[name] = module
    # As when the file is run as a script, it can import its neighbours.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    finally:
        # Unlisted, its functions travel to worker processes whole, not as names to import.
        del sys.modules[name]
    return module
