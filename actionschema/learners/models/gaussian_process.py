"""Gaussian-process algebra: a stationary kernel plus a constant, with Gaussian or probit sites."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.special import log_ndtr

from actionschema.geometry import Array
from actionschema.learners.models.evidence import squared_distances

_LEAST_PRECISION = 1e-6  # of a probit site that the others already explain


@dataclass(frozen=True, eq=False)
class Kernel:
    """Also serves as a prior over kernels: each value is then a log-normal's median."""

    scales: Array  # one length scale a column
    amplitude: float
    offset: float  # standard deviation of the constant
    noise: float  # standard deviation, on top of each site's own

    @property
    def logs(self) -> Array:
        return np.log([*self.scales, self.amplitude, self.offset, self.noise])

    @classmethod
    def from_logs(cls, logs: Array) -> Kernel:
        values = np.exp(logs)
        return cls(values[:-3], *values[-3:].tolist())

    def correlations(self, a: Array, b: Array) -> Array:
        """Rational quadratic. Its long tail carries trends across the space, and it is cheap."""
        scale = math.sqrt(2) / self.scales
        spread = squared_distances(a * scale, b * scale)
        spread += 1
        return np.reciprocal(np.sqrt(spread, out=spread), out=spread)

    def __call__(self, a: Array, b: Array) -> Array:
        covariances = self.correlations(a, b)
        covariances *= self.amplitude**2
        covariances += self.offset**2
        return covariances


def _whitener(covariance: Array) -> Array:
    """L⁻¹, where L Lᵀ is the covariance."""
    factor, _ = lapack.dpotrf(covariance, lower=True, clean=True)
    return lapack.dtrtri(factor, lower=True)[0]


class Posterior:
    """The latent function, given a noisy value (a site) at each point."""

    def __init__(self, kernel: Kernel, points: Array, values: Array, variances: Array) -> None:
        self.kernel, self.points = kernel, points
        self._values, self._variances = values, variances + kernel.noise**2
        self._whitener = _whitener(kernel(points, points) + np.diag(self._variances))
        self._whitened = self._whitener @ values

    def predict(self, points: Array) -> tuple[Array, Array]:
        """Mean and variance."""
        return self.predict_from(self.kernel(self.points, points))

    def predict_from(self, covariances: Array) -> tuple[Array, Array]:
        projected = self._whitener @ covariances
        prior = self.kernel.amplitude**2 + self.kernel.offset**2
        variance = prior - np.einsum("ij,ij->j", projected, projected)
        return self._whitened @ projected, np.maximum(variance, 1e-9)

    def left_out(self) -> tuple[Array, Array]:
        """Mean and variance at each point, from all the sites but its own."""
        precisions = np.einsum("ij,ij->j", self._whitener, self._whitener)
        means = self._values - (self._whitened @ self._whitener) / precisions
        return means, np.maximum(1 / precisions - self._variances, 1e-9)

    def add(self, point: Array, value: float, variance: float) -> None:
        """A rank-one update."""
        variance += self.kernel.noise**2
        projected = self._whitener @ self.kernel(self.points, point[None])[:, 0]
        total = self.kernel.amplitude**2 + self.kernel.offset**2 + variance
        spread = math.sqrt(max(total - projected @ projected, 1e-9))
        size = len(projected)
        grown = np.zeros((size + 1, size + 1))
        grown[:size, :size] = self._whitener
        grown[size] = np.append(-projected @ self._whitener, 1) / spread
        self._whitener = grown
        self._whitened = np.append(self._whitened, (value - projected @ self._whitened) / spread)
        self.points = np.vstack([self.points, point])
        self._values = np.append(self._values, value)
        self._variances = np.append(self._variances, variance)


def probit_sites(signs: Array, means: Array, variances: Array) -> tuple[Array, Array]:
    """The Gaussian sites that move these beliefs as the outcomes (±1) would."""
    spread = np.sqrt(1 + variances)
    z = signs * means / spread
    ratio = np.exp(-0.5 * z**2 - log_ndtr(z)) / math.sqrt(2 * math.pi)
    curvature = np.maximum(ratio * (z + ratio) / spread**2, _LEAST_PRECISION)
    return means + signs * ratio / spread / curvature, 1 / curvature - variances


def propagate(kernel: Kernel, points: Array, signs: Array, sweeps: int = 6) -> tuple[Array, Array]:
    """Sites for binary outcomes, by damped parallel expectation propagation."""
    precisions, shifts = np.full(len(signs), 0.2), 0.5 * signs
    for _ in range(sweeps):
        cavities = Posterior(kernel, points, shifts / precisions, 1 / precisions).left_out()
        values, variances = probit_sites(signs, *cavities)
        precisions += 0.7 * (1 / variances - precisions)
        shifts += 0.7 * (values / variances - shifts)
    return shifts / precisions, 1 / precisions


def negative_log_evidence(
    logs: Array, points: Array, values: Array, variances: Array
) -> tuple[float, Array]:
    """With its gradient by the kernel's logs."""
    kernel = Kernel.from_logs(logs)
    correlations = kernel.correlations(points, points)
    smooth = kernel.amplitude**2 * correlations
    whitener = _whitener(smooth + kernel.offset**2 + np.diag(variances + kernel.noise**2))
    inverse = whitener.T @ whitener
    weights = inverse @ values
    slack = inverse - np.outer(weights, weights)
    radial = 2 * slack * smooth * correlations**2
    scaled = points / kernel.scales
    by_scale = radial.sum(axis=1) @ scaled**2 - np.einsum("ij,ij->j", scaled, radial @ scaled)
    others = (
        np.vdot(slack, smooth),
        slack.sum() * kernel.offset**2,
        slack.trace() * kernel.noise**2,
    )
    loss = 0.5 * values @ weights - np.log(whitener.diagonal()).sum()
    return float(loss), np.append(by_scale, others)


def fit_kernel(
    prior: Kernel, spreads: Array, points: Array, values: Array, variances: Array
) -> Kernel:
    """The most probable kernel. `spreads` are the prior's standard deviations, on the logs."""
    centre = prior.logs

    def objective(offsets: Array) -> tuple[float, Array]:
        loss, slope = negative_log_evidence(centre + spreads * offsets, points, values, variances)
        return loss + 0.5 * float(offsets @ offsets), spreads * slope + offsets

    result = minimize(
        objective,
        np.zeros(len(centre)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-3.5, 3.5)] * len(centre),
        options={"maxiter": 20, "ftol": 1e-3},
    )
    return Kernel.from_logs(centre + spreads * result.x)
