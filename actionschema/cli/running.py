"""The commands that run robots: demo, learn, train, evaluate and compare."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from actionschema.cli.options import (
    Episodes,
    Films,
    Json,
    Out,
    PhysicsName,
    Randomize,
    Seed,
    Settings,
    TaskName,
    Trials,
    Workers,
    parse_pairs,
)
from actionschema.cli.output import present, working
from actionschema.errors import InputError

if TYPE_CHECKING:
    from actionschema.studies.comparing import Study
    from actionschema.tasks import Task

_TASK_HELP = "occluded-grasp, mixed, any-side, roll, long-box, or file.py[:name]."


def _task(task: str | Task, physics: str | None, settings: list[str] | None) -> Task:
    from actionschema.tasks import load

    return load(task, **{"physics": physics, **parse_pairs(settings)})


def demo(
    seed: Seed = 0,
    trials: Trials = 80,
    episodes: Episodes = 100,
    films: Films = True,
    out: Out = None,
    physics: PhysicsName = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Learn `pick` from nothing, compare it with end-to-end RL, and write a report."""
    from actionschema.studies.demo import demo_study

    study = demo_study(_task("mixed", physics, None), seed, trials, episodes)
    _run_study(study, "demo", out, workers, None, films, as_json)


def learn(
    schema: Annotated[
        str, Argument(help="pivot, pick, any-side, grasp-roll, lift-box, or file.py[:name].")
    ],
    trials: Trials = 60,
    task: TaskName = None,
    model: Annotated[str, Option(help="gaussian-process, paper or random.")] = "gaussian-process",
    context: Annotated[bool, Option(help="Let the learner see the context.")] = True,
    fix: Annotated[list[str] | None, Option(metavar="PATH=VALUE", help="Pin a choice.")] = None,
    start_from: Annotated[Path | None, Option(help="A run whose trials to start from.")] = None,
    seed: Seed = 0,
    out: Out = None,
    physics: PhysicsName = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Find the instantiation of a schema that is most likely to succeed."""
    from actionschema import storage
    from actionschema.learners import Learner, runs
    from actionschema.studies import learning
    from actionschema.tasks import catalog

    began = time.perf_counter()
    with working() as progress:
        found, source = catalog.find_schema(schema)
        chosen = _task(task or catalog.default_task(schema), physics, settings)
        fixed, experience = found.fix(parse_pairs(fix)), start_from or ()
        learner = Learner(fixed, seed, model=model, use_context=context, experience=experience)
        identity = learning.run_identity(learner, chosen)
        out = out or storage.default_folder(found.name, runs.KIND, identity)
        learning.learn(learner, chosen, trials, out, schema_source=source, progress=progress)
    explanation = learner.explain()
    data = {**explanation.summary(), "seconds": time.perf_counter() - began, "run": str(out)}
    present(as_json, data, str(explanation), f"\nSaved in {out}")


def train(
    task: Annotated[str, Argument(help=f"{_TASK_HELP} gym:ID is any goal environment.")],
    steps: Annotated[
        int | None, Option(min=1, help="Steps to run. [default: until solved]")
    ] = None,
    until_solved: Annotated[bool, Option("--until-solved", help="Make --steps a limit.")] = False,
    teacher: Annotated[
        str | None, Option(help="SCHEMA or SCHEMA[PATH=VALUE,...], to seed SAC.")
    ] = None,
    randomize: Randomize = False,
    sac: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A SAC setting, or preset=paper.")
    ] = None,
    device: Annotated[str, Option(help="Where the networks learn: cpu or cuda.")] = "cpu",
    seed: Seed = 0,
    out: Out = None,
    physics: PhysicsName = None,
    settings: Settings = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Train a policy with SAC and hindsight relabelling."""
    from actionschema import storage
    from actionschema.studies import lineups, training
    from actionschema.tasks import Task

    with working() as progress:
        chosen = training.load_trainable(task, **{"physics": physics, **parse_pairs(settings)})
        if randomize:
            if not isinstance(chosen, Task):
                raise InputError("--randomize needs a task, and not a gym: environment.")
            chosen = chosen.randomized()
        recipe = training.settings_of(out).changed(parse_pairs(sac))
        schema = lineups.pinned_schema(teacher, parse_pairs) if teacher else None
        identity = training.run_identity(chosen, seed, recipe, schema)
        out = out or storage.default_folder(f"{chosen.name}-sac", training.KIND, identity)
        policy = training.train(
            chosen,
            steps,
            seed,
            teacher=schema,
            settings=recipe,
            until_solved=until_solved,
            out=out,
            workers=workers,
            device=device,
            progress=progress,
        )
    present(as_json, {**policy.summary(), "run": str(out)}, str(policy), f"Saved in {out}")


def evaluate(
    method: Annotated[str, Argument(help="A run folder, or a shipped skill.")],
    episodes: Episodes = 100,
    task: TaskName = None,
    schema: Annotated[str | None, Option(help="Where the run's schema is now.")] = None,
    selection: Annotated[str | None, Option(help="A skill's rule among several grasps.")] = None,
    open_loop: Annotated[
        bool, Option("--open-loop", help="Repeat a skill's actions from one scene, blind.")
    ] = False,
    randomize: Randomize = False,
    seed: Seed = 0,
    physics: PhysicsName = None,
    settings: Settings = None,
    workers: Workers = 1,
    as_json: Json = False,
) -> None:
    """Test a method, frozen, on fresh scenes of the task that it was trained on."""
    from actionschema.controllers import Skill
    from actionschema.studies import evaluating, methods
    from actionschema.studies import open_loop as blind
    from actionschema.tasks import load_schema

    with working() as progress:
        stored = methods.open_stored(method, load_schema(schema) if schema else None)
        chosen = _task(task or methods.own_task(method, stored), physics, settings)
        tested: Any = Skill(stored, selection) if selection else stored  # type: ignore[arg-type]
        if open_loop:
            # It is recorded from the start that it will be played from.
            start = {key: value for key, value in chosen.settings.items() if key == "joint_noise"}
            tested = blind.open_loop(tested, methods.own_task(method, stored).configured(**start))
        result = evaluating.evaluate(
            tested,
            chosen.randomized() if randomize else chosen,
            episodes,
            seed,
            workers=workers or 1,
            progress=progress,
        )
    present(as_json, {**result.summary(), "task": chosen.describe()}, str(result))


def compare(
    task: Annotated[str, Argument(help=_TASK_HELP)],
    method: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]METHOD",
            help="A schema to learn, SCHEMA[PATH=VALUE,...], paper:SCHEMA, random:SCHEMA, sac, "
            "taught:SCHEMA, nothing, a run folder, a shipped skill, or file.py:name. Repeat it. "
            "[default: the task's schema, SAC from scratch and taught, and three baselines]",
        ),
    ] = None,
    seeds: Annotated[int, Option(min=1, help="How many seeds, counting from --seed.")] = 1,
    episodes: Episodes = 100,
    trials: Trials = 80,
    steps: Annotated[int, Option(min=1, help="Steps at which SAC is cut off.")] = 100_000,
    target: Annotated[float, Option(help="The success rate whose cost is reported.")] = 0.9,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
    films: Films = True,
    seed: Seed = 0,
    out: Out = None,
    physics: PhysicsName = None,
    settings: Settings = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Test methods over seeds on the same scenes, and write a report."""
    from actionschema.studies import lineups
    from actionschema.studies.comparing import Study

    with working():
        chosen = _task(task, physics, settings)
        lineup = lineups.named(method, parse_pairs) if method else lineups.default(task, chosen)
        numbers = range(seed, seed + seeds)
        study = Study.plan(chosen, lineup, episodes, numbers, trials, steps, target)
    _run_study(study, f"{chosen.name}-comparison", out, workers, ray, films, as_json)


def _run_study(
    study: Study,
    name: str,
    out: Path | None,
    workers: int | None,
    ray: str | None,
    films: bool,
    as_json: bool,
) -> None:
    from actionschema import storage
    from actionschema.studies import tables
    from actionschema.studies.comparison import KIND, REPORT_FILE
    from actionschema.studies.workers import available_cores

    out = out or storage.default_folder(name, KIND, study.identity())
    with working() as progress:
        comparison = study.run(out, workers or available_cores(), ray, films, progress)
    report = (out / REPORT_FILE).resolve()
    data = {**comparison.summary(), "run": str(out), "report": str(report)}
    present(as_json, data, *tables.for_terminal(comparison), f"\nReport: {report}")
