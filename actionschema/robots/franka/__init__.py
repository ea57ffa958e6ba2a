"""Franka hardware: one safety layer, over franky or FrankaPy."""

from actionschema.robots.franka.robot import Franka
from actionschema.robots.franka.safety import Limits

__all__ = ["Franka", "Limits"]
