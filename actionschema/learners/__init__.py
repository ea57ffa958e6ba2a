"""The schema learner, and soft actor-critic under `sac`."""

from actionschema.learners.frozen import FrozenLearner, Recommendation
from actionschema.learners.learner import Learner

__all__ = ["FrozenLearner", "Learner", "Recommendation"]
