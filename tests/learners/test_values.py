"""Equation 13 against brute force, with success models whose probabilities are known."""

import itertools
import zlib

import numpy as np
import pytest

from actionschema import Choice, Schema, Step, action
from actionschema.learners.knowledge import Knowledge
from actionschema.learners.search import Sampler, refining_search
from actionschema.learners.values import PlanValues
from actionschema.schemas import Runner


@action
def act(world, x=None):
    return True


def chance(name, choices):
    """Arbitrary, and dependent on every choice so far."""
    return 0.1 + 0.9 * zlib.crc32(repr((name, sorted(choices.items()))).encode()) / 2**32


class Known(Knowledge):
    def _table(self, name, units, rows):
        from actionschema.learners.models.evidence import Estimate

        columns = {path: np.broadcast_to(unit, rows) for path, unit in units.items()}
        made = [
            {p: self.parameters[p].value_at(c[i]) for p, c in columns.items() if not np.isnan(c[i])}
            for i in range(rows)
        ]
        return Estimate.of([chance(name, choices) for choices in made], rows)

    def success(self, option, runner, units, rows):
        return self._table(option.path if option else "verdict", units, rows)

    def branches(self, option, runner, units, rows):
        return {state: self._table(state, units, rows) for state in option.successors}


def brute_force(schema, state, earlier):
    """max over a of P(succ | s, a) Σ P(s′ | succ, s, a) P*(s′), written as the paper has it."""
    if not schema.options(state):
        return chance("verdict", earlier)
    best = 0
    for option in schema.options(state):
        for values in itertools.product(*(p.options for p in option.parameters.values())):
            made = {
                **earlier,
                **option.selects,
                **dict(zip(option.parameters, values, strict=True)),
            }
            odds = {s.state: chance(name, made) for name, s in option.successors.items()}
            onward = sum(w * brute_force(schema, s, made) for s, w in odds.items()) / sum(
                odds.values()
            )
            best = max(best, chance(option.path, made) * onward)
    return best


INNER = Schema(
    "inner", Step("i", act(Choice(1, 2))), Step("j", {"p": act(), "q": act(Choice(3, 4))})
)
CHAIN = Schema(
    "chain",
    Step("a", {"one": act(Choice(1, 2, 3)), "two": act(), "nested": INNER}),
    Step("b", act(Choice(5, 6))),
)
FORK = Schema(
    "fork",
    Step(("left", "right"), act(Choice(1, 2, 3)), name="split"),
    Step("l", {"one": act(Choice(1, 2)), "two": act()}, after="left"),
    Step("r", act(Choice(7, 8, 9)), after="right"),
)


@pytest.mark.parametrize("schema", [CHAIN, FORK])
def test_the_best_plan_has_the_value_that_equation_13_gives(schema):
    knowledge = Known(schema, lambda parameters: None, use_context=True)
    units = [[p.unit_of(v) for v in p.options] for p in knowledge.parameters.values()]
    values = PlanValues(knowledge, Runner(schema), "probability")
    exact = brute_force(schema, "start", {})
    assert values(np.array(list(itertools.product(*units)))).max() == pytest.approx(exact)
    sampled = refining_search(values, Sampler(knowledge, np.random.default_rng(0)), None)
    assert values(sampled[None])[0] == pytest.approx(exact)
