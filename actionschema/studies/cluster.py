"""Runs jobs on a Ray cluster. A job's files travel with it, so no file system is shared."""

import contextlib
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from actionschema import storage
from actionschema.errors import WorkerError, import_extra
from actionschema.studies.workers import MOST_LOSSES
from actionschema.tasks.user_files import noting_place

Files = dict[str, bytes]  # by path within a folder


class FolderJob(NamedTuple):
    work: Callable[[Path], None]  # given the folder to work in
    reads: str  # a glob for what an earlier sitting left
    last: str  # the file whose presence means that the job is finished


def on_cluster(jobs: Sequence[FolderJob], folder: Path, address: str) -> Iterator[int]:
    """Each job's number, once its files are in `folder`."""
    ray = import_extra("ray", "ray")
    with _connection(ray, address):
        remote = ray.remote(num_cpus=1, max_retries=MOST_LOSSES)(_work_apart)
        with _own_modules_by_value():
            running = {
                remote.remote(cloudpickle.dumps(job.work), _read(folder, job.reads)): index
                for index, job in enumerate(jobs)
            }
        try:
            while running:
                (done,), _ = ray.wait(list(running))
                index, files = running.pop(done), _result(ray, done)
                for name in sorted(files, key=lambda name: name == jobs[index].last):
                    storage.write_bytes(folder / name, files[name])
                yield index
        finally:
            for unfinished in running:
                ray.cancel(unfinished, force=True)


@contextlib.contextmanager
def _connection(ray: Any, address: str) -> Iterator[None]:
    if ray.is_initialized():
        yield
        return
    try:
        ray.init(address, logging_level="ERROR")
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise WorkerError(f"Cannot join a Ray cluster at {address!r}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


def _result(ray: Any, reference: Any) -> Files:
    try:
        return ray.get(reference)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise WorkerError(f"The cluster could not finish a job: {error}") from error


@contextlib.contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """The user's modules are not installed on the workers, so they cannot travel by name."""
    installed = [Path(sys.prefix), Path(sys.base_prefix), Path(storage.__file__).parent]
    own = [
        module
        for name, module in list(sys.modules.items())
        if (file := getattr(module, "__dict__", {}).get("__file__"))
        and module.__name__ == name
        and "site-packages" not in file
        and not any(map(Path(file).is_relative_to, installed))
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _read(folder: Path, pattern: str) -> Files:
    paths = (path for path in folder.glob(pattern) if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _work_apart(work: bytes, files: Files) -> Files:
    with tempfile.TemporaryDirectory(prefix="actionschema-") as temporary:
        for name, content in files.items():
            storage.write_bytes(Path(temporary, name), content)
        noting_place(cloudpickle.loads(work), Path(temporary))
        return _read(Path(temporary), "**/*")
