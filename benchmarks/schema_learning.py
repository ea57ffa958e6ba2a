"""Rebuilds every figure and plot of docs/results.md that concerns schema learning."""

import functools
import math
import time

import grasp_controller
import numpy as np
from parts import FIGURES, main
from problems import Situation, two_poses
from synthetic import measure as measure_synthetic

import actionschema as asc
from actionschema.controllers import Grasp, Lift, Localize, Orient, Reach
from actionschema.studies import plots
from actionschema.studies.evaluating import Evaluation
from actionschema.studies.figures import save
from actionschema.studies.workers import run_jobs

FIRST_SEED = 900  # tuning used seeds below this


def over_seeds(job, seeds, workers, *arguments):
    jobs = [functools.partial(job, FIRST_SEED + seed, *arguments) for seed in range(seeds)]
    return list(run_jobs(jobs, workers))


def practise(seed, schema, task, stops, episodes, options=None):
    """The learner, and its evaluation after each number of trials in `stops`."""
    task = asc.tasks.load(task)
    learner, results = asc.Learner(asc.tasks.load_schema(schema), seed, **(options or {})), []
    for stop in stops:
        learner.practice(task, stop - len(learner.trials))
        results.append(asc.evaluate(learner, task, episodes, seed) if episodes else None)
    return learner.trials, results


def resumed(schema, trials):
    learner = asc.Learner(asc.tasks.load_schema(schema))
    learner.resume(trials)
    return learner


def failures(runs):
    return np.mean([sum(not trial.succeeded for trial in trials) for trials, _ in runs])


def roll(workers):
    runs = over_seeds(practise, 8, workers, "grasp-roll", "roll", [15, 26], 25)
    learners = [resumed("grasp-roll", trials) for trials, _ in runs]
    save(plots.measurement_curve(learners), FIGURES / "roll-residual.svg")
    median = np.nanmedian(plots.measurements(learners, "moment residual"), axis=0)
    floor = np.median(median[-10:])
    fallen = median <= floor + 0.1 * (median[0] - floor)
    return {
        "median residual by trial": median.round(4).tolist(),
        "first trial at 90% of the fall": int(fallen.argmax()) + 1,
        "and stays there from": int(np.flatnonzero(~fallen)[-1]) + 2,
        "lifted after 15 trials, by seed": [results[0].success for _, results in runs],
    }


def box(workers):
    ours = over_seeds(practise, 24, workers, "lift-box", "long-box", [20, 40], 30)
    paper = over_seeds(practise, 8, workers, "lift-box", "long-box", [40], 0, {"model": "paper"})
    random = asc.Learner(asc.tasks.load_schema("lift-box"), FIRST_SEED, model="random")
    learners = [resumed("lift-box", trials) for trials, _ in ours]
    curves = {"this learner": learners, "paper-style": [resumed("lift-box", t) for t, _ in paper]}
    save(plots.learning_curves(curves), FIGURES / "box-learning.svg")
    # One run explores too little to map the whole space, so the map pools sixteen.
    pooled = resumed("lift-box", [trial for trials, _ in (*ours[:8], *paper) for trial in trials])
    axes = ("reached.aligned.along", "reached.aligned.angle")
    save(plots.success_map(pooled, *axes), FIGURES / "box-strategies.svg")
    return {
        **{
            f"lifted after {stop}": Evaluation(
                [trial for _, results in ours for trial in results[index].trials]
            ).by_kind
            for index, stop in enumerate([20, 40])
        },
        "failures in 40 trials": failures(ours),
        "the same, paper-style": failures(paper),
        "random": asc.evaluate(random, "long-box", 200, FIRST_SEED, workers=workers).by_kind,
    }


def pivot(workers):
    runs = over_seeds(practise, 10, workers, "pivot", "occluded-grasp", [30, 60], 100)
    random = asc.Learner(asc.tasks.load_schema("pivot"), FIRST_SEED, model="random")
    first = resumed("pivot", runs[0][0])
    reference = asc.tasks.load("occluded-grasp", physics="reference")
    return {
        "after 30": [results[0].success for _, results in runs],
        "after 60": [results[1].success for _, results in runs],
        "first seed, reference physics": asc.evaluate(
            first, reference, 50, workers=workers
        ).success,
        "random": asc.evaluate(random, "occluded-grasp", 200, FIRST_SEED, workers=workers).success,
    }


def pick(workers):
    rows = {}
    for name, options in {"with context": {}, "without": {"use_context": False}}.items():
        runs = over_seeds(practise, 5, workers, "pick", "mixed", [80], 100, options)
        rows[name] = [results[0].success for _, results in runs]
        if not options:
            findings = [resumed("pick", trials).explain().findings for trials, _ in runs]
            rows["chosen"] = [
                {f.group: f.recommendation.choices["reached"] for f in each} for each in findings
            ]
    return rows


def trials_to_master(seed, structured, limit):
    """Until eight of the last ten trials succeed, lifting lying objects. None if they never do."""
    reach = Reach(asc.Range(0, 1))
    reaches = {"position": reach, "aligned": Orient(asc.Range(0, math.pi / 2)).subject_to(reach)}
    stages = [
        {"localize": Localize()},
        reaches,
        {"grasp": Grasp(asc.Choice(10, 40))},
        {"lift": Lift()},
    ]
    anything = {name: action for stage in stages for name, action in stage.items()}
    steps = (asc.Step(f"s{i}", stage if structured else anything) for i, stage in enumerate(stages))
    learner, task = (
        asc.Learner(asc.Schema("search", *steps), seed),
        asc.tasks.load("mixed", kind="lying"),
    )
    while len(learner.trials) < limit:
        learner.practice(task, 1)
        if sum(trial.succeeded for trial in learner.trials[-10:]) >= 8:
            return len(learner.trials)
    return None


def no_schema(workers):
    arms = {"with the schema": True, "any controller at each of four steps": False}
    return {name: over_seeds(trials_to_master, 5, workers, arm, 300) for name, arm in arms.items()}


def cost(workers):
    schema, draw_context, _ = two_poses(np.random.default_rng(FIRST_SEED))
    rng = np.random.default_rng(FIRST_SEED)

    def world():
        return Situation(draw_context(rng), rng, False, "true")

    random = asc.Learner(schema, model="random")
    stored = [random.run(world()) for _ in range(1000)]
    learner = asc.Learner(schema, experience=stored * 10)
    learner.run(world())
    searching, other = [], []
    for _ in range(500):
        situation, episode = world(), None
        while episode is None:
            outcome = learner.ask().action.run(situation)
            began = time.perf_counter()
            episode = learner.tell(outcome)  # this makes the next decision
            spent = 1000 * (time.perf_counter() - began)
            (searching if episode is None and learner.ask().choices else other).append(spent)
    return {"mean ms, with a search": np.mean(searching), "without": np.mean(other)}


def grasp(workers):
    return grasp_controller.measure(100, 1000, workers=workers)


def synthetic(workers):
    return measure_synthetic(workers=workers)


if __name__ == "__main__":
    main(__doc__, [roll, box, pivot, pick, no_schema, grasp, synthetic, cost])
