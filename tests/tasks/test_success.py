import dataclasses
import math

import numpy as np
import pytest

import actionschema as asc
from actionschema.controllers import Grasp, Lift, Localize, Move, Orient, Reach, Release
from actionschema.policies.grasps import top_grasp
from actionschema.studies.methods import do_nothing
from actionschema.tasks.catalog import TASKS

BAR = asc.Box((0.04, 0.18, 0.04))
PICK = (Localize(), Orient(math.pi / 2).subject_to(Reach(0)), Grasp())


def verdict(scene, *actions):
    with asc.Task(lambda rng: scene).trial(np.random.default_rng(0)) as trial:
        for action in actions:
            action.run(trial.world)
        return trial.judge()


@pytest.mark.parametrize("name", TASKS)
def test_doing_nothing_never_succeeds(name):
    assert asc.evaluate(do_nothing, name, episodes=12).success == 0


def test_a_lift_must_clear_five_centimetres_and_last():
    scene = asc.Scene([BAR])
    assert verdict(scene, *PICK, Lift(0.06)).succeeded
    assert "less than 5 cm" in verdict(scene, *PICK, Lift(0.04)).reason
    assert "not in the hand" in verdict(scene, *PICK, Lift(0.1), Release()).reason


def test_an_object_that_leans_on_the_wall_is_not_lifted():
    sideways = Move((0.5, 0.19, 0.145), stiffness=300, force=(0, 5, 0))
    assert "touches something" in verdict(asc.Scene([BAR]), *PICK, Lift(0.06), sideways).reason


def test_a_named_grasp_must_be_reached_before_closing():
    wanted = top_grasp(BAR.extents)
    elsewhere = dataclasses.replace(wanted, position=np.array([0, 0.04, 0]))
    assert verdict(asc.Scene([BAR], grasps=(wanted,)), *PICK, Lift()).succeeded
    assert "away from" in verdict(asc.Scene([BAR], grasps=(elsewhere,)), *PICK, Lift()).reason


def test_mixed_draws_a_third_of_each_kind_and_no_flat_box_fits_the_hand():
    task, rng = asc.tasks.load("mixed"), np.random.default_rng(0)
    scenes = [task.draw(rng) for _ in range(900)]
    for kind in ("upright", "lying", "flat"):
        widths = [scene.objects[0].extents[:2].min() for scene in scenes if scene.kind == kind]
        assert 250 < len(widths) < 350
        assert all((width > 0.08) == (kind == "flat") for width in widths)
