import math
from contextlib import contextmanager

import numpy as np
import pytest

import actionschema as asc
from actionschema import Bin, Box, Cylinder, Pose, Scene, Task, tasks
from actionschema.controllers import (
    Beside,
    Grasp,
    Hold,
    Home,
    Lift,
    Localize,
    Move,
    Orient,
    Pivot,
    Place,
    Push,
    Reach,
    ReachGrasp,
    Release,
    Skill,
)

BAR = Box((0.04, 0.18, 0.04), mass=0.15, yaw=0.9)
SQUARELY = Orient(math.pi / 2).subject_to(Reach(0))


@contextmanager
def trial_of(scene, **options):
    task = (
        tasks.load(scene, **options)
        if isinstance(scene, str)
        else Task(lambda rng: scene, **options)
    )
    with task.trial(np.random.default_rng(0)) as trial:
        yield trial


def run(trial, *actions):
    """The outcome of the last action; all before it must succeed."""
    for action in actions[:-1]:
        outcome = action.run(trial.world)
        assert outcome.succeeded, f"{action}: {outcome}"
    return actions[-1].run(trial.world)


def test_localize_reports_the_shape():
    with trial_of(Scene([Cylinder(0.02, 0.12)])) as trial:
        context = run(trial, Localize()).context
    assert context == {
        "length": 0.12,
        "width": 0.04,
        "height": 0.12,
        "eccentricity": 3,
        "upright": 1,
        "skew": 0,
    }


@pytest.mark.parametrize("tick", [0.02, 0.05, 0.1])
def test_pick_and_place_at_any_tick_rate(tick):
    with trial_of(Scene([BAR]), tick=tick) as trial:
        assert run(trial, Localize(), SQUARELY, Grasp(), Hold(30), Lift()).succeeded
        assert trial.judge().succeeded
        assert run(trial, Place((0.45, 0.1)), Release(), Home()).succeeded
        assert trial.robot.object_pose().position == pytest.approx([0.45, 0.1, 0.085], abs=0.01)
        assert trial.robot.state.joints == pytest.approx(trial.robot.spec.home, abs=0.02)


@pytest.mark.parametrize("angle", [0.3, 1.0])
def test_orient_sets_the_angle_to_the_major_axis(angle):
    with trial_of(Scene([BAR])) as trial:
        assert run(trial, Localize(), Orient(angle)).succeeded
        cosine = trial.robot.state.hand.rotation[:, 0] @ trial.world.localized.axis
    assert math.acos(abs(cosine)) == pytest.approx(angle, abs=0.03)


def test_a_reach_from_low_down_goes_over_the_object():
    with trial_of(Scene([Cylinder(0.02, 0.14, at=(0.52, 0.1))])) as trial:
        assert run(trial, Move((0.5, -0.05, 0.1)), Localize(), Reach(0.8)).succeeded
        assert trial.robot.object_pose().position == pytest.approx([0.52, 0.1, 0.135], abs=1e-3)


def test_a_blocked_reach_fails_with_the_error_left_and_a_margin_that_slopes():
    margins = []
    for along in (0, 0.3):
        with trial_of(Scene([Cylinder(0.02, 0.14)])) as trial:
            outcome = run(trial, Localize(), Reach(along))
        assert not outcome.succeeded
        assert "blocked" in outcome.reason
        assert "mm" in outcome.reason
        margins.append(outcome.margin)
    assert margins[0] < margins[1] < 0


def test_an_unreachable_move_fails():
    with trial_of(Scene([BAR])) as trial:
        outcome = run(trial, Move((1.5, 0, 0.4)))
    assert not outcome.succeeded
    assert "mm" in outcome.reason


def test_move_in_each_frame():
    with trial_of(Scene([BAR])) as trial:
        start = trial.robot.state.hand
        assert run(
            trial, Move(Pose.from_rotation_vector((0, 0, 0.05), (0, 0, 0.5)), "hand")
        ).succeeded
        assert start.displacement_to(trial.robot.state.hand) == pytest.approx(
            [0, 0, -0.05, 0, 0, -0.5], abs=0.02
        )
        assert run(trial, Move((0, 0, 0.1), "object")).succeeded
        assert trial.robot.state.hand.position == pytest.approx([0.5, 0, 0.185], abs=0.005)


def test_move_until_contact_then_press():
    with trial_of(Scene([Box((0.2, 0.2, 0.05))])) as trial:
        assert not run(trial, Move((0.5, 0, 0.15), until="contact")).succeeded
        assert run(trial, Move((0.5, 0, 0.08), until="contact")).succeeded
        assert trial.robot.state.hand.position[2] == pytest.approx(0.115 + 0.0094, abs=0.003)
        assert run(trial, Move((0, 0, 0), "hand", force=(0, 0, 10))).succeeded
        tasks.Truth(trial.robot).wait(1)
        assert trial.robot.state.wrench[2] == pytest.approx(10, abs=3)


def test_closing_on_nothing_is_a_failure():
    with trial_of(Scene([BAR])) as trial:
        assert run(trial, Grasp()).reason == "closed on nothing"
        assert not run(trial, Lift()).succeeded
        assert not trial.judge().succeeded


def test_a_heavy_bar_held_by_its_end_swings_out():
    with trial_of(Scene([Box((0.04, 0.22, 0.04), mass=0.6)])) as trial:
        outcome = run(trial, Localize(), Reach(0.9), Grasp(5), Lift())
        assert not outcome.succeeded
        assert not trial.judge().succeeded


def test_push_slides_the_box_a_distance_or_to_the_wall():
    with trial_of("occluded-grasp", wall_gap=0.06) as trial:
        assert run(trial, Localize(), Beside(), Push(distance=0.02)).succeeded
        assert 0.609 <= trial.robot.object_pose().position[0] < 0.62
        assert run(trial, Push()).succeeded
        assert trial.robot.object_pose().position[0] == pytest.approx(0.65, abs=0.002)


def test_push_fails_with_no_wall():
    with trial_of(Scene([Box((0.15, 0.2, 0.05), at=(0.62, 0))], Bin(walls=False))) as trial:
        assert not run(trial, Localize(), Beside(), Push()).succeeded


@pytest.mark.parametrize("physics", ["default", "reference"])
def test_the_pivot_exposes_the_grasp(physics):
    with trial_of("occluded-grasp", physics=physics) as trial:
        pivot = Beside(0.3, 0.05), Push(), Pivot(1.45, 18, 0.07), ReachGrasp(0.06)
        assert run(trial, Localize(), *pivot, Grasp(), Lift()).succeeded
        assert trial.judge().succeeded


def test_a_pivot_that_stops_early_leaves_the_grasp_occluded():
    with trial_of("occluded-grasp") as trial:
        outcome = run(
            trial, Localize(), Beside(0.3), Push(), Pivot(0.6, 18, 0.05), ReachGrasp(0.08)
        )
    assert outcome.reason == "the floor occludes the grasp"


def test_the_skill_is_a_reach_from_any_posture():
    with trial_of("mixed", kind="flat") as trial:
        assert run(trial, Localize(), Skill.load("occluded-grasp"), Grasp(), Lift()).succeeded
        assert trial.judge().succeeded


def test_reaching_the_grasp_has_less_margin_when_the_box_nearly_fell_back():
    def margin(angle):
        pivot = {"angle": angle, "push": 18, "speed": 0.08}
        choices = {f"pivoted.{name}": value for name, value in pivot.items()}
        choices |= {"beside.height": 0.35, "beside.tilt": 0.1, "around.standoff": 0.09}
        schema = asc.tasks.load_schema("pivot").fix({f"reached.{k}": v for k, v in choices.items()})
        (trial,) = asc.evaluate(schema, "occluded-grasp", 1).trials
        return trial.steps[4].outcome.margin

    assert 0 < margin(1.3) < margin(1.55) - 0.3


def test_reaching_the_grasp_has_less_margin_when_the_fingertips_barely_clear_the_box():
    margins = []
    for standoff in (0.04, 0.08):
        with trial_of("occluded-grasp") as trial:
            pivot = Beside(0.3, 0.05), Push(), Pivot(1.45, 18, 0.07)
            margins.append(run(trial, Localize(), *pivot, ReachGrasp(standoff)).margin)
    assert 0 < margins[0] < 0.5 < margins[1]
