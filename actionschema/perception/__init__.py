"""Pose sources: where the objects are, as far as the robot can tell."""

from actionschema.perception.sighting import PoseSource, Sighting

__all__ = ["PoseSource", "Sighting"]
