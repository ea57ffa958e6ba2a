"""A comparison as one HTML page that opens offline."""

from collections import Counter

import jinja2

from actionschema.studies import figures
from actionschema.studies.comparison import Comparison, MethodResult


def render(comparison: Comparison) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("actionschema.studies", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return templates.get_template("report.html").render(
        comparison=comparison,
        rows=comparison.rows(),
        bars=figures.success_bars(comparison),
        curves=figures.learning_curves(comparison),
        failures={name: _failures(result) for name, result in comparison.methods.items()},
    )


def _failures(result: MethodResult) -> list[tuple[str, int, str]]:
    """Each step that ended episodes, how many, and its commonest reason."""
    evaluation = result.pooled
    rows = []
    for step, count in evaluation.failures.items():
        reasons = Counter(t.reason for t in evaluation.trials if t.reason.startswith(f"{step}: "))
        example = reasons.most_common(1)[0][0].removeprefix(f"{step}: ") if reasons else ""
        rows.append((step, count, example))
    return rows
