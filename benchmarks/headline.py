"""Schemas against end-to-end RL on three tasks: the README's table and figure."""

import shutil

from parts import FIGURES, main
from sac_runs import FOLDER, RECIPES, folder, policies

import actionschema as asc
from actionschema.studies.methods import do_nothing

FIRST_SEED = 800  # tuning used seeds below this
EPISODES = 40  # for each of five seeds


def study(task, schema, trials, workers):
    schema = asc.tasks.load_schema(schema)
    methods = {"schema": schema, "paper-style": asc.Learner(schema, model="paper")}
    for name, runs in {"SAC": task, "taught SAC": f"{task}-taught"}.items():
        if runs in RECIPES:
            policies(runs, workers, FIRST_SEED)
            methods[name] = folder(runs)
    methods |= {"random": asc.Learner(schema, model="random"), "nothing": do_nothing}
    seeds, out = range(FIRST_SEED, FIRST_SEED + 5), FOLDER / task
    result = asc.compare(
        task, methods, EPISODES, seeds=seeds, trials=trials, out=out, workers=workers
    )
    shutil.copy(out / "figures" / "cost.svg", FIGURES / f"cost-{task}.svg")
    print(result)
    return {name: method.summary(0.9)["by_seed"] for name, method in result.methods.items()}


def occluded_grasp(workers):
    return study("occluded-grasp", "pivot", 60, workers)


def mixed(workers):
    return study("mixed", "pick", 80, workers)


def any_side(workers):
    return study("any-side", "any-side", 60, workers)


if __name__ == "__main__":
    main(__doc__, [occluded_grasp, mixed, any_side])
