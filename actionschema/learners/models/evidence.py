"""What one step's model learns from, and how that becomes a matrix of inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from actionschema.geometry import Array
from actionschema.schemas.parameters import Choice, Parameter

# An input's name starts with its role.
OWN, EARLIER, CONTEXT, FAILED, EPOCH = "own:", "earlier:", "context:", "failed:", "epoch:"

# Parameters are given by their position in their range, from 0 to 1. NaN stands for absent.
Inputs = Mapping[str, float | Array]


class Observation(NamedTuple):
    inputs: dict[str, float]
    succeeded: bool
    margin: float | None
    predicted: float | None


class Estimate(NamedTuple):
    probability: Array
    optimistic: Array  # how good it could plausibly be
    pessimistic: Array
    exploring: Array  # what a learner ranks by while it practises
    cautious: Array  # and once frozen: it favours what was tried, and worked with room to spare

    @classmethod
    def of(cls, chances: ArrayLike, rows: int) -> Estimate:
        """From a row for each field, with one column or `rows` of them."""
        return cls(*np.broadcast_to(chances, (len(cls._fields), rows)))


class SuccessModel(Protocol):
    """Its estimates depend only on the observations and their order, so a reload changes none."""

    def observe(self, observation: Observation) -> None: ...

    def estimate(self, inputs: Inputs, rows: int) -> Estimate: ...


def uninformed(rows: int) -> Estimate:
    return Estimate.of([[0.5], [0.95], [0.05], [0.95], [0.3]], rows)


class Encoder:
    """Scales each input to about [0, 1]. A choice among three or more gets a column an option."""

    def __init__(
        self, observations: Sequence[Observation], parameters: Mapping[str, Parameter]
    ) -> None:
        self.names = sorted({name for seen in observations for name in seen.inputs})
        raw = self.gather(observations)
        self._low, self._span = np.zeros(len(self.names)), np.ones(len(self.names))
        sources, options, counts = [], [], []
        for index, name in enumerate(self.names):
            parameter = parameters.get(name)
            count = len(parameter.options) if isinstance(parameter, Choice) else 0
            if name.startswith(CONTEXT):
                self._low[index], self._span[index] = context_scale(raw[:, index])
            for option in range(count) if count > 2 else [1]:
                sources.append(index)
                options.append(option)
                counts.append(count)
        self._sources = np.array(sources, int)
        self._options, self._counts = np.array(options), np.array(counts)
        self.column_names = [self.names[index] for index in sources]
        # How small a context value's span is beside its size. Sensor noise on a constant is tiny.
        steadiness = (
            0.2 * np.maximum(np.abs(self._low), np.abs(self._low + self._span)) / self._span
        )
        self.steadiness = steadiness[self._sources].clip(1, 4)
        self.discrete = self._counts > 0
        chosen = np.array([name.startswith((OWN, EARLIER)) for name in self.column_names], bool)
        self.ranged = chosen & ~self.discrete
        # Two options of a choice lie 1 apart, however many there are.
        self._levels = np.where(self._counts > 2, np.sqrt(0.5), 1.0)
        failed = [name.startswith(FAILED) for name in self.column_names]
        self._absent = np.where(failed, -0.5, np.where(self._counts > 2, 0.0, 0.5))

    def gather(self, observations: Sequence[Observation]) -> Array:
        rows = [[seen.inputs.get(name, np.nan) for name in self.names] for seen in observations]
        return np.array(rows, dtype=float).reshape(len(observations), len(self.names))

    def of_observations(self, observations: Sequence[Observation]) -> Array:
        return self._encode(self.gather(observations))

    def of_inputs(self, inputs: Inputs, rows: int, known: Array) -> Array:
        """Context that no step has reported yet is taken from the nearest `known` row."""
        values = [inputs.get(name, np.nan) for name in self.names]
        if all(np.ndim(value) == 0 for value in values):
            rows = 1
        raw = np.empty((rows, len(values)))
        for index, value in enumerate(values):
            raw[:, index] = value
        matrix = self._encode(raw)
        unseen = np.array([n.startswith(CONTEXT) and n not in inputs for n in self.column_names])
        if unseen.any():
            # Reversed, so that the most recent of equally near rows wins.
            distances = squared_distances(matrix[:, ~unseen], known[::-1][:, ~unseen])
            matrix[:, unseen] = known[::-1][distances.argmin(axis=1)][:, unseen]
        return matrix

    def _encode(self, raw: Array) -> Array:
        scaled = ((raw - self._low) / self._span)[:, self._sources]
        indicators = (np.floor(scaled * self._counts) == self._options) * self._levels
        return np.where(np.isnan(scaled), self._absent, np.where(self.discrete, indicators, scaled))


def context_scale(values: Array) -> tuple[float, float]:
    """The low end and the span of a context value, whose unit is unknown."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    size = max(abs(low), abs(high))
    if high - low > 1e-6 * size:
        return low, high - low
    span = size or 1.0
    return low - span / 2, span


def squared_distances(a: Array, b: Array) -> Array:
    products = a @ b.T
    products *= -2
    products += np.einsum("ij,ij->i", a, a)[:, None]
    products += np.einsum("ij,ij->i", b, b)
    return np.maximum(products, 0, out=products)


def last_checkpoint(count: int, growth: float) -> int:
    """The latest of a fixed series of sizes, each `growth` times the last or one more."""
    size = 1
    while (following := max(size + 1, int(size * growth))) <= count:
        size = following
    return size
