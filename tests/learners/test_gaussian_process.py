import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import ndtr

from actionschema.learners.models.gaussian_process import (
    Kernel,
    Posterior,
    negative_log_evidence,
    propagate,
)

KERNEL = Kernel(np.array([0.3, 0.8]), amplitude=1.2, offset=0.7, noise=0.1)
RNG = np.random.default_rng(0)
POINTS, VALUES, VARIANCES = RNG.random((12, 2)), RNG.normal(size=12), RNG.random(12) / 10


def test_the_evidence_gradient_matches_finite_differences():
    def loss(logs):
        return negative_log_evidence(logs, POINTS, VALUES, VARIANCES)

    numeric = approx_fprime(KERNEL.logs, lambda logs: loss(logs)[0], 1e-6)
    assert loss(KERNEL.logs)[1] == pytest.approx(numeric, abs=1e-3)


def test_a_rank_one_update_and_leaving_out_equal_building_again():
    whole = Posterior(KERNEL, POINTS, VALUES, VARIANCES)
    grown = Posterior(KERNEL, POINTS[:-1], VALUES[:-1], VARIANCES[:-1])
    assert np.array(whole.left_out())[:, -1:] == pytest.approx(np.array(grown.predict(POINTS[-1:])))
    grown.add(POINTS[-1], VALUES[-1], VARIANCES[-1])
    assert np.array(grown.predict(POINTS / 2)) == pytest.approx(np.array(whole.predict(POINTS / 2)))


def test_expectation_propagation_matches_the_exact_posterior():
    points, signs = POINTS[:5], np.sign(VALUES[:5])
    prior = np.random.default_rng(1).multivariate_normal(
        np.zeros(5), KERNEL(points, points), 200_000
    )
    exact = np.average(prior, axis=0, weights=ndtr(signs * prior).prod(axis=1))
    mean, _ = Posterior(KERNEL, points, *propagate(KERNEL, points, signs)).predict(points)
    assert mean == pytest.approx(exact, abs=0.03)
