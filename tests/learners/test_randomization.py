import numpy as np
import pytest

import actionschema as asc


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
