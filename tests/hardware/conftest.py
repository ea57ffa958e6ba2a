"""A MuJoCo-backed stand-in for FrankaPy, with its signatures, messages and habits."""

import signal
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import actionschema as asc
from actionschema.geometry import UP, Pose, rotation_matrix
from actionschema.robots import Fingers, Impedance
from actionschema.robots.franka import robot as franka_robot
from actionschema.robots.simulated import SimulatedRobot

FRANKA_TOOL = Pose(0.0069 * UP, rotation_matrix(np.pi / 2 * UP))  # in E
KINDS = SimpleNamespace(POSE_POSITION=4, CARTESIAN_IMPEDANCE=7)


@dataclass(kw_only=True)
class PosePositionSensorMessage:
    id: int
    timestamp: float
    position: list
    quaternion: list


@dataclass(kw_only=True)
class CartesianImpedanceSensorMessage:
    id: int
    timestamp: float
    translational_stiffnesses: list
    rotational_stiffnesses: list


def sensor_proto2ros_msg(sensor_proto_msg, sensor_data_type, info=""):
    return sensor_data_type, sensor_proto_msg


def make_sensor_group_msg(
    trajectory_generator_sensor_msg=None,
    feedback_controller_sensor_msg=None,
    termination_handler_sensor_msg=None,
):
    return trajectory_generator_sensor_msg, feedback_controller_sensor_msg


class FrankaArm:
    """It is also the clock: sleeping runs the simulation."""

    def __init__(self, scene):
        self.sim, self.noise = SimulatedRobot(scene, tick=0.01), np.random.default_rng(0)
        self.ends, self.fault, self.frozen = None, None, None
        self.targets, self.stops = [], 0
        signal.signal(signal.SIGINT, lambda *_: sys.exit(0))

    def monotonic(self):
        return self.sim.state.time

    def sleep(self, seconds):
        for _ in range(round(seconds / 0.01)):
            self.sim.wait()

    def get_pose(self, include_tool_offset=True):
        tool = self.sim.state.hand @ FRANKA_TOOL
        return SimpleNamespace(
            translation=tool.position,
            rotation=tool.rotation,
            from_frame="franka_tool",
            to_frame="world",
        )

    def get_robot_state(self):
        state = self.sim.state
        return self.frozen or {
            "pose": self.get_pose(),
            "joints": state.joints,
            "joint_velocities": state.joint_velocities,
            "joint_torques": self.noise.normal(size=7),
            "ee_force_torque": -state.wrench + (1.5, -2, 3, 0, 0, 0),  # a real estimate is biased
        }

    def get_gripper_width(self):
        return self.sim.state.fingers.sum()

    def goto_pose(
        self,
        tool_pose,
        duration=3,
        use_impedance=True,
        dynamic=False,
        buffer_time=0.2,
        force_thresholds=None,
        torque_thresholds=None,
        cartesian_impedances=None,
    ):
        assert (tool_pose.from_frame, tool_pose.to_frame) == ("franka_tool", "world")
        assert dynamic and self.ends is None
        assert type(cartesian_impedances) is list and len(cartesian_impedances) == 6
        assert {type(duration), type(buffer_time)} <= {int, float}
        self.ends = self.monotonic() + duration + buffer_time

    def is_skill_done(self, ignore_errors=True):
        if self.fault and not ignore_errors:
            raise self.fault
        return self.ends is None or self.monotonic() > self.ends

    def publish_sensor_values(self, sensor_values=None):
        (first, target), (second, gains) = sensor_values
        assert (first, second) == (KINDS.POSE_POSITION, KINDS.CARTESIAN_IMPEDANCE)
        pose = Pose.from_wxyz(target.position, target.quaternion) @ FRANKA_TOOL.inverse()
        stiffness = (gains.translational_stiffnesses[0], gains.rotational_stiffnesses[0])
        self.targets.append((self.sim.state.hand, pose, stiffness))
        self.sim.send(Impedance(pose, stiffness))

    def goto_gripper(self, width, grasp=False, speed=0.04, force=0.0):
        assert 0 <= width <= 0.08 and force <= 60
        _, pose, stiffness = self.targets[-1]
        self.sim.send(Impedance(pose, stiffness, fingers=Fingers((width / 2,) * 2, force or 20)))
        self.sleep(1)

    def stop_skill(self):
        self.ends, self.stops = None, self.stops + 1
        self.sim.hold_still()


@pytest.fixture
def franka(monkeypatch):
    """Makes a `Franka` over the stand-in, and returns both."""
    package = SimpleNamespace(SensorDataMessageType=KINDS, proto=SimpleNamespace(**globals()))
    monkeypatch.setitem(sys.modules, "frankapy", package)
    monkeypatch.setitem(sys.modules, "frankapy.proto_utils", package.proto)

    def make(scene=None, **options):
        arm = FrankaArm(scene or asc.Scene([asc.Box((0.04, 0.1, 0.04), at=(0.52, 0.05), yaw=0.4)]))
        monkeypatch.setattr(franka_robot, "time", arm)
        return asc.Franka.frankapy(arm, **options), arm

    yield make
    signal.signal(signal.SIGINT, signal.default_int_handler)
