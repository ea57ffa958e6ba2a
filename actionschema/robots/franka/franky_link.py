"""A Franka through franky 2, which speaks libfranka's protocol."""

from typing import Any

import numpy as np

from actionschema.errors import InputError, RobotError, import_extra
from actionschema.geometry import Pose
from actionschema.robots.franka.link import Sample

_ANY_WIDTH = 0.08  # m of tolerance: the width says whether something is held
_GRIP_TIMEOUT = 6.0  # s


class FrankyLink:
    def __init__(self, address: str, realtime: bool) -> None:
        if not isinstance(address, str) or not address.strip():
            raise InputError(f"Give the robot's address, not {address!r}. There is no default.")
        self._address, self._realtime = address, realtime
        self._robot: Any = None
        self._gripper: Any = None
        self._tracker: Any = None

    def connect(self) -> None:
        self._franky = franky = import_extra("franky", "franka")
        config = franky.RealtimeConfig.Enforce if self._realtime else franky.RealtimeConfig.Ignore
        self._robot = franky.Robot(self._address, realtime_config=config)
        self._gripper = franky.Gripper(self._address)
        self._width = self._gripper.width

    def read(self) -> Sample:
        state = self._robot.state
        return Sample(
            np.array(state.q),
            np.array(state.dq),
            Pose.from_matrix(state.O_T_EE.matrix),
            -np.array(state.O_F_ext_hat_K),  # libfranka gives what the robot exerts
            self._width,
            state.time.to_msec(),
        )

    def start(self, stiffness: tuple[float, float]) -> None:
        self._stiffness = stiffness
        self._tracker = self._franky.CartesianImpedanceTracker(
            self._robot, translational_stiffness=stiffness[0], rotational_stiffness=stiffness[1]
        )

    def follow(self, pose: Pose, stiffness: tuple[float, float]) -> None:
        if not self._tracker.is_running:
            self._robot.join_motion()  # raises the cause, if there is one
            raise RobotError("The robot has left impedance control.")
        if stiffness != self._stiffness:
            self._stiffness = stiffness
            self._tracker.set_gains(
                translational_stiffness=stiffness[0], rotational_stiffness=stiffness[1]
            )
        self._tracker.set_target(self._franky.Affine(pose.matrix))

    def grip(self, width: float, speed: float, force: float | None) -> None:
        gripper = self._gripper
        if force is None:
            motion = gripper.move_async(width, speed)
        else:
            motion = gripper.grasp_async(width, speed, force, _ANY_WIDTH, _ANY_WIDTH)
        if not motion.wait(_GRIP_TIMEOUT):
            raise RobotError(f"The gripper did not answer in {_GRIP_TIMEOUT:g} s.")
        motion.get()
        # Reading the gripper waits for its next message, which is too slow for every tick.
        self._width = gripper.width

    def close(self) -> None:
        tracker, self._tracker, self._robot, self._gripper = self._tracker, None, None, None
        if tracker:
            tracker.stop()
