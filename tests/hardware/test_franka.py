import io
import json
import pickle
import re
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

import actionschema as asc
from actionschema.controllers import Grasp, Home, Lift, Localize, Move, Orient, Reach, Turn, World
from actionschema.errors import RobotError, SafetyStop
from actionschema.perception import TruePoses
from actionschema.robots import Impedance
from actionschema.studies.learning import learn
from actionschema.tasks.success import Truth, lifted

LIFT = asc.Schema(
    "lift",
    asc.Step("localized", Localize()),
    asc.Step("reached", Orient().subject_to(Reach(asc.Range(0, 0.1)))),
    asc.Step("grasped", Grasp()),
    asc.Step("lifted", Lift()),
)


def task_of(robot, arm, **options):
    return asc.tasks.on_hardware(robot, lambda _, rng: TruePoses()(arm.sim, rng), **options)


def world_of(robot, arm):
    return World(robot, TruePoses()(arm.sim, None))


def test_franky_conforms_lifts_and_keeps_its_trials_when_the_server_dies(on_loopback):
    pytest.importorskip("franky_sim")
    on_loopback([sys.executable, Path(__file__).with_name("franky_scenario.py")])
    found = json.loads(Path("found.json").read_text())
    assert found["heights"] == [pytest.approx(0.1, abs=0.02)]
    assert "robot" in found["error"]
    assert found["kept"] == ["succeeded"]


def test_frankapy_conforms_and_gives_ctrl_c_back(franka):
    robot, arm = franka()
    with robot:
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        assert robot.state.hand.displacement_to(arm.sim.state.hand) == pytest.approx(
            [0] * 6, abs=1e-6
        )
        asc.testing.check_robot(robot)


def test_the_shipped_skill_lifts_the_box_through_the_safety_layer(franka, monkeypatch):
    scene = asc.tasks.load("occluded-grasp").draw(np.random.default_rng(0))
    robot, arm = franka(scene, limits=asc.Limits(force=60))
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n"))
    task = task_of(robot, arm, grasps=scene.grasps, success=lambda _: lifted(Truth(arm.sim)))
    (trial,) = asc.evaluate("occluded-grasp", task, 1).trials
    assert trial.succeeded, [step.outcome.reason for step in trial.steps]


def test_a_person_starts_and_judges_each_trial_after_a_run_in_simulation(franka, monkeypatch):
    robot, arm = franka()
    simulated = asc.Learner(LIFT)
    simulated.practice(asc.tasks.load("mixed", kind="lying"), 2)
    monkeypatch.setattr(sys, "stdin", io.StringIO("\nmaybe\nN\n"))
    learner = asc.Learner(LIFT, experience=simulated)
    with pytest.raises(RobotError, match="needs a person"):
        learn(learner, task_of(robot, arm), 2, Path("run"))
    (trial,) = asc.Learner.load("run", LIFT).trials
    assert trial.reason == "verdict: a person said no"
    assert Truth(arm.sim).in_hand() and arm.stops == 1


def test_far_and_stiff_targets_are_kept_to_the_step_speed_and_force_limits(franka):
    robot, arm = franka()
    with robot:
        goal = robot.state.hand.displaced(np.array([0, 0.25, 0.1, 0, 0, 1]))
        for _ in range(60):
            robot.send(Impedance(goal, (1e5, 1e5)))
        assert robot.state.hand.distance_to(goal) < 0.01
    hands, targets, gains = zip(*arm.targets[:-1], strict=True)
    hands, targets = asc.Pose.stack(hands), asc.Pose.stack(targets)
    assert max(gains) == (2000, 100)
    assert 2000 * hands.distance_to(targets).max() <= 40 + 1e-6
    assert targets[1:].distance_to(targets[:-1]).max() <= 0.25 * 0.05 + 1e-6


@pytest.mark.parametrize(
    ("move", "limits", "reason"),
    [
        (Move((0.5, 0.5, 0.26)), {}, "outside the workspace"),
        (Move((0.4, -0.1, 0.04), speed=0.1), {"force": 15}, "N is over the limit"),
        (Move((0.5, 0, 0.55)), {"joint_margin": 1.2}, "too near its limit"),
    ],
)
def test_a_breach_fails_the_step_and_leaves_the_arm_still(franka, move, limits, reason):
    robot, arm = franka(limits=asc.Limits(**limits))
    with robot:
        assert reason in move.run(world_of(robot, arm)).reason
        arm.sleep(3)
        stopped = arm.sim.state.hand
        arm.sleep(1)
        assert stopped.distance_to(arm.sim.state.hand) < 1e-3 and stopped.position[1] < 0.31


@pytest.mark.parametrize("error", [None, ZeroDivisionError, KeyboardInterrupt])
def test_every_way_out_stops_the_arm_once(franka, monkeypatch, error):
    robot, arm = franka()

    def dash(world):
        for _ in range(6):
            world.robot.send(Impedance(world.robot.state.hand.displaced(np.eye(6)[1] * 0.05)))
        if error:
            raise error
        return True

    monkeypatch.setattr(sys, "stdin", io.StringIO("\ny\n"))
    with pytest.raises(error or RobotError):
        asc.Learner(asc.Schema("s", asc.Step("a", dash))).practice(task_of(robot, arm), 2)
    hand, target, _ = arm.targets[-1]
    assert arm.stops == 1 and hand.distance_to(target) < 1e-6


@pytest.mark.parametrize("trouble", ["fault", "frozen", "ends"])
def test_a_hidden_fault_a_frozen_state_or_an_ended_skill_is_an_error(franka, trouble):
    robot, arm = franka()
    causes = {"fault": RuntimeError("cartesian_reflex"), "frozen": arm.get_robot_state(), "ends": 0}
    message = {"fault": "cartesian_reflex", "frozen": "no new state", "ends": "has ended"}[trouble]
    with pytest.raises(RobotError, match=message), robot:
        robot.send(Impedance(robot.state.hand))
        setattr(arm, trouble, causes[trouble])
        for _ in range(20):
            robot.send(Impedance(robot.state.hand))
    assert arm.stops == 1


def test_a_setpoint_from_before_the_arm_was_moved_is_refused(franka):
    robot, arm = franka()
    with robot:
        old = robot.state.hand
        arm.sim.send(Impedance(old.displaced(np.eye(6)[1] * 0.15)))
        arm.sleep(2)
        with pytest.raises(SafetyStop, match="has moved"):
            robot.send(Impedance(old))
    assert not arm.targets


def test_a_dry_run_prints_setpoints_and_sends_none(franka, capsys):
    robot, arm = franka(dry_run=True)
    with robot:
        assert Move((0.45, 0.1, 0.2)).run(world_of(robot, arm)).succeeded
        assert (
            Grasp().run(world_of(robot, arm)).succeeded
            and Home().run(world_of(robot, arm)).succeeded
        )
    printed = capsys.readouterr().err
    assert (
        re.search(r"xyz +0\.4[45]\d +0\.(09|10)\d +0\.19\d", printed)
        and "grasp with 20 N" in printed
    )
    assert not arm.targets and arm.ends is None and arm.get_gripper_width() > 0.079


def test_what_hardware_cannot_do_safely_is_refused_before_it_moves(franka):
    robot, arm = franka()
    with pytest.raises(asc.InputError, match="no default"):
        asc.Franka.franky(None)
    with pytest.raises(asc.InputError, match="one worker"):
        pickle.dumps(robot)
    with pytest.raises(RobotError, match="not connected"):
        robot.send(Impedance(arm.sim.state.hand))
    schema = asc.Schema("s", asc.Step("a", Move((0.5, 0, 0.3))), asc.Step("b", Turn()))
    with robot, pytest.raises(asc.SchemaError, match="joint-position"):
        asc.Learner(schema).run(world_of(robot, arm))
    assert not arm.targets
