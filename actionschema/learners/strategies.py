"""The kinds of learner: a success model, a search, and whether to explore."""

import functools
from dataclasses import dataclass
from typing import Any

from actionschema.errors import InputError, unknown
from actionschema.learners.knowledge import ModelFactory
from actionschema.learners.models.classifier import ClassifierModel
from actionschema.learners.models.latent import LatentModel
from actionschema.learners.search import Search, paper_search, random_search, refining_search

MODELS = ("gaussian-process", "paper", "random")


@dataclass(frozen=True)
class Strategy:
    name: str
    make_model: ModelFactory
    search: Search
    explores: bool = True


def strategy_for(model: Any) -> Strategy:
    """`model` is one of `MODELS`, or a scikit-learn classifier."""
    if model == "gaussian-process":
        return Strategy(model, LatentModel, refining_search)
    if model == "random":
        return Strategy(model, LatentModel, random_search)
    if model == "paper":
        from sklearn.neighbors import KNeighborsClassifier

        # The paper names no estimator. Five nearest neighbours stand in for it.
        neighbours = functools.partial(ClassifierModel, KNeighborsClassifier(5))
        return Strategy(model, neighbours, paper_search, explores=False)
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "get_params")):
        raise InputError(f"{unknown('model', model, MODELS)} Or give a scikit-learn classifier.")
    return Strategy(repr(model), functools.partial(ClassifierModel, model), refining_search)
