"""Any scikit-learn classifier as a success model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from actionschema.learners.models.evidence import (
    Encoder,
    Estimate,
    Inputs,
    Observation,
    last_checkpoint,
    squared_distances,
    uninformed,
)
from actionschema.schemas.parameters import Parameter

_LEAST_OBSERVATIONS = 5
_REFIT_GROWTH = 1.01  # after every trial up to 200
_FAMILIAR = 0.25  # the distance from any trial, in scaled inputs, at which doubt sets in


class ClassifierModel:
    """A classifier states no doubt, so distance from the nearest trial stands in for it."""

    def __init__(self, classifier: Any, parameters: Mapping[str, Parameter]) -> None:
        self._template, self._parameters = classifier, parameters
        self._seen: list[Observation] = []
        self._fitted = 0
        self._classifier: Any = None

    def observe(self, observation: Observation) -> None:
        self._seen.append(observation)

    def estimate(self, inputs: Inputs, rows: int) -> Estimate:
        if not self._seen:
            return uninformed(rows)
        count = last_checkpoint(len(self._seen), _REFIT_GROWTH)
        if count != self._fitted:
            self._fit(count)
        points = self._encoder.of_inputs(inputs, rows, self._points)
        chance = np.full(len(points), self._rate)
        if hasattr(self._classifier, "predict_proba"):
            chance = self._classifier.predict_proba(points)[:, 1]
        elif self._classifier is not None:
            chance = self._classifier.predict(points).astype(float)
        # Never exactly 0, which would hide every other step's estimate in the product.
        chance = chance.clip(0.02, 0.98)
        gap = squared_distances(points, self._points).min(axis=1)
        doubt = 0.7 * (1 - np.exp(-gap / (2 * _FAMILIAR**2)))
        hoped = chance + doubt * (1 - chance)
        return Estimate.of([chance, hoped, chance * (1 - doubt), hoped, chance], rows)

    def _fit(self, count: int) -> None:
        from sklearn.base import clone

        seen = self._seen[:count]
        self._encoder = Encoder(seen, self._parameters)
        self._points = self._encoder.of_observations(seen)
        labels = np.array([item.succeeded for item in seen])
        self._fitted, self._rate, self._classifier = count, (labels.sum() + 0.5) / (count + 1), None
        needed = max(_LEAST_OBSERVATIONS, getattr(self._template, "n_neighbors", 0))
        if count >= needed and labels.any() and not labels.all() and self._points.size:
            self._classifier = clone(self._template)
            unseeded = {
                name: 0
                for name, value in self._classifier.get_params().items()
                if name.endswith("random_state") and value is None
            }
            self._classifier.set_params(**unseeded).fit(self._points, labels)
