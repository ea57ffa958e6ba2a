"""Runs jobs here or on local worker processes, with the same results either way."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib

from actionschema.errors import require_count

_Result = TypeVar("_Result")


def available_cores() -> int:
    return joblib.cpu_count()


def run_jobs(jobs: Sequence[Callable[[], _Result]], workers: int) -> Iterator[_Result]:
    """Each job's result, in order, as soon as it is ready."""
    workers = min(require_count("workers", workers), len(jobs))
    if workers <= 1:
        return (job() for job in jobs)
    with joblib.parallel_config(backend="loky", inner_max_num_threads=1):
        pool = joblib.Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
        return pool(joblib.delayed(job)() for job in jobs)
