import pytest

from actionschema import Choice, Outcome, Range, Schema, SchemaError, Step, action
from actionschema.controllers import Grasp, Localize, Orient, Reach


@action
def act(world, x=0.0):
    return Outcome(True)


def localize_reach_grasp():
    reach = Reach(along=Range(0, 1))
    reaches = {"position": reach, "aligned": Orient(angle=Range(0, 1.5)).subject_to(reach)}
    steps = Step("localized", Localize()), Step("reached", reaches)
    return Schema("pick", *steps, Step("grasped", Grasp(force=Choice(10, 40))))


def test_a_list_of_steps_gives_the_papers_states_policy_and_transitions():
    schema = localize_reach_grasp()
    assert schema.states == ("start", "localized", "reached", "grasped")
    assert schema.policy == {"start": "localized", "localized": "reached", "reached": "grasped"}
    assert schema.transitions["localized", "reached"] == ("reached",)
    assert schema.final_states == ("grasped",)


def test_an_action_used_twice_has_two_sets_of_parameters():
    assert list(localize_reach_grasp().parameters) == [
        "reached",
        "reached.position.along",
        "reached.aligned.along",
        "reached.aligned.angle",
        "grasped.force",
    ]


def test_every_concrete_action_maps_back_to_what_the_policy_asks_for():
    outer = Schema(
        "outer", Step("ready", act()), Step("held", {"own": localize_reach_grasp(), "b": act()})
    )
    assert [option.path for option in outer.options("ready")] == ["held.own.localized", "held.b"]
    for state, options in outer.unfolded.options.items():
        for option in options:
            assert outer.abstract_action(option) == outer.policy[outer.abstract_state(state)]
    assert outer.abstract_state("held.own.reached") == "ready"


def test_fix_pins_choices_in_a_copy():
    schema = localize_reach_grasp()
    fixed = schema.fix({"reached.aligned.angle": 1.0}, reached="aligned")
    assert list(fixed.parameters) == ["reached.aligned.along", "grasped.force"]
    assert len(schema.parameters) == 5
    assert list(Schema("outer", Step("in", fixed)).parameters) == [
        "in.reached.aligned.along",
        "in.grasped.force",
    ]


def test_parameters_are_found_inside_tuples_and_among_defaults():
    @action
    def shove(world, offset, force=Range(1, 2)):  # noqa: B008
        return True

    made = shove(offset=(0, Range(0, 1)))
    assert set(made.parameters) == {"force", "offset.1"}
    assert made.bind({"force": 1.5, "offset.1": 0.2}).arguments == {
        "force": 1.5,
        "offset": (0, 0.2),
    }


BROKEN = {
    "form a cycle.*recover=": lambda: Schema(
        "s", Step("a", act()), Step("b", act()), Step("a", act(), name="again")
    ),
    "'a' appears twice. Rename": lambda: Schema("s", Step("a", act()), Step("a", act())),
    "unreachable.*Did you mean 'seen'": lambda: Schema(
        "s", Step("seen", act()), Step("b", act(), after="sean")
    ),
    "b → c → b form a cycle": lambda: Schema(
        "s", Step("a", act()), Step("c", act(), after="b"), Step("b", act())
    ),
    "both leave 'start'": lambda: Schema("s", Step("a", act()), Step("b", act(), after="start")),
    "Say which with after=": lambda: Schema("s", Step(("a", "b"), act()), Step("c", act())),
    "empty. Give the low end first": lambda: Range(1, 1),
    "finite number": lambda: Range(0, float("nan")),
    "is empty. List": lambda: Choice(),
    "twice": lambda: Choice(1, 1),
    "one by one": lambda: Choice([1, 2]),
    "no alternatives": lambda: Step("a", {}),
    r"Call it: act\(": lambda: Step("a", act),
    r"Call it: Grasp\(": lambda: Step("a", Grasp),
    "not an action": lambda: Step("a", 3),
    "without dots": lambda: Step("a.b", act()),
    "reserved": lambda: Step("verdict", act()),
    "Did you mean 'force'": lambda: Grasp(forse=3),
    "it takes: x": lambda: act(y=1),
    "starts with its name": lambda: Schema(Step("a", act())),
    "Did you mean 'grasped.force'": lambda: localize_reach_grasp().fix({"grasp.force": 10}),
    r"Pick from Choice\(10, 40\)": lambda: localize_reach_grasp().fix({"grasped.force": 20}),
    "Add recover=": lambda: Step("a", act(), retries=2),
    "recovery is not learned": lambda: Step("a", act(), recover=act(Range(0, 1))),
    "Two different schemas": lambda: Schema("s", Step("a", Schema("s", Step("b", act())))),
    "limit is 200": lambda: Schema("s", *(Step(f"s{i}", act()) for i in range(201))),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_schema_is_refused_with_the_fix(message):
    with pytest.raises(SchemaError, match=message):
        BROKEN[message]()
