"""The command line that the benchmarks share."""

import argparse
import time
from pathlib import Path

from actionschema import storage

FIGURES = Path(__file__).resolve().parent.parent / "docs" / "figures"


def main(description, functions):
    """Each function takes a number of workers, and returns what it measured."""
    parts = {function.__name__.replace("_", "-"): function for function in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    for name in arguments.only:
        began = time.perf_counter()
        result = storage.encode(parts[name](arguments.workers))
        print(f"{name} ({time.perf_counter() - began:.0f} s): {result}", flush=True)
