"""Pose sources: where the objects are, as far as the robot can tell."""

from actionschema.perception.depth import DepthCameras
from actionschema.perception.sighting import PoseSource, Sighting
from actionschema.perception.truth import TruePoses

__all__ = ["DepthCameras", "PoseSource", "Sighting", "TruePoses"]
