"""How much faster a study is on two workers, beside what this machine allows any two processes."""

from parts import timed

import actionschema as asc
from actionschema.studies.workers import run_jobs


def study(workers):
    methods = {"schema": asc.tasks.load_schema("pick"), "sac": asc.SAC()}
    asc.compare("mixed", methods, 50, seeds=range(700, 704), steps=12_800, workers=workers)


def counting(workers):
    list(run_jobs([lambda: sum(range(200_000_000))] * 4, workers))


if __name__ == "__main__":
    for work in (study, counting):
        one, two = (timed(work, workers)[1] for workers in (1, 2))
        print(f"{work.__name__}: {one:.0f} s and {two:.0f} s, {one / two:.2f}×")
