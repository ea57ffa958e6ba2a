"""The robot seam, scenes, and the simulation behind them.

MuJoCo and Numba load only with `actionschema.robots.simulated` or `.simulation`.
"""

from actionschema.robots.arm import Arm
from actionschema.robots.camera import Camera
from actionschema.robots.hands import HandSpec
from actionschema.robots.protocol import Contact, Robot, RobotSpec, RobotState
from actionschema.robots.scene import Bin, Scene
from actionschema.robots.setpoints import (
    Fingers,
    Impedance,
    JointPosition,
    JointTorque,
    OperationalSpace,
    Setpoint,
)
from actionschema.robots.solids import Box, Cylinder, Mesh

__all__ = [
    "Arm",
    "Bin",
    "Box",
    "Camera",
    "Contact",
    "Cylinder",
    "Fingers",
    "HandSpec",
    "Impedance",
    "JointPosition",
    "JointTorque",
    "Mesh",
    "OperationalSpace",
    "Robot",
    "RobotSpec",
    "RobotState",
    "Scene",
    "Setpoint",
]
