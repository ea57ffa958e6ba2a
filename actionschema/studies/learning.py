"""Schema learning into a run folder, saved trial by trial."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.errors import InputError, StorageError, require_count
from actionschema.learners import Learner, runs
from actionschema.schemas import Episode, Schema
from actionschema.studies.progress import Progress, silent
from actionschema.tasks import Task, catalog
from actionschema.tasks.conditions import conditions


def run_identity(learner: Learner, task: Task) -> dict[str, Any]:
    return {**learner.identity(), "task": task.describe(), "conditions": conditions(task)}


def learn(
    learner: Learner,
    task: Task,
    trials: int,
    folder: Path,
    *,
    schema_source: str | None = None,
    progress: Progress = silent,
) -> Learner:
    """Bring the folder's run up to `trials`, or start one with the new `learner`."""
    require_count("trials", trials)
    task.check()
    sources = {"schema_source": schema_source} if schema_source else {}
    with storage.claim_run(folder, runs.KIND, run_identity(learner, task), sources):
        stored = runs.read_run(folder)
        if len(stored.trials) > trials:
            raise StorageError(
                f"{folder} already holds {len(stored.trials)} trials. Ask for at least as many, "
                "or choose another folder."
            )
        learner.resume(stored.trials)
        # This also drops a line that a crash cut short.
        runs.write_trials(folder, learner.experience, learner.trials)
        learner.recordings.folder, learner.task = folder, task.describe()

        def save(episode: Episode) -> None:
            storage.append_line(folder / runs.TRIALS_FILE, episode.to_dict())
            recent = learner.trials[-10:]
            note = f"{sum(trial.succeeded for trial in recent)} of the last {len(recent)} succeeded"
            progress(f"learning {learner.schema.name}", len(learner.trials), trials, note)

        learner.practice(task, trials - len(learner.trials), on_trial=save)
    return learner


def open_run(folder: storage.PathLike, schema: Schema | None = None) -> Learner:
    """A stored learner. This imports the file that its schema came from."""
    if schema is None:
        settings = runs.read_run(folder).settings
        name = settings["schema"]["name"]
        source = settings.get("schema_source") or _built_in_like(settings["schema"])
        if source is None:
            raise InputError(
                f"{folder} was saved from Python, so it does not know where the schema {name!r} "
                "is defined. Give it with --schema file.py[:name], or use Learner.load."
            )
        schema = catalog.load_schema(source).fix(settings["schema"]["pinned"])
    return Learner.load(folder, schema)


def _built_in_like(structure: Mapping[str, Any]) -> str | None:
    name = structure["name"]
    same = (
        name in catalog.SCHEMAS
        and catalog.load_schema(name).structure()["steps"] == structure["steps"]
    )
    return name if same else None
