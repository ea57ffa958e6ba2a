"""These run in an environment of their own: `make test-robosuite`."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import actionschema as asc
from actionschema.robots.robosuite_models import robosuite
from actionschema.studies.methods import do_nothing

ALIGNED = {"reached.aligned.angle": 1.57, "reached.aligned.along": 0, "grasped.force": 40}
PICK = asc.tasks.load_schema("pick").fix(ALIGNED, reached="aligned")


@pytest.mark.parametrize("robot", ["Panda", "UR5e", "Sawyer"])
def test_an_arm_conforms_and_lifts_in_robosuite_and_in_the_fast_simulator(robot):
    for task in (
        asc.tasks.load("robosuite:Lift", robot=robot),
        asc.tasks.load("mixed", kind="lying", robot=f"robosuite:{robot}"),
    ):
        with task.trial(np.random.default_rng(0)) as trial:
            asc.testing.check_robot(trial.world.robot)
        assert asc.evaluate(PICK, task, 3).success > 0.5


def test_a_users_environment_is_seeded_and_judged_by_its_own_test():
    env = robosuite().make(
        "Lift", robots="Panda", has_offscreen_renderer=False, use_camera_obs=False
    )
    task = asc.tasks.from_robosuite(env)
    first = asc.evaluate(PICK, task, 2).trials
    assert first == asc.evaluate(PICK, task, 2).trials and first[0].context != first[1].context
    assert asc.evaluate(do_nothing, task, 1).success == 0
    env._check_success = lambda: False
    assert asc.evaluate(PICK, task, 1).trials[0].reason == "verdict: robosuite's test says no"
    env.reset()
    assert env.step(np.zeros(7))[0]["cube_pos"][2] == pytest.approx(0.82, abs=0.02)


def test_the_stacking_example_learns(capsys):
    runpy.run_path(
        str(Path(__file__).parents[2] / "examples/robosuite_stack.py"), run_name="__main__"
    )
    printed = capsys.readouterr().out
    assert "of 12 trials succeeded" in printed and ": 0 of 12" not in printed


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("robosuite:Lifts", {}, "Did you mean 'Lift'"),
        ("robosuite:Lift", {"robot": "panda"}, "Did you mean 'Panda'"),
        ("robosuite:Lift", {"robot": "Jaco"}, "two driven fingers"),
        ("robosuite:Lift", {"sensing": "icp"}, "true poses only"),
        ("mixed", {"robot": "robosuite:Panda/Claw"}, "PandaGripper"),
    ],
)
def test_a_mistake_names_the_valid_choices(task, settings, message):
    with pytest.raises(asc.InputError, match=message):
        asc.evaluate(PICK, asc.tasks.load(task, **settings), 1)
