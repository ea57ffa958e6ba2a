import math

import pytest

import actionschema as asc
from actionschema.controllers import Grasp, Lift, Localize, Orient, Reach
from actionschema.testing import dry_run, fake_world

PICK = asc.Schema(
    "pick",
    asc.Step("localized", Localize()),
    asc.Step("reached", Orient(math.pi / 2).subject_to(Reach(0))),
    asc.Step("grasped", Grasp(), recover=lambda world: True),
    asc.Step("lifted", Lift(0.1)),
)


def test_a_schema_runs_on_the_fake_robot():
    world = fake_world(asc.Box((0.04, 0.15, 0.04), yaw=1))
    assert asc.Learner(PICK).run(world).succeeded
    assert world.track().bottom == pytest.approx(0.165, abs=0.01)


def test_the_fake_cannot_grasp_what_is_too_wide():
    episode = asc.Learner(PICK).run(fake_world(asc.Box((0.15, 0.2, 0.04))))
    assert episode.reason == "grasped: closed on nothing"


def test_a_dry_run_follows_scripted_outcomes():
    episode = dry_run(
        PICK, {"grasped": [False, True], "lifted": asc.Outcome(False, reason="heavy")}
    )
    assert [step.action for step in episode.steps][2:] == [
        "grasped",
        "grasped.recover",
        "grasped",
        "lifted",
    ]
    assert episode.reason == "lifted: heavy"
    with pytest.raises(asc.InputError, match="Did you mean 'grasped'"):
        dry_run(PICK, {"graspd": False})
