import math

import mujoco
import numpy as np
import pytest

from actionschema import Box, InputError, Pose, Scene
from actionschema.robots import Impedance, JointPosition, JointTorque, OperationalSpace
from actionschema.robots.simulated import SimulatedRobot

SCENE = Scene([Box((0.04, 0.04, 0.04), at=(0.35, 0.2))])


@pytest.fixture
def robot():
    return SimulatedRobot(SCENE)


def kinematics(model, joints):
    data = mujoco.MjData(model)
    data.qpos[:7] = joints
    mujoco.mj_forward(model, data)
    grip = data.site("grip")
    inertia = np.zeros((model.nv, model.nv))
    mujoco.mj_fullM(model, data, inertia)
    return Pose(grip.xpos.copy(), grip.xmat.reshape(3, 3).copy()), inertia[:7, :7]


def torques(robot, setpoint):
    simulation = robot.simulation
    simulation.commands.write(setpoint)
    ((_, run_servo),) = simulation.groups
    run_servo()
    return (simulation.batch.ctrl - simulation.batch.qfrc_bias[:, :9])[0, :7]


def set_moving(robot):
    goal = robot.state.hand.displaced(np.array([0.05, 0.08, 0.03, 0.2, -0.3, 0.4]))
    for _ in range(4):
        robot.send(Impedance(goal))
    assert np.abs(robot.state.joint_velocities).max() > 0.1
    return goal


def test_the_start_pose_is_the_published_one():
    robot = SimulatedRobot(Scene(SCENE.objects, joints=(0, 0.15, 0, -2.44, 0, 2.62, -0.784)))
    assert robot.state.hand.position == pytest.approx([0.494, 0, 0.149], abs=1e-3)
    assert robot.state.hand.rotation == pytest.approx(np.diag([-1, 1, -1]), abs=0.035)


def test_the_jacobian_matches_finite_differences(robot):
    set_moving(robot)
    model, joints = robot.simulation.models[0], robot.state.joints
    columns = [
        kinematics(model, joints - step)[0].displacement_to(kinematics(model, joints + step)[0])
        / 2e-6
        for step in 1e-6 * np.eye(7)
    ]
    assert robot.state.jacobian == pytest.approx(np.transpose(columns), abs=1e-6)


def test_the_hand_pose_does_not_lag_the_joints(robot):
    set_moving(robot)
    pose, _ = kinematics(robot.simulation.models[0], robot.state.joints)
    assert np.abs(pose.displacement_to(robot.state.hand)).max() < 1e-12


def test_impedance_is_the_published_law(robot):
    goal, state = set_moving(robot), robot.state
    gains, twist = np.repeat([300.0, 30.0], 3), state.jacobian @ state.joint_velocities
    wrench = gains * state.hand.displacement_to(goal) - 2 * np.sqrt(gains) * twist
    assert torques(robot, Impedance(goal)) == pytest.approx(state.jacobian.T @ wrench)


def test_operational_space_gives_the_hand_the_wanted_acceleration(robot):
    goal, state = set_moving(robot), robot.state
    _, inertia = kinematics(robot.simulation.models[0], state.joints)
    wanted = 100 * state.hand.displacement_to(goal) - 20 * state.jacobian @ state.joint_velocities
    applied = torques(robot, OperationalSpace(goal, (1000, 100)))
    assert state.jacobian @ np.linalg.solve(inertia, applied) == pytest.approx(wanted, abs=0.15)


@pytest.mark.parametrize("law", [Impedance, OperationalSpace])
def test_the_posture_does_not_accelerate_the_hand(robot, law):
    state = robot.state
    _, inertia = kinematics(robot.simulation.models[0], state.joints)
    posture = state.joints + np.array([0.5, 0, -0.5, 0, 0.3, 0, 0])
    joints = np.linalg.solve(inertia, torques(robot, law(state.hand, posture=posture)))
    assert np.abs(joints).max() > 1
    assert np.abs(state.jacobian @ joints).max() < 0.02


def test_a_quaternion_and_its_negative_give_one_torque(robot):
    wxyz = np.array([0.1, 0.2, 0.9, 0.1])
    first, second = (
        torques(robot, Impedance(Pose.from_wxyz((0.5, 0, 0.3), q))) for q in (wxyz, -wxyz)
    )
    assert first == pytest.approx(second)


@pytest.mark.parametrize("law", [Impedance, OperationalSpace])
def test_commanding_the_observed_pose_keeps_the_hand_still(robot, law):
    start = robot.state.hand
    for _ in range(100):
        robot.send(law(robot.state.hand))
    assert start.distance_to(robot.state.hand) < 0.001
    assert start.angle_to(robot.state.hand) < math.radians(0.5)


def test_joint_laws(robot):
    goal = robot.state.joints + 0.1
    for _ in range(30):
        robot.send(JointPosition(goal))
    assert robot.state.joints == pytest.approx(goal, abs=0.005)
    assert torques(robot, JointTorque(np.arange(7.0))) == pytest.approx(np.arange(7))


def test_a_bad_setpoint_is_refused_before_it_takes_effect(robot):
    before = robot.simulation.commands.numbers.copy()
    for setpoint in (JointTorque(np.full(7, np.nan)), JointPosition(np.zeros(3)), "up"):
        with pytest.raises(InputError):
            robot.send(setpoint)
    assert robot.simulation.commands.numbers.tobytes() == before.tobytes()
