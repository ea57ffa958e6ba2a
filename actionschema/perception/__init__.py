"""Pose sources: where the objects are, as far as the robot can tell."""

from actionschema.perception.clouds import DepthFrame, read_cloud
from actionschema.perception.depth import DepthCameras
from actionschema.perception.icp import ICP
from actionschema.perception.sighting import PoseSource, Sighting
from actionschema.perception.truth import TruePoses

__all__ = ["ICP", "DepthCameras", "DepthFrame", "PoseSource", "Sighting", "TruePoses", "read_cloud"]
