"""How a skill's training episodes began."""

from typing import NamedTuple

from actionschema.geometry import Pose
from actionschema.robots import panda
from actionschema.robots.scene import LOW_JOINTS


class Start(NamedTuple):
    joints: tuple[float, ...] = LOW_JOINTS
    square: bool = True  # whether the object's x axis was always within 45° of the base's
    arm: str = panda.NAME
    hand: tuple[float, ...] = ()  # E as a position and a wxyz quaternion, if not the Panda's

    @property
    def pose(self) -> Pose:
        return Pose.from_xyz_wxyz(self.hand) if self.hand else panda.hand_pose(self.joints)
