"""Schema structured learning."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.errors import InputError, require_count
from actionschema.learners import runs
from actionschema.learners.attempt import Attempt
from actionschema.learners.explanation import Explanation, explain
from actionschema.learners.frozen import FrozenLearner, Recommendation
from actionschema.learners.knowledge import Knowledge
from actionschema.learners.landscape import Landscape, landscape, leading_to
from actionschema.learners.strategies import MODELS, strategy_for
from actionschema.learners.values import Attitude
from actionschema.schemas import Decision, Episode, Outcome, Schema
from actionschema.schemas.actions import as_context, as_outcome
from actionschema.schemas.trials import Stream, Trial, TrialSource, play


class Learner:
    """Finds the instantiation of a schema that is most likely to succeed.

    model: "gaussian-process", the baselines "paper" and "random", or a scikit-learn classifier.
    use_context: False hides the context from the learner, to measure what it is worth.
    experience: earlier trials to start from: a learner, a run folder, or episodes.
    """

    def __init__(
        self,
        schema: Schema,
        seed: int = 0,
        *,
        model: Any = "gaussian-process",
        use_context: bool = True,
        experience: Learner | storage.PathLike | Iterable[Episode] = (),
    ) -> None:
        if not isinstance(schema, Schema):
            raise InputError(f"A Learner needs a Schema, not {schema!r}.")
        self.schema = schema
        self.strategy, self.use_context = strategy_for(model), use_context
        self.experience = _episodes_of(experience)
        self._start(seed)

    def _start(self, seed: int) -> None:
        self.seed = require_count("seed", seed, at_least=0)
        self.trials: list[Episode] = []
        self.knowledge = self._knowledge_of(self.experience)
        self.task: dict[str, Any] | None = None  # the last one practised, described
        self.recordings = runs.Recordings()
        self._asked: tuple[Attempt, Decision] | None = None

    @property
    def seconds(self) -> float:
        """Wall time spent in `practice`."""
        return sum(trial.wall_seconds for trial in self.trials)

    def restarted(self, seed: int) -> Learner:
        """A learner with the same settings, another seed and no trials."""
        fresh = copy.copy(self)
        fresh._start(seed)
        return fresh

    def resume(self, trials: Iterable[Episode]) -> None:
        """Take stored trials as its own next ones."""
        for episode in trials:
            self._learn(episode)

    def run(self, world: Any, context: Mapping[str, float] | None = None) -> Episode:
        """One trial in a world that you have set up."""
        return self._learn(self._attempt(context).run(world))

    def practice(
        self,
        task: TrialSource,
        trials: int,
        *,
        on_trial: Callable[[Episode], None] | None = None,
    ) -> list[Episode]:
        """Run `trials` more trials, each in a fresh scene, and return them."""
        if not hasattr(task, "trial"):
            raise InputError(f"practice needs a Task, such as tasks.load('mixed'), not {task!r}.")
        first = len(self.trials)
        for index in range(first, first + require_count("trials", trials, at_least=0)):
            with task.trial(Stream.PRACTICE.generator(self.seed, index)) as trial:
                episode = play(trial, self._play)
                self.recordings.keep(index, trial.recording())
            self.task = task.describe()
            self._learn(episode)
            if on_trial:
                on_trial(episode)
        return self.trials[first:]

    def ask(self, context: Mapping[str, float] | None = None) -> Decision:
        """What to do next, for trials that you run yourself. Answer with `tell`."""
        if self._asked is None:
            self._decide(self._attempt(context))
        elif context:
            attempt = self._asked[0]
            attempt.runner.context.update(as_context(context))
            self._decide(attempt)
        return self._pending()[1]

    def tell(self, outcome: Outcome | bool) -> Episode | None:
        """Report how the asked step went. Returns the episode once the trial is over."""
        attempt, decision = self._pending()
        attempt.runner.advance(decision, as_outcome(outcome, "tell's outcome"))
        self._decide(attempt)
        return None if self._asked else self._learn(attempt.conclude())

    def recommend(self, context: Mapping[str, float] | None = None) -> Recommendation:
        """What it would do in this context, and how sure it is."""
        return self._frozen(self.knowledge).recommend(context)

    def explain(self) -> Explanation:
        """What it would do for each kind of scene that it has met."""
        return explain(self._frozen(self.knowledge), self.trials)

    def landscape(self, x: str, y: str, context: Mapping[str, float] | None = None) -> Landscape:
        """Predicted success, and its plausible bounds, over a grid of two parameters."""
        knowledge = self._knowledge_of(
            [*self.experience, *self.trials], leading_to(self.schema, x, y)
        )
        return landscape(knowledge, x, y, context or {})

    def freeze(self, min_probability: float = 0.0, familiar_only: bool = False) -> FrozenLearner:
        """A snapshot for production, which never explores and never changes.

        It declines to act below `min_probability`, and with `familiar_only`, in a context unlike
        any that it has seen.
        """
        snapshot = self._frozen(self._knowledge_of([*self.experience, *self.trials]))
        return dataclasses.replace(
            snapshot, min_probability=min_probability, familiar_only=familiar_only
        )

    def identity(self) -> dict[str, Any]:
        """What must stay the same for a stored run to be this learner's."""
        return {
            "schema": self.schema.structure(),
            "seed": self.seed,
            "model": self.strategy.name,
            "use_context": self.use_context,
            "experience": len(self.experience),
        }

    def save(self, folder: storage.PathLike) -> None:
        """Write a new run folder, or extend one that holds this learner's earlier trials."""
        notes = {"task": self.task} if self.task else {}
        with storage.claim_run(Path(folder), runs.KIND, self.identity(), notes):
            runs.write_trials(Path(folder), self.experience, self.trials)
            self.recordings.copy_to(Path(folder))

    @classmethod
    def load(cls, folder: storage.PathLike, schema: Schema, *, model: Any = None) -> Learner:
        """Carry on from a run. `model` is needed only where it was a classifier of yours."""
        run = runs.read_run(folder)
        if model is None and run.settings["model"] not in MODELS:
            raise InputError(f"This run learned with {run.settings['model']}. Pass it as model=.")
        learner = cls(
            schema,
            run.settings["seed"],
            model=run.settings["model"] if model is None else model,
            use_context=run.settings["use_context"],
            experience=run.experience,
        )
        storage.require_same(Path(folder), run.settings, learner.identity())
        learner.task = run.settings.get("task")
        learner.recordings.adopt(Path(folder))
        learner.resume(run.trials)
        return learner

    def _attempt(self, context: Mapping[str, float] | None = None) -> Attempt:
        if self._asked:
            raise InputError("A trial is open. Finish it with tell() before starting another.")
        rng = Stream.DECISIONS.generator(self.seed, len(self.trials))
        strategy = self.strategy
        attitude: Attitude = "exploring" if strategy.explores else "probability"
        return Attempt(self.knowledge, strategy.search, attitude, rng, context)

    def _play(self, trial: Trial) -> Episode:
        return self._attempt().play(trial)

    def _decide(self, attempt: Attempt) -> None:
        decision = attempt.decide()
        self._asked = (attempt, decision) if decision else None

    def _pending(self) -> tuple[Attempt, Decision]:
        if self._asked is None:
            raise InputError("Nothing was asked. Call ask() before tell().")
        return self._asked

    def _learn(self, episode: Episode) -> Episode:
        self.knowledge.absorb(episode)
        self.trials.append(episode)
        return episode

    def _knowledge_of(self, episodes: Iterable[Episode], schema: Schema | None = None) -> Knowledge:
        knowledge = Knowledge(schema or self.schema, self.strategy.make_model, self.use_context)
        for episode in episodes:
            knowledge.absorb(episode)
        return knowledge

    def _frozen(self, knowledge: Knowledge) -> FrozenLearner:
        contexts = [episode.context for episode in (*self.experience, *self.trials)]
        return FrozenLearner(knowledge, self.strategy.search, self.seed, contexts)


def _episodes_of(experience: Any) -> list[Episode]:
    if isinstance(experience, str | Path):
        experience = runs.read_run(experience)
    if isinstance(experience, Learner | runs.StoredRun):
        return [*experience.experience, *experience.trials]
    episodes = list(experience) if isinstance(experience, Iterable) else [experience]
    if not all(isinstance(episode, Episode) for episode in episodes):
        raise InputError("experience must be a Learner, a run folder or a list of episodes.")
    return episodes
