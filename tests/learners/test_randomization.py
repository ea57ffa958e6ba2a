import numpy as np
import pytest

import actionschema as asc
from actionschema.learners.sac.randomization import Randomization


def test_an_end_moves_out_only_where_the_policy_succeeds():
    ranges = Randomization({"mass": asc.Widening(1, 9, start=5, step=1.5)})
    rng = np.random.default_rng(0)
    assert ranges.draw(rng, False) == ({"mass": 5}, None)
    for _ in range(200):
        values, end = ranges.draw(rng, True)
        ranges.report(end, values["mass"] < 6)
    assert ranges.ranges == {"mass": (1, 6.5)}
    assert ranges.closed_ends == [(0, 1)]
    drawn = [ranges.draw(rng, False)[0]["mass"] for _ in range(200)]
    assert 1 <= min(drawn) < 1.2 and 6.3 < max(drawn) <= 6.5


def test_table_ii_has_ten_parameters_and_each_reaches_the_scene():
    task = asc.tasks.load("occluded-grasp").randomized()
    starts = {path: setting.start for path, setting in task.widening.items()}

    def scene(**values):
        return repr(task.draw(np.random.default_rng(0), starts | values).to_dict())

    assert len(starts) == 10
    for path, setting in task.widening.items():
        assert scene(**{path: setting.low}) != scene(**{path: setting.high}), path


def test_a_task_without_ranges_cannot_be_randomized():
    with pytest.raises(asc.InputError, match="declares no randomization"):
        asc.tasks.load("mixed").randomized()
