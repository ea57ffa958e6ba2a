"""Soft actor-critic with hindsight relabelling. Only `agent` and `trainer` import PyTorch."""

from actionschema.learners.sac.settings import SACSettings

__all__ = ["SACSettings"]
