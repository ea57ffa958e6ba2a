from types import SimpleNamespace

import pytest

from actionschema import InputError, Learner, Outcome, Range, Schema, SchemaError, Step, action


@action
def note(world, name, works=True, state=None, **context):
    world.append(name)
    return Outcome(works, reason="as told", state=state, context=context)


def run(*steps):
    log = []
    return Learner(Schema("s", *steps)).run(log), log


def test_a_failed_step_is_recorded_and_ends_the_episode():
    episode, log = run(Step("a", note("a")), Step("b", note("b", False)), Step("c", note("c")))
    assert log == ["a", "b"]
    assert (episode.succeeded, episode.failed_step, episode.reason) == (False, "b", "b: as told")


def test_each_step_records_its_choice_prediction_outcome_and_reason():
    @action
    def squeeze(world, force):
        return Outcome(False, margin=force - 100, reason="slipped")

    learner = Learner(Schema("s", Step("held", {"firmly": squeeze(Range(5, 40))})))
    first, second = (learner.run(None).steps[0] for _ in range(2))
    assert first.choices["held"] == "firmly"
    assert first.outcome.margin == first.choices["held.firmly.force"] - 100
    assert first.outcome.reason == "slipped"
    assert first.probability == 0.5 > second.probability


def test_a_steps_check_can_fail_an_action_that_converged():
    episode, log = run(Step("a", note("a"), check=lambda world: "b" in world), Step("b", note("b")))
    assert log == ["a"]
    assert "check of a returned False" in episode.reason


def test_the_check_of_a_nested_step_runs_after_its_last_action():
    inner = Schema("inner", Step("x", note("x")), Step("y", note("y")))
    seen = []
    episode, _ = run(Step("a", inner, check=lambda world: seen.append(list(world)) is None))
    assert seen == [["x", "y"]]
    assert [step.action for step in episode.steps] == ["a.x", "a.y"]


@pytest.mark.parametrize(
    ("state", "path"), [("left", ["look", "l", "end"]), ("right", ["look", "r", "end"])]
)
def test_the_policy_branches_on_the_state_reached(state, path):
    episode, log = run(
        Step(("left", "right"), note("look", state=state), name="looked"),
        Step("middle", note("l"), after="left"),
        Step("middle", note("r"), after="right", name="from right"),
        Step("end", note("end")),
    )
    assert episode.succeeded
    assert log == path


def test_a_branching_action_must_name_a_valid_state():
    with pytest.raises(SchemaError, match="Valid: left, right"):
        run(Step(("left", "right"), note("look", state="up")))


def test_recovery_is_bounded():
    episode, log = run(Step("a", note("try", False), recover=note("back"), retries=2))
    assert log == ["try", "back", "try", "back", "try"]
    assert not episode.succeeded


def test_a_failed_recovery_ends_the_episode():
    episode, log = run(Step("a", note("try", False), recover=note("back", False), retries=3))
    assert log == ["try", "back"]
    assert episode.failed_step == "a.recover"


def test_a_range_scales_with_the_context():
    @action
    def open_to(world, gap):
        world.gap = gap
        return True

    world = SimpleNamespace()
    schema = Schema("s", Step("open", open_to(Range(1, 2, per="width"))))
    episode = Learner(schema).run(world, context={"width": 0.03})
    assert world.gap == pytest.approx(0.03 * episode.choices["open.gap"])
    with pytest.raises(SchemaError, match="no earlier step reported"):
        Learner(schema).run(world)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Outcome(True, margin=float("nan")),
        lambda: Outcome(True, context={"size": [1, 2]}),
        lambda: Outcome("yes"),
        lambda: run(Step("a", lambda world: None)),
    ],
)
def test_a_meaningless_outcome_is_refused(make):
    with pytest.raises(InputError):
        make()
