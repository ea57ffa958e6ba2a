from pathlib import Path

import numpy as np
import pytest

import actionschema as asc
from actionschema.schemas.drawing import tallies
from actionschema.studies.diagram import diagram
from actionschema.studies.figures import save


@asc.action
def place(world, x, y):
    miss = np.hypot(x - 0.3, (y - 14) / 10)
    return asc.Outcome(miss < 0.25, 0.25 - miss, measurements={"miss": miss})


SCHEMA = asc.Schema(
    "<b>s</b>",
    asc.Step(
        "put", {"$a_1$": place(asc.Range(0, 1), asc.Range(10, 20)), "b": place(asc.Range(0, 1), 30)}
    ),
)
X, Y = "put.$a_1$.x", "put.$a_1$.y"


@pytest.fixture(scope="module")
def learner():
    learner = asc.Learner(SCHEMA)
    learner.practice(asc.Task(lambda rng: None), 20)
    return learner


def test_the_landscape_peaks_at_the_good_region_and_is_bounded_by_its_doubt(learner):
    found = learner.landscape(X, Y)
    assert found.probability[16, 12] > 0.9
    assert found.probability[36, 36] < 0.3
    assert (found.pessimistic <= found.probability).all()
    assert (found.probability <= found.optimistic).all()
    with pytest.raises(asc.InputError, match="different alternatives"):
        learner.landscape(X, "put.b.x")


def test_the_curves_hold_the_runs_numbers(learner):
    learner.save("run")
    (line,) = asc.plots.learning_curves("run").axes[0].lines
    assert line.get_ydata()[-1] == np.mean([trial.succeeded for trial in learner.trials[-5:]])
    median = asc.plots.measurement_curve([learner, "run"], "miss").axes[0].lines[-1]
    assert list(median.get_ydata()) == [
        t.steps[0].outcome.measurements["miss"] for t in learner.trials
    ]
    with pytest.raises(asc.InputError, match="Valid: miss"):
        asc.plots.measurement_curve(learner, "residual")


def test_names_stay_text_in_svg(learner):
    save(asc.plots.success_map(learner, X, Y), Path("map.svg"))
    save(diagram(SCHEMA.structure(), tallies(learner.trials)), Path("schema.SVG"))
    assert X in Path("map.svg").read_text()
    assert "$a_1$:" in Path("schema.SVG").read_text()
    assert "passed" in Path("schema.SVG").read_text()
