"""Runs jobs here or on local worker processes, with the same results either way."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import TypeVar

import loky

from actionschema.errors import WorkerError, require_count
from actionschema.tasks.user_files import noting_place

MOST_LOSSES = 3  # of workers, before a job is blamed
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_Result = TypeVar("_Result")


def available_cores() -> int:
    return loky.cpu_count()


def run_jobs(jobs: Sequence[Callable[[], _Result]], workers: int) -> Iterator[_Result]:
    """Each job's result, in order."""
    ready: dict[int, _Result] = {}
    due = 0
    for index, result in as_finished(jobs, workers):
        ready[index] = result
        while due in ready:
            yield ready.pop(due)
            due += 1


def as_finished(
    jobs: Sequence[Callable[[], _Result]], workers: int
) -> Iterator[tuple[int, _Result]]:
    """Each job's number and result. Where a worker dies, the unfinished jobs are run again."""
    if min(require_count("workers", workers), len(jobs)) <= 1:
        yield from enumerate(job() for job in jobs)
        return
    pending = dict(enumerate(jobs))
    for _ in range(MOST_LOSSES + 1):
        pool = loky.get_reusable_executor(
            workers, timeout=60, env=ONE_THREAD, initializer=_end_with, initargs=(os.getpid(),)
        )
        try:
            place = (os.getcwd(), sys.path)  # noqa: PTH109
            started = {pool.submit(_run_at, *place, job): i for i, job in pending.items()}
            for future in futures.as_completed(started):
                if isinstance(error := future.exception(), loky.BrokenProcessPool):
                    loss = error
                else:
                    yield started[future], future.result()
                    del pending[started[future]]
        finally:
            if pending:
                pool.shutdown(kill_workers=True)
        if not pending:
            return
    raise WorkerError(f"Workers died {MOST_LOSSES + 1} times. The last time: {loss}")


def _run_at(folder: str, import_path: list[str], job: Callable[[], _Result]) -> _Result:
    """Workers are reused, and their parent may have moved since."""
    os.chdir(folder)
    sys.path[:] = import_path
    return noting_place(job)


def _end_with(parent: int) -> None:
    """An orphan would go on writing to a run, and lock out the command that resumes it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
