"""Notices when a step stops working."""

import math

from actionschema.learners.models.evidence import Observation

_CHANGE_THRESHOLD = 7.0  # nats


class ChangeDetector:
    """A CUSUM test of the predictions against "success has become four times rarer"."""

    def __init__(self) -> None:
        self._evidence = 0.0
        self._onset = 0

    def onset(self, index: int, seen: Observation) -> int | None:
        """Where the change began, once this observation makes it certain enough."""
        if self._evidence == 0:
            self._onset = index
        expected = min(seen.predicted or 0.0, 0.95)
        ratio = 0.25 if seen.succeeded else (1 - expected / 4) / (1 - expected)
        # Failures that were half expected are exploration, and say nothing of a change.
        if expected > 0.7:
            self._evidence = max(self._evidence + math.log(ratio), 0)
        if self._evidence < _CHANGE_THRESHOLD:
            return None
        self._evidence = 0
        return self._onset
