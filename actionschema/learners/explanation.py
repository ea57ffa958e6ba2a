"""What a learner has found, in words."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionschema.learners.frozen import FrozenLearner, Recommendation
from actionschema.schemas import Episode
from actionschema.schemas.episode import format_value

_MOST_GROUPS = 8


@dataclass(frozen=True)
class Finding:
    """The advice for the most typical scene of a group."""

    group: str
    trials: int
    successes: int
    context: Mapping[str, float]
    recommendation: Recommendation


@dataclass(frozen=True, repr=False)
class Explanation:
    schema: str
    trials: int
    successes: int
    findings: tuple[Finding, ...]
    failures: Mapping[str, int]  # by the step that failed

    def summary(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def __repr__(self) -> str:
        lines = [f"{self.schema}: {self.successes} of {self.trials} trials succeeded."]
        for finding in self.findings:
            advice = finding.recommendation
            lines += ["", f"{finding.group}: {finding.successes} of {finding.trials} succeeded"]
            if finding.context:
                values = (f"{name} {value:.3g}" for name, value in finding.context.items())
                lines.append(f"  for {', '.join(values)}")
            lines += [f"    {path} = {format_value(v)}" for path, v in advice.choices.items()]
            low, high = advice.plausible
            lines.append(f"  predicted success {advice.probability:.0%} ({low:.0%} to {high:.0%})")
        if self.failures:
            counts = ", ".join(f"{step} {count}" for step, count in self.failures.items())
            lines += ["", f"Failures by step: {counts}"]
        return "\n".join(lines)


def explain(frozen: FrozenLearner, trials: Sequence[Episode]) -> Explanation:
    findings = []
    for group, episodes in _groups([trial for trial in trials if not trial.fault]).items():
        context = _typical_context(episodes)
        successes = sum(episode.succeeded for episode in episodes)
        findings.append(
            Finding(group, len(episodes), successes, context, frozen.recommend(context))
        )
    failures = Counter(trial.failed_step for trial in trials if trial.failed_step)
    return Explanation(
        frozen.schema.name,
        len(trials),
        sum(trial.succeeded for trial in trials),
        tuple(findings),
        dict(failures.most_common()),
    )


def _groups(trials: Sequence[Episode]) -> dict[str, list[Episode]]:
    """By the scenes' own labels, or else by halves of each context value that varies."""
    groups: dict[str, list[Episode]] = defaultdict(list)
    if any(trial.kind for trial in trials):
        for trial in trials:
            groups[trial.kind or "other"].append(trial)
        return dict(sorted(groups.items()))
    for name in sorted({name for trial in trials for name in _opening_context(trial)}):
        values = [(t.context[name], t) for t in trials if name in t.context]
        low, high = min(value for value, _ in values), max(value for value, _ in values)
        if low < high and len(groups) < _MOST_GROUPS:
            middle = (low + high) / 2
            groups[f"{name} ≤ {middle:.3g}"] = [t for value, t in values if value <= middle]
            groups[f"{name} > {middle:.3g}"] = [t for value, t in values if value > middle]
    return groups or ({"all scenes": list(trials)} if trials else {})


def _opening_context(trial: Episode) -> Mapping[str, float]:
    """What was known before the first choice: later values are results, not circumstances."""
    return next((step.context for step in trial.steps if step.choices), trial.context)


def _typical_context(trials: Sequence[Episode]) -> Mapping[str, float]:
    """One that really occurred, since an average of two kinds of object is neither."""
    contexts = [_opening_context(trial) for trial in trials]
    names = max((list(context) for context in contexts), key=len)
    complete = [context for context in contexts if context.keys() >= set(names)]
    table = np.array([[context[name] for name in names] for context in complete])
    offsets = np.abs(table - np.median(table, axis=0)) / (np.ptp(table, axis=0) + 1e-12)
    return complete[int(offsets.sum(axis=1).argmin())]
