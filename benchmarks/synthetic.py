"""Failures beyond a perfect policy's, calibration and recovery, on the synthetic problems."""

import argparse
import functools
import json

import numpy as np
from problems import CHANGE_AT, PROBLEMS, Situation, sudden_change

import actionschema as asc
from actionschema.schemas.runner import run_fixed
from actionschema.studies.workers import run_jobs

ARMS = {  # the learner's model, and the margins that it is told
    "margins": ("gaussian-process", "true"),
    "outcomes only": ("gaussian-process", "none"),
    "misleading margins": ("gaussian-process", "misleading"),
    "paper-style": ("paper", "none"),
    "perfect": (None, "none"),
}


def run(problem, arm, seed, trials):
    """Each trial's success, and each (prediction, result) of the steps that can fail."""
    schema, draw_context, best = problem(np.random.default_rng(seed))
    model, margins = ARMS[arm]
    learner, episodes = model and asc.Learner(schema, seed, model=model), []
    for index in range(trials):
        rng = np.random.default_rng([seed, index])
        world = Situation(draw_context(rng), rng, index >= CHANGE_AT, margins)
        episodes.append(
            learner.run(world) if learner else run_fixed(schema.fix(best(world)), world)
        )
    steps = [step for episode in episodes for step in episode.steps]
    fallible = {step.action for step in steps if not step.outcome.succeeded}
    pairs = [
        (s.probability, s.outcome.succeeded) for s in steps if learner and s.action in fallible
    ]
    return [episode.succeeded for episode in episodes], pairs


def calibration_error(pairs):
    """The mean gap between prediction and frequency, over ten bins weighted by their size."""
    predicted, happened = np.array(pairs, dtype=float).T
    bins = np.minimum((10 * predicted).astype(int), 9)
    return float(np.abs(np.bincount(bins, predicted - happened)).sum() / len(pairs))


def recovery(successes):
    """Trials from the change until the first of five successes in a row."""
    after = successes[CHANGE_AT:]
    return next((i for i in range(len(after) - 4) if all(after[i : i + 5])), len(after))


def measure(seeds=30, first_seed=2000, trials=200, workers=2, arms=tuple(ARMS)):
    table = {}
    for arm in arms:
        row, pairs = {}, []
        for problem in PROBLEMS:
            numbers = range(first_seed, first_seed + seeds)
            jobs = [functools.partial(run, problem, arm, seed, trials) for seed in numbers]
            results = list(run_jobs(jobs, workers))
            row[problem.__name__] = np.mean([trials - sum(successes) for successes, _ in results])
            pairs += [pair for _, some in results for pair in some]
            if problem is sudden_change:
                recoveries = [recovery(successes) for successes, _ in results]
        row["failures"] = sum(row.values())
        if pairs:
            row["calibration error"] = calibration_error(pairs)
            row["median recovery"], row["worst recovery"] = np.median(recoveries), max(recoveries)
        table[arm] = {name: round(float(value), 3) for name, value in row.items()}
        print(arm, json.dumps(table[arm]), flush=True)
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"seeds": 30, "first-seed": 2000, "trials": 200, "workers": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--arms", nargs="+", choices=list(ARMS), default=list(ARMS))
    measure(**vars(parser.parse_args()))
