"""The training runs that the benchmarks share. A finished one is never trained again."""

import argparse
import functools
import os
from pathlib import Path
from typing import NamedTuple

import actionschema as asc
from actionschema.studies.workers import run_jobs

FOLDER = Path(os.environ.get("BENCH_RUNS", Path(__file__).parent.parent / "runs" / "benchmarks"))
FIRST_SEED = 700  # tuning used seeds below this
WIDE = asc.SACSettings(hidden=256)
PATIENT = WIDE.changed({"updates_per_step": 0.5, "patience": 32_000})
# For episodes that are 4.5 times as long.
LONG = asc.SACSettings(validate_every=28_800, patience=86_400)
FRONT, SIDE = asc.Widening(1, 2, start=1.5, step=0.25), asc.Widening(2, 3, start=2.5, step=0.25)


class Recipe(NamedTuple):
    seeds: int
    steps: int  # at most
    task: asc.Task
    teacher: str | None = None
    settings: asc.SACSettings = asc.SACSettings()
    until_solved: bool = True


def occluded(**settings):
    return asc.tasks.load("occluded-grasp", **settings)


ABLATIONS = {
    "no-wall": {"walls": False},
    "no-occlusion-penalty": {"reward": "no-occlusion"},
    "sparse-reward": {"reward": "sparse"},
    "joint-torque": {"control": "joint-torque"},
    "joint-position": {"control": "joint-position"},
    "stiff-control": {"control": "stiff"},
}
RECIPES = {
    "occluded-grasp": Recipe(5, 150_000, occluded()),
    "occluded-grasp-taught": Recipe(5, 100_000, occluded(), "pivot"),
    "randomized": Recipe(1, 300_000, occluded().randomized(), None, WIDE),
    "randomized-taught": Recipe(1, 140_000, occluded().randomized(), "pivot", WIDE, False),
    "front": Recipe(1, 200_000, occluded(grasp_id=FRONT), "pivot", WIDE),
    "side": Recipe(1, 200_000, occluded(grasp_id=SIDE), None, PATIENT),
    "all-grasps": Recipe(1, 200_000, occluded(grasp_id=asc.Range(0, 4)), None, PATIENT),
    **{name: Recipe(3, 100_000, occluded(**change)) for name, change in ABLATIONS.items()},
    "mixed": Recipe(5, 100_000, asc.tasks.load("mixed")),
    "mixed-taught": Recipe(5, 100_000, asc.tasks.load("mixed"), "pick"),
    "any-side": Recipe(5, 100_000, asc.tasks.load("any-side"), None, LONG),
}


def folder(name, seed="{seed}"):
    return FOLDER / "sac" / f"{name}-{seed}"


def _policy(name, seed):
    _, steps, task, teacher, settings, until_solved = RECIPES[name]
    out = folder(name, seed)
    if (out / "policy.safetensors").exists():
        policy = asc.Policy.load(out)
        if (until_solved and policy.training["solved_at"]) or policy.training["steps"] >= steps:
            return policy
    schema = teacher and asc.tasks.load_schema(teacher)
    return asc.train(
        task,
        steps,
        seed,
        teacher=schema,
        settings=settings,
        until_solved=until_solved,
        out=out,
        workers=1,
    )


def policies(name, workers, first_seed=FIRST_SEED):
    """One for each seed."""
    seeds = range(first_seed, first_seed + RECIPES[name].seeds)
    return list(run_jobs([functools.partial(_policy, name, seed) for seed in seeds], workers))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=list(RECIPES))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    arguments = parser.parse_args()
    for name in arguments.names:
        print(*policies(name, arguments.workers, arguments.first_seed), sep="\n")
