import numpy as np
import pytest

from actionschema.studies.statistics import (
    paired_difference,
    seed_interval,
    separated,
    wilson_interval,
)


def test_intervals():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert seed_interval([50, 60, 70, 80, 90], 100) == pytest.approx((0.5037, 0.8963), abs=1e-4)
    assert seed_interval([100, 100], 100)[0] < 0.99


def outcomes(*successes):
    return [np.arange(100) < count for count in successes]


def test_pairing_finds_a_small_steady_lead_that_seeds_of_mixed_fortune_hide():
    steady = paired_difference(outcomes(35, 56, 74, 96), outcomes(30, 50, 70, 90))
    assert steady.mean == pytest.approx(0.0525)
    assert steady.interval[0] > 0 and steady.probability > 0.99
    mixed = paired_difference(outcomes(96, 74, 56, 35), outcomes(30, 50, 70, 90))
    assert mixed.interval[0] < 0 and 0.5 < mixed.probability < 0.7
    assert separated([steady, mixed]) == [True, False]


def test_a_few_agreeing_scenes_prove_nothing():
    one = paired_difference([[True], [True]], [[False], [False]])
    assert one.p_value == 0.5 and one.interval[0] < 0
    same = paired_difference(outcomes(100, 100), outcomes(100, 100))
    assert same.probability == pytest.approx(0.5) and same.interval[0] < 0 < same.interval[1]
