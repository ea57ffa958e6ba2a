"""The control basis and its controllers. They drive any `Robot`."""

from actionschema.controllers import effectors
from actionschema.controllers.approach import Approach
from actionschema.controllers.base import RobotAction, Undefined
from actionschema.controllers.basis import Controller
from actionschema.controllers.carry import Lift, Place
from actionschema.controllers.convergence import Pace
from actionschema.controllers.drive import Drive
from actionschema.controllers.extrinsic import Beside, Pivot, Push
from actionschema.controllers.grip import Grasp, Hold, Release
from actionschema.controllers.localize import Localize
from actionschema.controllers.move import Home, Move
from actionschema.controllers.potentials import PoseQuadratic, Quadratic
from actionschema.controllers.reach import Orient, Reach
from actionschema.controllers.reach_grasp import ReachGrasp
from actionschema.controllers.residuals import ForceResidual, MomentResidual
from actionschema.controllers.skill import Skill
from actionschema.controllers.sliding import Drag, Turn
from actionschema.controllers.touch_grasp import TouchGrasp
from actionschema.controllers.world import World

__all__ = [
    "Approach",
    "Beside",
    "Controller",
    "Drag",
    "Drive",
    "ForceResidual",
    "Grasp",
    "Hold",
    "Home",
    "Lift",
    "Localize",
    "MomentResidual",
    "Move",
    "Orient",
    "Pace",
    "Pivot",
    "Place",
    "PoseQuadratic",
    "Push",
    "Quadratic",
    "Reach",
    "ReachGrasp",
    "Release",
    "RobotAction",
    "Skill",
    "TouchGrasp",
    "Turn",
    "Undefined",
    "World",
    "effectors",
]
