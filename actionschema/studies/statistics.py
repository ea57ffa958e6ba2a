"""95% intervals on success rates, and on the differences between them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

_FEW = 10  # of the rarer outcome, below which the seeds' spread says little


def _floor_level(rare: int, by_seed: ArrayLike) -> float:
    """Of the interval over episodes that one over seeds may not be narrower than.

    Seeds that happen to agree give a t interval of no width. Where the t interval can be trusted,
    a floor at the full 95% would raise the coverage above 98%.
    """
    return 0.95 if rare < _FEW or np.ptp(np.asarray(by_seed)) < 1e-12 else 0.8


def wilson_interval(successes: int, episodes: int, level: float = 0.95) -> tuple[float, float]:
    low, high = stats.binomtest(successes, episodes).proportion_ci(level, method="wilson")
    return float(low), float(high)


def seed_interval(successes: Sequence[int], episodes: int) -> tuple[float, float]:
    """Over separately trained seeds, each tested on `episodes` scenes. The seed is the unit."""
    won, total = sum(successes), episodes * len(successes)
    low, high = wilson_interval(won, total, _floor_level(min(won, total - won), successes))
    if len(successes) == 1:
        return low, high
    rates = np.divide(successes, episodes)
    half = stats.t.ppf(0.975, len(rates) - 1) * stats.sem(rates)
    return max(min(low, float(rates.mean() - half)), 0), min(
        max(high, float(rates.mean() + half)), 1
    )


class Difference(NamedTuple):
    """One method's success rate minus another's."""

    mean: float
    interval: tuple[float, float]
    probability: float  # that the first one's true rate is the higher, from a flat prior
    p_value: float


def paired_difference(first: ArrayLike, second: ArrayLike) -> Difference:
    """From outcomes on the same scenes, (seeds, scenes) each.

    The evidence of the seeds or of the scenes counts, whichever is weaker.
    """
    gaps = np.subtract(first, second, dtype=float)
    wins, losses, mean = int((gaps > 0).sum()), int((gaps < 0).sum()), float(gaps.mean())
    # Agresti and Min (2005): half a pair is added to each of the four cells.
    pairs, by_seed = gaps.size + 2, gaps.mean(axis=1)
    centre = (wins - losses) / pairs
    half = stats.norm.ppf(0.5 + _floor_level(wins + losses, by_seed) / 2)
    half *= math.sqrt(((wins + losses + 1) / pairs - centre**2) / pairs)
    low, high = centre - half, centre + half
    chance = stats.beta.sf(0.5, wins + 1, losses + 1)
    p_value = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0
    if np.ptp(by_seed) > 1e-12:
        test = stats.ttest_1samp(by_seed, 0)
        over_seeds = test.confidence_interval()
        low, high = min(low, over_seeds.low), max(high, over_seeds.high)
        chance = min(chance, stats.t.cdf(test.statistic, test.df), key=lambda p: abs(p - 0.5))
        p_value = max(p_value, test.pvalue)
    interval = (max(float(low), -1.0), min(float(high), 1.0))
    return Difference(mean, interval, float(chance), float(p_value))


def separated(differences: Sequence[Difference]) -> list[bool]:
    """Which are real at the 5% level, allowing for their number (Benjamini and Hochberg)."""
    if not differences:
        return []
    adjusted = stats.false_discovery_control([each.p_value for each in differences])
    return (adjusted < 0.05).tolist()
