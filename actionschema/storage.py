"""Versioned, atomic files: JSON, JSON Lines and safetensors. Nothing is pickled."""

import itertools
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from actionschema import migrations
from actionschema.errors import StorageError

FORMAT_VERSION = 2
RUN_FILE = "run.json"
_LOCK_FILE = ".lock"

Document = dict[str, Any]
PathLike = str | os.PathLike[str]


def encode(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, allow_nan=False, default=lambda item: item.tolist())


@contextmanager
def accessing(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot {verb} {path}: {error.strerror or error}.") from error
    except (json.JSONDecodeError, UnicodeDecodeError, safetensors.SafetensorError) as error:
        raise StorageError(f"{path} is damaged or is not an actionschema file: {error}") from error


def write_bytes(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a crash leaves either the old one or the new."""
    partial = path.with_name(f".{path.name}.partial")
    with accessing("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError:
            partial.unlink(missing_ok=True)  # it may be what filled the disk
            raise


def _stamped(kind: str, document: Mapping[str, Any]) -> Document:
    stamp = {"kind": kind, "format": FORMAT_VERSION}
    return {**stamp, **document, **stamp}


def _checked(path: Path, document: Any, kind: str | None) -> Document:
    if not isinstance(document, dict) or not isinstance(document.get("format"), int):
        raise StorageError(f"{path} is not an actionschema file.")
    if document["format"] > FORMAT_VERSION:
        raise StorageError(
            f"{path} has format {document['format']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade actionschema."
        )
    if kind is not None and document.get("kind") != kind:
        raise StorageError(f"{path} holds a {document.get('kind')}, not a {kind}.")
    return migrations.upgraded(document)


def write_document(path: Path, kind: str, document: Mapping[str, Any]) -> None:
    write_bytes(path, (encode(_stamped(kind, document), indent=2) + "\n").encode())


def read_document(path: Path, kind: str | None = None) -> Document:
    with accessing("read", path):
        return _checked(path, json.loads(path.read_bytes()), kind)


def write_arrays(
    path: Path, kind: str, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any]
) -> None:
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    metadata = {"actionschema": encode(_stamped(kind, header))}
    write_bytes(path, safetensors.numpy.save(contiguous, metadata))


def read_arrays(path: Path, kind: str) -> tuple[dict[str, NDArray[Any]], Document]:
    with accessing("read", path), safetensors.safe_open(path, "numpy") as file:
        header = _checked(path, json.loads((file.metadata() or {}).get("actionschema", "0")), kind)
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    return migrations.upgraded_arrays(arrays, header), header


def write_lines(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    write_bytes(path, "".join(encode(row) + "\n" for row in rows).encode())


def append_line(path: Path, row: Mapping[str, Any]) -> None:
    with accessing("write", path), path.open("ab") as file:
        file.write((encode(row) + "\n").encode())


def read_lines(path: Path) -> list[Document]:
    """The finished rows. A last line with no newline was cut short by a crash."""
    if not path.exists():
        return []
    with accessing("read", path):
        return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]


@contextmanager
def claim_run(
    folder: Path, kind: str, identity: Mapping[str, Any], notes: Mapping[str, Any] | None = None
) -> Iterator[None]:
    """Hold a run folder for writing: a new one, or one made with the same `identity`.

    `notes` are stored too, but may differ from one sitting to the next.
    """
    run_file = folder / RUN_FILE
    lock = FileLock(folder / _LOCK_FILE, blocking=False)
    with accessing("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not run_file.exists() and any(p.name[0] != "." for p in folder.iterdir()):
            raise StorageError(f"{folder} holds other files and no run. Choose another folder.")
        try:
            lock.acquire()
        except Timeout:
            raise StorageError(f"Another process is writing to {folder}.") from None
    try:
        stored: Document = {}
        if run_file.exists():
            stored = read_document(run_file, kind)
            require_same(folder, stored, identity)
        write_document(run_file, kind, {**stored, **identity, **(notes or {})})
        yield
    finally:
        lock.release()


@contextmanager
def folder_or_temporary(folder: PathLike | None) -> Iterator[Path]:
    if folder is not None:
        yield Path(folder)
        return
    with tempfile.TemporaryDirectory(prefix="actionschema-") as temporary:
        yield Path(temporary)


def default_folder(name: str, kind: str, identity: Mapping[str, Any]) -> Path:
    """The first of runs/NAME, runs/NAME-2, … that is free or holds this same run."""
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:80] or "run"
    numbered = (Path("runs", f"{stem}-{number}") for number in itertools.count(2))
    folder = Path("runs", stem)
    while folder.exists():
        try:
            require_same(folder, read_document(folder / RUN_FILE, kind), identity)
            break
        except StorageError:
            folder = next(numbered)
    return folder


def require_same(folder: Path, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    now = json.loads(encode(wanted))
    if "conditions" not in stored:  # as before release 0.3, or after `Learner.save`
        now.pop("conditions", None)
    changes = [line for key in now for line in _differences(key, stored.get(key), now[key])]
    if changes:
        raise StorageError(
            f"{folder} holds a different run ({'; '.join(changes[:5])}). "
            "Runs are never overwritten: undo the change, or choose another folder."
        )


def _differences(name: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        # A file may move; what it defines is what must stay the same.
        for key in (key for key in {**old, **new} if key != "source"):
            yield from _differences(f"{name}.{key}", old.get(key), new.get(key))
    elif old != new:
        yield f"{name} was {old!r} and is now {new!r}"
