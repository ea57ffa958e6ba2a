"""Stands in for a real arm after one reading of it, and prints what it would have been sent."""

import itertools
import sys

import numpy as np

from actionschema.geometry import Pose
from actionschema.robots import panda
from actionschema.robots.franka.link import Link, Sample

_PRETENDED_WIDTH = 0.04  # m, of whatever it grasps


class DryRun:
    def __init__(self, real: Link) -> None:
        self._real, self._stamps = real, itertools.count()

    def connect(self) -> None:
        self._real.connect()
        self._sample = self._real.read()._replace(joint_velocities=np.zeros(7))

    def read(self) -> Sample:
        return self._sample._replace(stamp=next(self._stamps))

    def start(self, stiffness: tuple[float, float]) -> None:
        print("dry run: nothing will move", file=sys.stderr)

    def follow(self, pose: Pose, stiffness: tuple[float, float]) -> None:
        joints, step = self._sample.joints, self._sample.pose.displacement_to(pose)
        joints = joints + np.linalg.pinv(panda.jacobian(joints)) @ step
        self._sample = self._sample._replace(joints=joints, pose=pose)
        numbers = [
            " ".join(f"{value:z7.3f}" for value in part) for part in (pose.position, pose.wxyz)
        ]
        print(
            f"dry run: xyz {numbers[0]}  wxyz {numbers[1]}  {stiffness[0]:g} N/m", file=sys.stderr
        )

    def grip(self, width: float, speed: float, force: float | None) -> None:
        action = f"to {1000 * width:.0f} mm" if force is None else f"grasp with {force:g} N"
        print(f"dry run: fingers {action}", file=sys.stderr)
        self._sample = self._sample._replace(width=width if force is None else _PRETENDED_WIDTH)

    def close(self) -> None:
        self._real.close()
