"""The robot seam, scenes, and the simulation behind them.

MuJoCo and Numba load only with `actionschema.robots.simulated` or `.simulation`.
"""

from actionschema.robots.camera import Camera
from actionschema.robots.hands import HandSpec
from actionschema.robots.protocol import Contact, Robot, RobotSpec, RobotState
from actionschema.robots.scene import Bin, Box, Cylinder, Scene
from actionschema.robots.setpoints import (
    Fingers,
    Impedance,
    JointPosition,
    JointTorque,
    OperationalSpace,
    Setpoint,
)

__all__ = [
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
    "OperationalSpace",
    "Robot",
    "RobotSpec",
    "RobotState",
    "Scene",
    "Setpoint",
]
