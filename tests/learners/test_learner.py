import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from actionschema import (
    Choice,
    InputError,
    Learner,
    Outcome,
    Range,
    Schema,
    Step,
    StorageError,
    Task,
    action,
    evaluate,
)
from actionschema.errors import SimulatorFault


def look(world):
    return Outcome(True, context={"size": world.size})


@action
def aim(world, x):
    world.x = x
    return True


def hit(world):
    margin = 0.12 - abs(world.x - world.size / 1000)
    return Outcome(margin > 0, world.tell(margin), "missed")


# Aiming never fails, so only credit from the later step can improve it.
AIMING = Schema("aiming", Step("seen", look), Step("aimed", aim(Range(0, 1))), Step("hit", hit))


def targets(rng, tell=lambda margin: margin, size=None):
    return SimpleNamespace(size=size or float(rng.choice([200, 800])), tell=tell)


TASK = Task(targets)


def practised(schema=AIMING, task=TASK, trials=30, **options):
    learner = Learner(schema, **options)
    learner.practice(task, trials)
    return learner


def successes(episodes):
    return sum(episode.succeeded for episode in episodes)


@pytest.mark.parametrize(
    "tell",
    [lambda m: m, lambda m: None, lambda m: 1e6 * m, lambda m: -m, lambda m: np.sin(1e4 * m)],
    ids=["margins", "outcomes", "other unit", "wrong sign", "meaningless"],
)
def test_it_learns_from_context_and_from_later_steps(tell):
    task = TASK.configured(tell=tell)
    assert evaluate(practised(task=task), task, 20).success == 1


def test_denied_the_context_it_can_serve_only_one_kind():
    assert evaluate(practised(use_context=False), TASK, 40).success < 0.7


@pytest.mark.parametrize("model", ["paper", RandomForestClassifier(10)])
def test_other_models_learn_too(model):
    assert successes(practised(model=model, trials=50).trials[-15:]) >= 9


def test_the_random_baseline_does_not():
    assert 0.1 < evaluate(practised(model="random", trials=10), TASK, 100).success < 0.4


def test_the_verdict_is_the_last_transition():
    schema = Schema("s", Step("seen", look), Step("aimed", aim(Range(0, 1))))
    task = Task(targets, success=hit)
    learner = practised(schema, task)
    assert learner.trials[0].steps[-1].action == "verdict"
    assert evaluate(learner, task, 20).success == 1


def test_it_recovers_when_the_world_changes():
    blind = Schema("blind", Step("aimed", aim(Range(0, 1))), Step("hit", hit))
    learner = practised(blind, TASK.configured(size=200), trials=60)
    assert successes(learner.practice(TASK.configured(size=800), 25)[15:]) >= 9


def test_it_steers_toward_the_successor_that_ends_well():
    @action
    def toss(world, spin):
        return Outcome(True, state="heads" if spin > 0.7 else "tails")

    schema = Schema(
        "s",
        Step(("heads", "tails"), toss(Range(0, 1)), name="tossed"),
        Step("won", lambda world: True, after="heads"),
        Step("lost", lambda world: False, after="tails"),
    )
    assert practised(schema, trials=20).recommend().choices["tossed.spin"] > 0.7


def test_after_a_recovery_it_chooses_knowing_what_failed():
    @action
    def key(world, size):
        return size == world.size

    schema = Schema("s", Step("open", key(Choice(200, 800)), recover=lambda world: True))
    assert evaluate(practised(schema, trials=20), TASK, 30).success == 1


def test_a_nested_schema_shares_what_it_learns_between_uses_and_runs():
    twice = Schema("twice", Step("first", AIMING), Step("second", AIMING))
    assert evaluate(Learner(twice, experience=practised()), TASK, 20).success == 1
    learner = practised(twice.fix({"first.aimed.x": 0.2}), TASK.configured(size=200), trials=1)
    assert learner.trials[0].steps[5].probability == 0.5
    assert learner.run(targets(None, size=200)).steps[2].probability > 0.5


def test_ask_and_tell_is_the_same_as_running():
    asked, ran = Learner(AIMING), Learner(AIMING)
    for seed in range(8):
        world, episode = targets(np.random.default_rng(seed)), None
        while episode is None:
            assert asked.ask() is asked.ask()
            episode = asked.tell(asked.ask().action.run(world))
        assert episode == ran.run(world)
    with pytest.raises(InputError, match="before tell"):
        asked.tell(True)


def test_it_says_what_it_would_do_and_how_sure_it_is():
    learner = practised()
    known, strange = learner.recommend({"size": 800}), learner.recommend({"size": 5000})
    assert known.choices["aimed.x"] == pytest.approx(0.8, abs=0.1)
    assert known.familiar and not strange.familiar
    assert known.probability > 0.9 > strange.plausible[0]
    assert "size > 500" in str(learner.explain())
    with pytest.raises(InputError, match="Did you mean 'size'"):
        learner.recommend({"sise": 1})


def test_a_frozen_learner_repeats_itself_and_can_decline():
    learner = practised()
    frozen, world = learner.freeze(min_probability=0.8), targets(None, size=200)
    before = frozen.run(world)
    learner.practice(TASK, 5)
    assert before.succeeded and frozen.run(world) == before
    stranger = targets(None, size=5000)
    assert "size = 5e+03 is unlike" in learner.freeze(familiar_only=True).run(stranger).reason
    assert not hasattr(stranger, "x")
    assert practised(trials=1).freeze(min_probability=0.95).run(world).declined


@pytest.mark.parametrize("model", ["gaussian-process", "paper"])
def test_saving_loading_and_evaluating_change_nothing(model):
    first = practised(trials=13, model=model)
    evaluate(first, TASK, 3)
    first.explain()
    first.save("run")
    second = Learner.load("run", AIMING)
    for learner in (first, second):
        learner.practice(TASK, 13)
        assert learner.trials == practised(trials=26, model=model).trials


def test_a_run_is_extended_and_never_overwritten():
    learner = practised(trials=3)
    learner.save("run")
    learner.practice(TASK, 2)
    learner.save("run")
    for other, message in [
        (practised(trials=3), "does not have"),
        (Learner(AIMING, 1), "seed was 0"),
    ]:
        with pytest.raises(StorageError, match=message):
            other.save("run")
    with pytest.raises(StorageError, match=r"Range\(0, 1\).*Range\(0, 2\)"):
        Learner.load(
            "run",
            Schema("aiming", AIMING.steps[0], Step("aimed", aim(Range(0, 2))), AIMING.steps[2]),
        )
    assert len(Path("run/trials.jsonl").read_text().splitlines()) == 5


def test_global_generators_are_untouched():
    before = random.getstate(), np.random.get_state()[1].tobytes()  # noqa: NPY002
    practised(trials=8, model=RandomForestClassifier(3))
    assert (random.getstate(), np.random.get_state()[1].tobytes()) == before  # noqa: NPY002


def test_a_simulator_fault_is_reported_and_not_learned_from():
    def explode(world):
        raise SimulatorFault("unstable")

    learner = practised(
        Schema("s", Step("aimed", aim(Range(0, 1))), Step("gone", explode)), trials=3
    )
    assert [(trial.fault, trial.succeeded) for trial in learner.trials] == [(True, False)] * 3
    assert learner.ask().probability == 0.5


def test_an_alternative_that_began_unluckily_gets_another_turn():
    @action
    def fair(world):
        return Outcome(world.rng.random() < 0.5)

    @action
    def best(world):
        world.tries += 1
        return Outcome(world.tries > 1, 1 if world.tries > 1 else -5)

    schema = Schema("luck", Step("done", {"fair": fair(), "best": best()}))
    for seed in range(5):
        learner, world = Learner(schema, seed), SimpleNamespace(tries=0)
        world.rng = np.random.default_rng(seed)
        for _ in range(100):
            learner.run(world)
        assert learner.recommend().choices["done"] == "best"
