"""Automatic domain randomization (OpenAI, 2019): a range opens as the policy masters its ends."""

import math
from collections.abc import Mapping

import numpy as np

from actionschema.geometry import Array
from actionschema.schemas import Widening

_TESTS, _PASSES = 5, 4  # an end moves out when this many of a set of tests succeed

End = tuple[int, int]  # a setting's number, and 0 for its low end or 1 for its high one


class Randomization:
    def __init__(self, settings: Mapping[str, Widening]) -> None:
        self._settings = dict(sorted(settings.items()))
        self._moves = np.zeros((len(settings), 2), int)
        self._results = np.full((len(settings), 2, _TESTS), -1)  # −1 where there is none yet

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {
            path: (_moved(setting, -down, setting.low), _moved(setting, up, setting.high))
            for (path, setting), (down, up) in zip(
                self._settings.items(), self._moves.tolist(), strict=True
            )
        }

    @property
    def closed_ends(self) -> list[End]:
        pairs = zip(self._settings.values(), self.ranges.values(), strict=True)
        return [
            (number, side)
            for number, (setting, ends) in enumerate(pairs)
            for side, limit in enumerate((setting.low, setting.high))
            if ends[side] != limit
        ]

    def draw(self, rng: np.random.Generator, test: bool) -> tuple[dict[str, float], End | None]:
        """One episode's values. A test puts one of them at an end that is still to move."""
        ranges, closed = self.ranges, self.closed_ends
        values = {path: rng.uniform(*ends) for path, ends in ranges.items()}
        if not (test and closed):
            return values, None
        number, side = end = closed[rng.integers(len(closed))]
        path = list(ranges)[number]
        return values | {path: ranges[path][side]}, end

    def report(self, end: End, reached: bool) -> None:
        results = self._results[end]
        results[:] = [*results[1:], reached]
        if results.min() >= 0:
            # Each test counts once. A sliding window would sooner or later pass by luck.
            self._moves[end] += results.sum() >= _PASSES
            results[:] = -1

    def state(self) -> dict[str, Array]:
        return {"moves": self._moves, "results": self._results}

    def restore(self, state: Mapping[str, Array]) -> None:
        if self._settings:
            self._moves[:], self._results[:] = state["moves"], state["results"]


def _moved(setting: Widening, steps: int, limit: float) -> float:
    value = min(max(setting.start + steps * setting.step, setting.low), setting.high)
    return limit if math.isclose(value, limit, abs_tol=1e-12) else value
