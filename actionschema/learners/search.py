"""Samples candidate plans and picks one: the sample-based form of equation 11."""

from collections.abc import Callable

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.knowledge import Knowledge
from actionschema.learners.values import PlanValues
from actionschema.schemas.parameters import Choice

_CANDIDATES, _REFINEMENTS, _LEADERS = 160, 48, 4
_PAPER_SAMPLES = 32
_ALMOST_ONE = 1 - 1e-9


class Sampler:
    """Draws plans in the unit cube, with pinned choices pinned."""

    def __init__(self, knowledge: Knowledge, rng: np.random.Generator) -> None:
        self.knowledge, self.rng = knowledge, rng
        parameters = knowledge.parameters.values()
        self._options = np.array(
            [len(p.options) if isinstance(p, Choice) else 0 for p in parameters]
        )
        pinned = knowledge.units_of(knowledge.schema.unfolded.pinned)
        self._pinned = np.array([pinned.get(path, np.nan) for path in knowledge.paths])

    def uniform(self, count: int) -> Array:
        return self._tidied(self.rng.random((count, len(self._options))))

    def near(self, centres: Array, count: int, spreads: tuple[float, ...]) -> Array:
        """Choices that a centre never made (NaN) are drawn afresh."""
        plans = centres[self.rng.integers(len(centres), size=count)]
        spread = np.take(spreads, self.rng.integers(len(spreads), size=(count, 1)))
        moved = plans + (self._options == 0) * spread * self.rng.standard_normal(plans.shape)
        switched = (self._options > 0) & (self.rng.random(plans.shape) < spread)
        fresh = self.rng.random(plans.shape)
        return self._tidied(np.where(np.isnan(plans) | switched, fresh, moved))

    def _tidied(self, plans: Array) -> Array:
        plans = plans.clip(0, _ALMOST_ONE)
        centred = (np.floor(plans * self._options) + 0.5) / np.maximum(self._options, 1)
        plans = np.where(self._options > 0, centred, plans)
        return np.where(np.isnan(self._pinned), plans, self._pinned)


Search = Callable[[PlanValues, Sampler, Array | None], Array]


def refining_search(values: PlanValues, sampler: Sampler, incumbent: Array | None) -> Array:
    """Uniform plans and plans near past trials, then a closer look around the best of them."""
    knowledge, share = sampler.knowledge, _CANDIDATES // 4
    nearby = [
        sampler.near(np.array(past), share, (0, 0.05, 0.1, 0.2))
        for past in (knowledge.successes, knowledge.latest)
        if past
    ]
    if incumbent is not None:
        nearby.append(incumbent[None])
    plans = np.vstack([sampler.uniform(_CANDIDATES - sum(map(len, nearby))), *nearby])
    scores = values(plans)
    leaders = plans[np.argsort(-scores, kind="stable")[:_LEADERS]]
    plans = np.vstack([leaders[:1], sampler.near(leaders, _REFINEMENTS, (0.02, 0.05, 0.12))])
    return plans[values(plans).argmax()]


def paper_search(values: PlanValues, sampler: Sampler, incumbent: Array | None) -> Array:
    """Section IV-C: a few samples, drawn in proportion to the next step's own success."""
    plans = sampler.uniform(8 * _PAPER_SAMPLES)
    weights = values.first_step(plans)
    drawn = sampler.rng.choice(len(plans), _PAPER_SAMPLES, replace=False, p=weights / weights.sum())
    return plans[drawn][values(plans[drawn]).argmax()]


def random_search(values: PlanValues, sampler: Sampler, incumbent: Array | None) -> Array:
    return sampler.uniform(1)[0]
