import dataclasses

import numpy as np
import pytest

from actionschema import InputError, Learner, Range, Schema, SchemaError, Step
from actionschema.controllers import Controller, Grasp, Localize, Move, Orient, Place, Reach
from actionschema.controllers.effectors import along, prioritized
from actionschema.testing import fake_world


class Coordinate(Controller):
    direction: tuple
    value: float

    def sense(self, world):
        return world.robot.state.hand.position @ self.direction - self.value

    def effector(self, world):
        return along(np.array(self.direction))


@pytest.mark.parametrize("seed", range(20))
def test_a_subordinate_never_changes_what_its_superior_gets(seed):
    rng = np.random.default_rng(seed)
    tasks = [(rng.normal(size=(rows, 6)), rng.normal(size=rows)) for rows in rng.integers(1, 5, 3)]
    motion = prioritized(tasks, rng.normal(size=6))
    assert tasks[0][0] @ motion == pytest.approx(tasks[0][1])
    without_last = prioritized(tasks[:2], np.zeros(6))
    assert tasks[1][0] @ motion == pytest.approx(tasks[1][0] @ without_last)


def test_compatible_controllers_both_converge():
    world = fake_world()
    outcome = Coordinate((0.6, 0, 0.8), 0.5).subject_to(Coordinate((0, 0, 1), 0.3)).run(world)
    assert outcome.succeeded
    assert world.robot.state.hand.position == pytest.approx([0.26 / 0.6, 0, 0.3], abs=0.005)


def test_in_a_conflict_the_superior_wins_and_the_step_fails():
    world = fake_world()
    outcome = Coordinate((0, 0, 1), 0.5).subject_to(Coordinate((0, 0, 1), 0.3)).run(world)
    assert not outcome.succeeded
    assert world.robot.state.hand.position[2] == pytest.approx(0.3, abs=0.001)


def test_members_that_share_a_parameter_name_keep_their_own():
    both = Coordinate((1, 0, 0), Range(0, 1)).subject_to(Coordinate((0, 0, 1), Range(0, 1)))
    bound = both.bind({"0.value": 0.3, "1.value": 0.6})
    assert [member.value for member in bound.members] == [0.3, 0.6]


def test_a_reach_with_nothing_localized_says_so():
    assert "put a Localize step first" in Orient().subject_to(Reach()).run(fake_world()).reason


def test_a_missing_sensor_is_refused_before_anything_moves():
    world = fake_world()
    world.robot.spec = dataclasses.replace(world.robot.spec, sensors=frozenset())
    schema = Schema("s", Step("up", Move((0.5, 0, 0.4))), Step("down", Place((0.5, 0))))
    with pytest.raises(SchemaError, match="Place needs the sensor 'wrench'"):
        Learner(schema).run(world)
    assert world.robot.sent == []


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_an_exception_leaves_the_robot_holding_still(error):
    class Breaks(Controller):
        def sense(self, world):
            if world.robot.state.time > 0.2:
                raise error
            return np.ones(3)

    world = fake_world()
    with pytest.raises(error):
        Breaks().run(world)
    assert world.robot.stops == 1


def test_a_sensor_of_the_wrong_shape_is_refused():
    class Wrong(Controller):
        def sense(self, world):
            return np.array([1.0, np.nan])

    with pytest.raises(InputError, match="3 finite numbers"):
        Wrong().run(fake_world())


@pytest.mark.parametrize(
    "make",
    [
        lambda: Grasp(force=-1),
        lambda: Grasp(force=Range(-5, 5)),
        lambda: Reach(along=float("nan")),
        lambda: Move((0, 0, 0), frame="world"),
        lambda: Move((0, 0)),
        lambda: Localize(index=-1),
    ],
)
def test_a_bad_argument_is_refused_when_the_controller_is_built(make):
    with pytest.raises(InputError):
        make()
