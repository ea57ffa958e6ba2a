"""The default success model: a Gaussian process that notices when the world changes."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.models.change import ChangeDetector
from actionschema.learners.models.evidence import (
    EPOCH,
    Encoder,
    Estimate,
    Inputs,
    Observation,
    last_checkpoint,
    squared_distances,
    uninformed,
)
from actionschema.learners.models.gaussian_process import Posterior
from actionschema.learners.models.likelihoods import Likelihood, Margins, Outcomes, agrees, signs_of
from actionschema.schemas.parameters import Parameter

_REFIT_GROWTH = 1.2
_RECENT, _SPREAD_OUT = 48, 80  # the observations that a posterior is built on, at most
_EXTENSIONS = 32  # rank-one updates before it is built again
_MARGIN_HEAD_START = 3.0  # nats: margins are trusted until they predict outcomes clearly worse
_EDGE_RESTRAINT = 0.8  # standard deviations less optimism
_FAITH = 2.0  # trials' worth of trust in the model, against nearby surprises


class LatentModel:
    def __init__(self, parameters: Mapping[str, Parameter]) -> None:
        self._parameters = parameters
        self._seen: list[Observation] = []
        self._names: set[str] = set()
        self._detector, self._epoch = ChangeDetector(), 0
        self._forced_refit = 0  # the latest size at which the inputs gained a column or an epoch
        self._fitted = self._built = self._included = 0
        self._uneventful = True  # only plain successes so far, which say nothing about any input

    def observe(self, observation: Observation) -> None:
        self._seen.append(observation._replace(inputs={**observation.inputs, EPOCH: self._epoch}))
        self._uneventful &= observation.succeeded and observation.margin is None
        onset = self._detector.onset(len(self._seen) - 1, observation)
        if onset is not None:
            self._epoch += 1
            for seen in self._seen[onset:]:
                seen.inputs[EPOCH] = self._epoch
        if onset is not None or not observation.inputs.keys() <= self._names:
            self._names.update(observation.inputs)
            self._forced_refit = len(self._seen)

    def estimate(self, inputs: Inputs, rows: int) -> Estimate:
        if not self._seen:
            return uninformed(rows)
        if self._uneventful:
            chance = 1 - 0.5 / (len(self._seen) + 1) ** 1.5
            return Estimate.of([[chance], [1], [chance], [1], [chance]], rows)
        self._catch_up()
        posterior = self._posterior
        points = self._encoder.of_inputs({**inputs, EPOCH: self._epoch}, rows, posterior.points)
        covariances = posterior.kernel(posterior.points, points)
        mean, variance = posterior.predict_from(covariances)
        # Doubt is greatest in the corners of the space, where a trial also tells the least.
        offsets = (2 * points[:, self._encoder.ranged] - 1) ** 2
        restraint = _EDGE_RESTRAINT * (offsets**2).sum(axis=1) / max(offsets.shape[1], 1)
        chances = self._likelihood.chances(mean, variance, restraint)
        chances *= 1 - self._let_down(covariances)
        return Estimate.of(chances, rows)

    def _let_down(self, covariances: Array) -> Array | float:
        """How often trials near each point failed though the model was sure of them.

        A margin that is usually ample and now and then collapses is far from Gaussian. Without
        this, the model would go on promising success there.
        """
        if self._surprises.max() < 0.5:
            return 0.0
        kernel = self._posterior.kernel
        weights = np.array([self._surprises, np.ones(len(self._surprises))])
        near = weights @ covariances - kernel.offset**2 * weights.sum(axis=1, keepdims=True)
        surprise, trials = near / kernel.amplitude**2
        return np.maximum(surprise, 0) / (trials + _FAITH)

    def _catch_up(self) -> None:
        count = len(self._seen)
        if count == self._included:
            return
        fitted = max(last_checkpoint(count, _REFIT_GROWTH), self._forced_refit)
        built = count - (count - fitted) % _EXTENSIONS
        if fitted != self._fitted:
            self._fit(fitted)
        if built != self._built:
            points, working = self._working_set(built)
            self._posterior = self._likelihood.posterior(points, working)
            self._surprises = _surprises(_left_out(self._posterior, self._likelihood), working)
            self._built = self._included = built
        for seen in self._seen[self._included :]:
            point = self._encoder.of_observations([seen])[0]
            expected = self._likelihood.chances(*self._posterior.predict(point[None]))[0]
            self._surprises = np.append(self._surprises, _surprises(expected, [seen]))
            self._likelihood.extend(self._posterior, point, seen)
        self._included = count

    def _fit(self, count: int) -> None:
        self._encoder = Encoder(self._pool(count), self._parameters)
        points, seen = self._working_set(count)
        readings: list[tuple[Likelihood, float]] = [(Outcomes(self._encoder, points, seen), 0)]
        if sum(map(agrees, seen)) >= 0.6 * len(seen):
            readings.append((Margins(self._encoder, points, seen), _MARGIN_HEAD_START))
        best = -math.inf
        for likelihood, head_start in readings:
            posterior = likelihood.posterior(points, seen)
            expected = _left_out(posterior, likelihood)
            foreseen = np.where(signs_of(seen) > 0, expected, 1 - expected)
            score = head_start + np.log(np.maximum(foreseen, 0.02)).sum()
            if score > best:
                best, self._likelihood, self._posterior = score, likelihood, posterior
                self._surprises = _surprises(expected, seen)
        self._fitted = self._built = self._included = count

    def _pool(self, count: int) -> list[Observation]:
        """A bounded share of the first `count`: the early exploring ones, a stride, the latest."""
        recent = max(count - 3 * _RECENT, 0)
        early = min(2 * _SPREAD_OUT, recent)
        stride = max((recent - early) // _SPREAD_OUT, 1)
        return self._seen[:early] + self._seen[early:recent:stride] + self._seen[recent:count]

    def _working_set(self, count: int) -> tuple[Array, list[Observation]]:
        """Chosen by inputs alone: choosing by outcome would bias the probabilities."""
        pool = self._pool(count)
        points = self._encoder.of_observations(pool)
        if len(pool) <= _RECENT + _SPREAD_OUT:
            return points, pool
        kept = list(range(len(pool) - _RECENT, len(pool)))
        distances = squared_distances(points, points)
        gaps = distances[kept].min(axis=0)
        gaps[kept] = -1
        for _ in range(_SPREAD_OUT):
            kept.append(int(gaps.argmax()))
            np.minimum(gaps, distances[kept[-1]], out=gaps)
            gaps[kept[-1]] = -1
        kept.sort()
        return points[kept], [pool[index] for index in kept]


def _left_out(posterior: Posterior, likelihood: Likelihood) -> Array:
    """Each trial's chance of success, as predicted from all the others."""
    return likelihood.chances(*posterior.left_out())[0]


def _surprises(expected: Array, seen: Sequence[Observation]) -> Array:
    """The prediction less the result, for trials that were expected to succeed."""
    return (expected > 0.7) * (expected - (signs_of(seen) > 0))
