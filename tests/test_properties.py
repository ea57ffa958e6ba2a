import tempfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actionschema as asc
from actionschema.learners.runs import read_run

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
numbers = st.floats(-1e6, 1e6)
vectors = st.tuples(*[st.floats(-3, 3)] * 3)
poses = st.builds(asc.Pose.from_rotation_vector, vectors, vectors)
names = st.text(min_size=1).filter(
    lambda s: s.strip() and "." not in s and s not in ("start", "verdict")
)


@quick
@given(poses, poses)
def test_poses_survive_composing_displacing_and_each_encoding(a, b):
    for same in (
        b.inverse() @ b @ a,
        b.displaced(b.displacement_to(a)),
        asc.Pose.from_xyz_wxyz(a.xyz_wxyz),
        asc.Pose.from_matrix(a.matrix),
    ):
        assert same.matrix == pytest.approx(a.matrix, abs=1e-6)


@quick
@given(numbers, st.floats(1e-3, 1e6), st.floats(0, 1), st.lists(numbers, min_size=1, unique=True))
def test_a_parameter_admits_each_value_that_it_gives(low, span, unit, options):
    for parameter in (asc.Range(low, low + span), asc.Choice(*options)):
        value = parameter.value_at(unit)
        assert parameter.admits(value)
        assert parameter.value_at(parameter.unit_of(value)) == pytest.approx(value, abs=1e-6)


@asc.action
def gamble(world, x, states):
    state = states[world.integers(len(states))]
    return asc.Outcome(world.random() < x, context={state: world.normal()}, state=state)


@st.composite
def schemas(draw):
    """Each step leaves an open state, for new ones."""
    unused, ends, steps = draw(st.lists(names, min_size=2, max_size=7, unique=True)), ["start"], []
    while unused:
        source = ends.pop(draw(st.integers(0, len(ends) - 1)))
        states = [unused.pop() for _ in range(draw(st.integers(1, min(2, len(unused)))))]
        action = gamble(asc.Range(0.5, 1), tuple(states))
        how = {"a": action, "b": action} if draw(st.booleans()) else action
        steps.append(asc.Step(states, how, after=source))
        ends += states
    return asc.Schema(draw(names), *steps)


@quick
@given(schemas(), st.integers(0, 1000))
def test_an_episode_follows_its_schemas_graph_and_survives_saving(schema, seed):
    learner, world = asc.Learner(schema, seed), np.random.default_rng(seed)
    for _ in range(3):
        episode, state = learner.run(world), "start"
        for step in episode.steps:
            assert step.state == state
            assert step.outcome.state in schema.transitions[state, schema.policy[state]]
            state = step.outcome.state
        assert episode.succeeded == (step.outcome.succeeded and state in schema.final_states)
    with tempfile.TemporaryDirectory() as folder:
        learner.save(folder)
        assert read_run(folder).trials == learner.trials
        assert asc.Learner.load(folder, schema).recommend() == learner.recommend()
