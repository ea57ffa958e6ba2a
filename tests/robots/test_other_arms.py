import dataclasses
import runpy
from pathlib import Path

import numpy as np
import pytest

import actionschema as asc
from actionschema.robots import mjcf, panda
from actionschema.robots.simulated import SimulatedRobot
from actionschema.studies import replaying
from actionschema.testing import FakeRobot, check_robot

EXAMPLE = Path(__file__).parents[2] / "examples" / "clear_tray.py"
ARM = runpy.run_path(str(EXAMPLE))["arm"]


def simulated(**keywords):
    return SimulatedRobot(asc.Scene([asc.Box((0.04, 0.1, 0.04))], **keywords))


@pytest.mark.parametrize("make", [simulated, lambda: simulated(arm=ARM), FakeRobot])
def test_a_backend_conforms(make):
    robot = make()
    check_robot(robot)
    assert robot.state.time > 5


def test_the_conformance_suite_catches_a_turned_frame():
    class Turned(FakeRobot):
        def send(self, setpoint):
            turn = asc.Pose.from_rotation_vector((0, 0, 0), (0, 0, 0.01))
            super().send(dataclasses.replace(setpoint, pose=setpoint.pose @ turn))

    with pytest.raises(AssertionError, match="the observed pose is the controlled one"):
        check_robot(Turned())


def test_the_pandas_kinematics_agree_with_its_simulation():
    state = simulated(joints=(0.3, -0.4, 0.2, -2, 0.5, 1.7, 1)).state
    assert panda.hand_pose(state.joints).matrix == pytest.approx(state.hand.matrix)
    assert panda.jacobian(state.joints) == pytest.approx(state.jacobian)


def test_a_hand_is_measured_from_its_model():
    hand = mjcf.imported(ARM).robot.hand
    sizes = (hand.opening, hand.tip_thickness, hand.tip_reach, hand.palm_depth, hand.palm_width)
    assert sizes == pytest.approx((0.08, 0.01, 0.011, 0.045, 0.12), abs=1e-3)
    assert simulated(arm=ARM).state.hand.rotation == pytest.approx(np.diag([-1, 1, -1]), abs=0.01)


def test_another_arm_takes_the_pandas_place_in_learning_replay_and_training():
    task = asc.tasks.load("mixed", kind="lying", robot=f"{EXAMPLE}:arm")
    learner = asc.Learner(asc.tasks.load_schema("pick"))
    assert sum(trial.succeeded for trial in learner.practice(task, 20)[10:]) >= 5
    learner.save("run")
    assert replaying.explain(*replaying.find_episode(Path("run"), -1)).exact
    asc.train(task, 40, settings=asc.SACSettings(worlds=1, hidden=8), out="sac")
    start = asc.Policy.load("sac").start
    assert (start.arm, len(start.joints)) == ("six_axis_arm", 6)
    assert start.pose.position == pytest.approx((0.5, 0, 0.25), abs=0.02)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grip": "tool"}, "Unknown site in six_axis_arm 'tool'. Valid: tcp"),
        ({"grip": ("hand", (0, 0, 0))}, "Unknown body .* palm, left, right"),
        ({"joints": [*ARM.joints[:5], "flang"]}, "Did you mean 'flange'"),
        ({"joints": ARM.joints[::-1]}, "in order.* has: waist, shoulder"),
        ({"fingers": {"left": (0, 0.04), "right": (0, 0.04)}}, "value when open"),
        ({"fingers": {"left": (0.04, 0)}}, "pads="),
        ({"mjcf": "<mujoco><nonsense/></mujoco>"}, "MuJoCo cannot load"),
        ({"mjcf": "gone.xml"}, "There is no MJCF file"),
    ],
)
def test_a_wrong_description_is_answered_with_what_the_model_has(change, message):
    with pytest.raises(asc.InputError, match=message):
        simulated(arm=dataclasses.replace(ARM, **change))


def test_one_driven_joint_and_a_grip_on_a_body_will_do():
    arm = dataclasses.replace(
        ARM, grip=("palm", (0, 0, 0.085)), fingers={"left": (0.04, 0)}, pads=("left", "right")
    )
    robot = simulated(arm=arm)
    check_robot(robot)
    assert robot.spec.hand.opening == pytest.approx(0.08, abs=2e-3)
