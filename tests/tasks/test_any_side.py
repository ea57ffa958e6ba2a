import pytest

import actionschema as asc
from actionschema.controllers import Localize, Move

SLIDING = {"force": 25, "speed": 0.05}
BY_HAND = {f"placed.{step}.{k}": v for step in ("turned", "dragged") for k, v in SLIDING.items()}


@pytest.mark.parametrize("side", range(4))
def test_each_side_is_brought_round_and_lifted(side):
    schema = asc.tasks.load_schema("any-side").fix({**BY_HAND, "placed.dragged.to.0": 0.715})
    (trial,) = asc.evaluate(
        schema.fix(reached="extrinsic"), asc.tasks.load("any-side", side=side), 1
    ).trials
    assert trial.verdict == "succeeded"
    assert trial.context["depth"] == (0.15 if side % 2 else 0.2)


def test_a_method_that_overruns_the_time_limit_fails():
    task = asc.Task(lambda rng: asc.Scene([asc.Box((0.04,) * 3)]), time_limit=1)
    slow = asc.Schema(
        "s", asc.Step("a", Localize()), asc.Step("b", Move((0.5, 0.2, 0.3), speed=0.05))
    )
    assert asc.evaluate(slow, task, 1).trials[0].reason == "b: the task's 1 s ran out"
