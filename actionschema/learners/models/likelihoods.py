"""Two readings of a step's trials: by their outcomes alone, or by their margins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.models.evidence import CONTEXT, EARLIER, EPOCH, OWN, Encoder, Observation
from actionschema.learners.models.gaussian_process import (
    Kernel,
    Posterior,
    fit_kernel,
    probit_sites,
    propagate,
)
import os,json
T=dict(own=.35,earlier=.5,context=1.2,disc=1.2,spread=.7,bown=.3,bearlier=.4,bamp=2.5,boff=1.5,noise=.1,beta=1.5,bonus=3,bspread=.6,moff=1,mamp=1,bcontext=1.0)
T.update(eval('dict(%s)'%os.environ.get('T','')))


class Likelihood(Protocol):
    """A step succeeds where the latent function, plus noise of variance `scatter`, is positive."""

    kernel: Kernel

    @property
    def scatter(self) -> float: ...

    def posterior(self, points: Array, seen: Sequence[Observation]) -> Posterior: ...

    def extend(self, posterior: Posterior, point: Array, seen: Observation) -> None: ...


def signs_of(observations: Sequence[Observation]) -> Array:
    return np.array([1.0 if seen.succeeded else -1.0 for seen in observations])


def _prior_scales(encoder: Encoder, own: float, earlier: float, context: float) -> Array:
    """Short for parameters, or small good regions are missed; long for what merely may matter."""
    by_role = {OWN: own, EARLIER: earlier, CONTEXT: context, EPOCH: 0.8}
    scales = [by_role.get(name[: name.index(":") + 1], 1.2) for name in encoder.column_names]
    return np.where(encoder.discrete, T['disc'], scales)


class Outcomes:
    """Probit classification."""

    scatter = 1.0

    def __init__(self, encoder: Encoder, points: Array, seen: Sequence[Observation]) -> None:
        scales = _prior_scales(encoder, T['bown'], T['bearlier'], T['bcontext'])
        prior = Kernel(scales, amplitude=T['bamp'], offset=T['boff'], noise=1e-3)
        spreads = np.append(np.full(len(scales), T['bspread']), [0.4, 0.3, 0])
        signs = signs_of(seen)
        self.kernel = prior
        # With one outcome only, the evidence always favours a flat function, which ends the search.
        if signs.min() < signs.max():
            self.kernel = fit_kernel(prior, spreads, points, *propagate(prior, points, signs))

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
        scales = _prior_scales(encoder, T['own'], T['earlier'], T['context'])
        prior = Kernel(scales, amplitude=T['mamp'], offset=T['moff'], noise=T['noise'])
        spreads = np.append(np.full(len(scales), T['spread']), [0.5, 0.3, 0.9])
        self.kernel = fit_kernel(prior, spreads, points, *self._sites(seen))

    @property
    def scatter(self) -> float:
        return self.kernel.noise**2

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
    return seen.margin is not None and (seen.margin == 0 or (seen.margin > 0) == seen.succeeded)
