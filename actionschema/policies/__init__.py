"""A learned skill's observation, action and network. Running one needs no PyTorch."""

from actionschema.policies.policy import Policy

__all__ = ["Policy"]
