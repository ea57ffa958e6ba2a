"""A Franka through FrankaPy, which streams targets over ROS to franka-interface."""

import itertools
import signal
import threading
import time
from typing import Any

import numpy as np

from actionschema.errors import RobotError
from actionschema.geometry import Pose
from actionschema.robots.franka.link import Sample

_SKILL_SECONDS = 86_400  # its streaming skill ends by itself, so it is given longer than any trial


class FrankaPyLink:
    def __init__(self, arm: Any) -> None:
        self._arm, self._streaming = arm, False

    def connect(self) -> None:
        if callable(self._arm):
            self._arm = self._arm()
        # FrankaArm's own handler of Ctrl-C would end the program with a status of success.
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def read(self) -> Sample:
        state = self._arm.get_robot_state()
        pose = Pose(np.array(state["pose"].translation), np.array(state["pose"].rotation))
        # It has no clock, but a live arm's torques never repeat.
        stamp = state["joint_torques"].tobytes()
        wrench = -state["ee_force_torque"]  # libfranka gives what the robot exerts
        width = self._arm.get_gripper_width()
        return Sample(state["joints"], state["joint_velocities"], pose, wrench, width, stamp)

    def start(self, stiffness: tuple[float, float]) -> None:
        self._streaming, self._ids, self._began = True, itertools.count(), time.monotonic()
        self._arm.goto_pose(
            self._arm.get_pose(),
            duration=_SKILL_SECONDS,
            dynamic=True,
            buffer_time=10,
            cartesian_impedances=[stiffness[0]] * 3 + [stiffness[1]] * 3,
        )

    def follow(self, pose: Pose, stiffness: tuple[float, float]) -> None:
        from frankapy import SensorDataMessageType, proto
        from frankapy.proto_utils import make_sensor_group_msg, sensor_proto2ros_msg

        # Faults stay hidden unless they are asked for.
        if self._arm.is_skill_done(ignore_errors=False):
            raise RobotError("FrankaPy's streaming skill has ended.")
        header = {"id": next(self._ids), "timestamp": time.monotonic() - self._began}
        target = proto.PosePositionSensorMessage(
            **header, position=pose.position.tolist(), quaternion=pose.wxyz.tolist()
        )
        gains = proto.CartesianImpedanceSensorMessage(
            **header,
            translational_stiffnesses=[stiffness[0]] * 3,
            rotational_stiffnesses=[stiffness[1]] * 3,
        )
        self._arm.publish_sensor_values(
            make_sensor_group_msg(
                sensor_proto2ros_msg(target, SensorDataMessageType.POSE_POSITION),
                sensor_proto2ros_msg(gains, SensorDataMessageType.CARTESIAN_IMPEDANCE),
            )
        )

    def grip(self, width: float, speed: float, force: float | None) -> None:
        self._arm.goto_gripper(width, grasp=force is not None, speed=speed, force=force or 0.0)

    def close(self) -> None:
        if self._streaming:
            self._streaming = False
            self._arm.stop_skill()
