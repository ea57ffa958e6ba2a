"""Two readings of a step's trials: by their outcomes alone, or by their margins."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import ndtr

from actionschema.geometry import Array
from actionschema.learners.models.evidence import CONTEXT, EARLIER, EPOCH, OWN, Encoder, Observation
from actionschema.learners.models.gaussian_process import (
    Kernel,
    Posterior,
    fit_kernel,
    probit_sites,
    propagate,
)


class _Beliefs(NamedTuple):
    """Before any data. Length scales are log-normal, with these medians, on inputs of unit range.

    They are short for parameters, or small good regions are missed, and longer for what merely
    may matter. Outcomes say less than margins do, so their priors are firmer and their optimism
    greater.
    """

    scales: Mapping[str, float]  # by role
    spread: float  # of the scales' logarithms
    optimism: float  # standard deviations


_OF_OUTCOMES = _Beliefs({OWN: 0.2, EARLIER: 0.22, CONTEXT: 0.7, EPOCH: 0.5}, 0.35, 2.0)
_OF_MARGINS = _Beliefs({OWN: 0.3, EARLIER: 0.35, CONTEXT: 1.2, EPOCH: 0.5}, 0.5, 1.5)
# Optimism has spoken for most of the doubt already. Counting it again would keep the learner on a
# fair choice while a better one goes untried.
_DOUBT_KEPT = np.array([[1], [1], [1], [0.3], [1]])
_FAIR_TRIAL, _POOR = 10, 0.4  # trials before a step is judged by a success rate as low as this
_DISCRETE_SCALE = 1.2
_PLAUSIBLE = 1.5  # standard deviations
# In ranking plans, a margin counts as safe only well clear of zero. So the learner keeps moving
# away from the edge of failure, and does not settle for an alternative that was merely lucky.
_COMFORT = 0.55


class Likelihood(Protocol):
    """A step succeeds where the latent function, plus some noise, is positive."""

    kernel: Kernel

    def chances(self, mean: Array, variance: Array, restraint: Array | float = 0) -> Array:
        """A row for each field of an `Estimate`.

        `restraint` takes that many standard deviations off the optimism.
        """

    def posterior(self, points: Array, seen: Sequence[Observation]) -> Posterior: ...

    def extend(self, posterior: Posterior, point: Array, seen: Observation) -> None: ...


def signs_of(observations: Sequence[Observation]) -> Array:
    return np.array([1.0 if seen.succeeded else -1.0 for seen in observations])


def _prior_scales(encoder: Encoder, beliefs: _Beliefs) -> tuple[Array, Array]:
    """Medians and spreads. A value that barely varies is likely noise, but data may object."""
    roles = (name[: name.index(":") + 1] for name in encoder.column_names)
    scales = [beliefs.scales.get(role, _DISCRETE_SCALE) for role in roles]
    medians = np.where(encoder.discrete, _DISCRETE_SCALE, scales) * encoder.steadiness
    return medians, beliefs.spread + np.log(encoder.steadiness) / 2


def _chances(mean: Array, variance: Array, noise: Array | float, optimism: Array | float) -> Array:
    doubt = np.sqrt(variance)
    means = np.array(
        [
            mean,
            mean + _PLAUSIBLE * doubt,
            mean - _PLAUSIBLE * doubt,
            mean + optimism * doubt,
            mean - doubt,
        ]
    )
    return ndtr(means / np.sqrt(_DOUBT_KEPT * variance + noise))


class Outcomes:
    """Probit classification."""

    def __init__(self, encoder: Encoder, points: Array, seen: Sequence[Observation]) -> None:
        scales, spreads = _prior_scales(encoder, _OF_OUTCOMES)
        prior = Kernel(scales, amplitude=3, offset=2, noise=1e-3)
        spreads = np.append(spreads, [0.4, 0.3, 0])
        signs = signs_of(seen)
        self.kernel = prior
        # With one outcome only, the evidence always favours a flat function, which ends the search.
        if signs.min() < signs.max():
            self.kernel = fit_kernel(prior, spreads, points, *propagate(prior, points, signs))

    def chances(self, mean: Array, variance: Array, restraint: Array | float = 0) -> Array:
        return _chances(mean, variance, 1, _OF_OUTCOMES.optimism - restraint)

    def posterior(self, points: Array, seen: Sequence[Observation]) -> Posterior:
        return Posterior(self.kernel, points, *propagate(self.kernel, points, signs_of(seen)))

    def extend(self, posterior: Posterior, point: Array, seen: Observation) -> None:
        value, variance = probit_sites(signs_of([seen]), *posterior.predict(point[None]))
        posterior.add(point, value[0], variance[0])


class Margins:
    """Regression on the margin. The outcome overrides one that is absent or of the wrong sign."""

    def __init__(self, encoder: Encoder, points: Array, seen: Sequence[Observation]) -> None:
        margins = np.array([item.margin for item in seen if agrees(item)])
        # Compressing the tails keeps one wild miss from flattening everything else.
        self._knee = float(np.median(np.abs(margins))) or float(np.abs(margins).max()) or 1.0
        self._unit = float(np.sqrt(np.mean(np.arcsinh(margins / self._knee) ** 2))) or 1.0
        scales, spreads = _prior_scales(encoder, _OF_MARGINS)
        prior = Kernel(scales, amplitude=1, offset=1, noise=0.1)
        spreads = np.append(spreads, [0.5, 0.3, 0.9])
        # A few like failures would be read as failure everywhere, and the step never tried again.
        if len(seen) < _FAIR_TRIAL and np.mean(signs_of(seen) > 0) <= _POOR:
            self.kernel = dataclasses.replace(prior, offset=0.4)
        else:
            self.kernel = fit_kernel(prior, spreads, points, *self._sites(seen))

    def chances(self, mean: Array, variance: Array, restraint: Array | float = 0) -> Array:
        noise = self.kernel.noise**2 + np.array([[0], [0], [0], [_COMFORT**2], [_COMFORT**2]])
        return _chances(mean, variance, noise, _OF_MARGINS.optimism - restraint)

    def posterior(self, points: Array, seen: Sequence[Observation]) -> Posterior:
        return Posterior(self.kernel, points, *self._sites(seen))

    def extend(self, posterior: Posterior, point: Array, seen: Observation) -> None:
        value, variance = self._sites([seen])
        posterior.add(point, value[0], variance[0])

    def _sites(self, seen: Sequence[Observation]) -> tuple[Array, Array]:
        margins = np.array([item.margin if agrees(item) else np.nan for item in seen])
        missing = np.isnan(margins)
        measured = np.arcsinh(margins / self._knee) / self._unit
        return np.where(missing, 0.7 * signs_of(seen), measured), np.where(missing, 0.3, 1e-4)


def agrees(seen: Observation) -> bool:
    return seen.margin is not None and (seen.margin >= 0) == seen.succeeded
