"""Rebuilds the tables and figures of docs/results.md that concern occluded grasping."""

import dataclasses
import functools

import numpy as np
from parts import FIGURES, main
from sac_runs import ABLATIONS, FIRST_SEED, RECIPES, occluded, policies

import actionschema as asc
from actionschema.controllers import Skill
from actionschema.policies.grasps import side_grasp
from actionschema.policies.selection import RULES
from actionschema.studies.figures import save, styled
from actionschema.studies.open_loop import open_loop
from actionschema.studies.workers import run_jobs
from actionschema.tasks import scenes

# Table I: each box's size (m) and mass (kg).
BOXES = [((0.15, 0.2, 0.05), mass) for mass in (0.128, 0.237, 0.345)]
BOXES += [
    ((0.154, 0.292, 0.058), 0.13),
    ((0.153, 0.222, 0.074), 0.113),
    ((0.153, 0.222, 0.074), 0.05),
]
SWEEPS = {
    "floor_friction": (0.1, 0.2, 0.3, 0.4, 0.5, 0.7),
    "density": (20, 43, 86, 172, 260, 350),
    "translation_scale": (0.015, 0.02, 0.025, 0.03, 0.035),
    "wall_gap": (0, 0.01, 0.02, 0.04, 0.06),
    "floor_x": (0.46, 0.48, 0.5, 0.52, 0.54),
    "floor_height": (0.045, 0.055, 0.065, 0.075, 0.085),
}


def lifted(trials, episodes, workers):
    """The success of each (method, task), all on their own scenes."""
    jobs = [
        functools.partial(asc.evaluate, method, task, episodes, FIRST_SEED + index)
        for index, (method, task) in enumerate(trials)
    ]
    return [evaluation.success for evaluation in run_jobs(jobs, workers)]


def summary(name, episodes, workers):
    found = policies(name, workers)
    keys = ("solved_at", "opened_at", "teacher_steps", "validation_steps", "fresh_starts", "ranges")
    rows = {key: [policy.training[key] for policy in found] for key in keys}
    rows["reached"] = [policy.training["best"]["reached"] for policy in found]
    rows["lifted"] = lifted([(policy, RECIPES[name].task) for policy in found], episodes, workers)
    return {key: values for key, values in rows.items() if any(values) or key == "lifted"}


def solving(workers):
    return {
        name: summary(name, 100, workers) for name in ("occluded-grasp", "occluded-grasp-taught")
    }


def randomized(workers):
    return {name: summary(name, 200, workers) for name in ("randomized-taught", "randomized")}


def boxes(workers):
    tasks = [occluded(size=size, mass=mass, physics="reference") for size, mass in BOXES]
    columns = {name: policies(name, workers) for name in ("randomized", "occluded-grasp")}
    table = {}
    for name, found in {**columns, "shipped": ["occluded-grasp"]}.items():
        rates = lifted([(p, task) for task in tasks for p in found], 20 // len(found), workers)
        table[name] = np.reshape(rates, (len(tasks), -1)).mean(axis=1).tolist()
    return table


def shipped(workers):
    wide = occluded(
        size=(asc.Range(0.12, 0.22), asc.Range(0.1, 0.3), asc.Range(0.03, 0.075)),
        mass=asc.Range(0.04, 0.4),
        floor_friction=asc.Range(0.1, 0.5),
        wall_gap=asc.Range(0, 0.02),
    )
    deep = {
        f"{depth} deep": wide.configured(size=(depth, *wide.settings["size"][1:]))
        for depth in (0.2, 0.22)
    }
    tasks = {
        "its ranges": wide,
        **deep,
        "the paper's": occluded(),
        "no wall": occluded(walls=False),
    }
    rates = lifted([("occluded-grasp", task) for task in tasks.values()], 100, workers)
    return dict(zip(tasks, rates, strict=True))


def grasps(workers):
    """Figure 12b."""
    ids, rates = np.arange(0, 4.01, 0.125), {}
    with styled(6.4, 3.2) as figure:
        axes = figure.subplots()
        for name in ("front", "side", "all-grasps"):
            (policy,) = policies(name, workers)
            axes.plot(
                ids, lifted([(policy, occluded(grasp_id=i)) for i in ids], 5, workers), label=name
            )
            rates[name] = summary(name, 100, workers)
        axes.set(xlabel="Grasp ID", ylabel="Lifted")
        figure.legend(loc="outside upper center", ncols=3)
        save(figure, FIGURES / "grasp-ids.svg")
    return rates


def fifty_grasps(rng, low, high):
    scene = scenes.occluded_grasp(rng)
    wanted = [side_grasp(scene.objects[0].extents, i) for i in rng.uniform(low, high, 50)]
    return dataclasses.replace(scene, grasps=tuple(wanted))


def selection(workers):
    """Table III, with grasps from the range that each policy trained on."""
    table = {}
    for name in ("front", "side"):
        (policy,) = policies(name, workers)
        ends = dict(zip(("low", "high"), policy.training["ranges"]["grasp_id"], strict=True))
        task = asc.Task(fifty_grasps, settings=ends)
        jobs = [
            functools.partial(asc.evaluate, Skill(policy, r), task, 50, FIRST_SEED) for r in RULES
        ]
        rates = [evaluation.success for evaluation in run_jobs(jobs, workers)]
        table[name] = {**ends, **dict(zip(RULES, rates, strict=True))}
    return table


def ablations(workers):
    with styled(6.4, 3.8) as figure:
        axes = figure.subplots()
        for name in ("occluded-grasp", *ABLATIONS):
            steps, curves = np.arange(0, 100_001, 3200), []
            for policy in policies(name, workers):
                history = policy.training["history"]
                best = np.maximum.accumulate([row["reached"] for row in history])
                curves.append(np.interp(steps, [row["steps"] for row in history], best, left=0))
            axes.plot(
                steps, np.mean(curves, axis=0), label=name.replace("occluded-grasp", "in full")
            )
        axes.set(xlabel="Steps", ylabel="Best validation so far, mean of the seeds")
        figure.legend(loc="outside upper center", ncols=3)
        save(figure, FIGURES / "ablations.svg")
    return {name: summary(name, 20, workers) for name in ABLATIONS}


def generalization(workers):
    """Figures 3b and 10. As in the paper, the open loop starts without joint noise."""
    fixed, (varied,) = policies("occluded-grasp", workers)[0], policies("randomized", workers)
    blind = open_loop(fixed, occluded(joint_noise=0))
    methods = {"open loop": blind, "fixed physics": fixed, "randomized": varied}

    def rates(method, settings, episodes):
        still = {"joint_noise": 0} if method is blind else {}
        pairs = [(method, occluded(**each, **still)) for each in settings]
        return np.array(lifted(pairs, 1 if still else episodes, workers))

    rng, ranges = np.random.default_rng(FIRST_SEED), occluded().randomized().widening
    worlds = [
        {path: each.value_at(rng.random()) for path, each in ranges.items()} for _ in range(100)
    ]
    for world in worlds:
        world["size"] = (world.pop("size.0"), 0.2, world.pop("size.2"))
    means = {}
    with styled(6.4, 3) as figure:
        axes, levels = figure.subplots(), np.arange(1, 5) / 4
        for name, method in methods.items():
            found = rates(method, worlds, 4)
            means[name] = found.mean()
            axes.plot(levels, (found[:, None] >= levels).mean(axis=0), "o-", label=name)
        axes.set(xlabel="Success of at least", ylabel="Share of 100 worlds", ylim=(0, 1.02))
        figure.legend(loc="outside upper center", ncols=3)
        save(figure, FIGURES / "worlds.svg")
    with styled(7.5, 4.6) as figure:
        for axes, (key, values) in zip(
            figure.subplots(2, 3, sharey=True).flat, SWEEPS.items(), strict=True
        ):
            lines = [
                axes.plot(values, rates(m, [{key: v} for v in values], 5), "o-")[0]
                for m in methods.values()
            ]
            axes.set(xlabel=key)
        figure.supylabel("Lifted")
        figure.legend(lines, methods, loc="outside upper center", ncols=3)
        save(figure, FIGURES / "one-at-a-time.svg")
    return means


if __name__ == "__main__":
    main(
        __doc__,
        [
            solving,
            randomized,
            boxes,
            shipped,
            grasps,
            selection,
            ablations,
            generalization,
        ],
    )
