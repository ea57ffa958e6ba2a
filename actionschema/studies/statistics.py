"""95% intervals on success rates."""

from collections.abc import Sequence

import numpy as np
from scipy import stats


def wilson_interval(successes: int, episodes: int) -> tuple[float, float]:
    low, high = stats.binomtest(successes, episodes).proportion_ci(method="wilson")
    return float(low), float(high)


def seed_interval(successes: Sequence[int], episodes: int) -> tuple[float, float]:
    """Over separately trained seeds, each tested on `episodes` scenes. The seed is the unit.

    Seeds that happen to agree would give a t interval of no width, so it is never narrower than
    the pooled episodes allow.
    """
    low, high = wilson_interval(sum(successes), episodes * len(successes))
    if len(successes) == 1:
        return low, high
    rates = np.divide(successes, episodes)
    half = stats.t.ppf(0.975, len(rates) - 1) * stats.sem(rates)
    return max(min(low, float(rates.mean() - half)), 0), min(
        max(high, float(rates.mean() + half)), 1
    )
