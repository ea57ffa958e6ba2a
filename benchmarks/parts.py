"""The command line that the benchmarks share."""

import argparse
import time
from pathlib import Path
from statistics import median

from actionschema import storage

FIGURES = Path(__file__).resolve().parent.parent / "docs" / "figures"


def timed(function, *arguments):
    """Its result, and the seconds that it took."""
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def median_seconds(function, repeats):
    return median(timed(function)[1] for _ in range(repeats))


def main(description, functions):
    """Each function takes a number of workers, and returns what it measured."""
    parts = {function.__name__.replace("_", "-"): function for function in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    for name in arguments.only:
        result, seconds = timed(parts[name], arguments.workers)
        print(f"{name} ({seconds:.0f} s): {storage.encode(result)}", flush=True)
