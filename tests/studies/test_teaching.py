import numpy as np
import pytest

import actionschema as asc
from actionschema.controllers import Grasp
from actionschema.schemas.trials import Stream
from actionschema.studies.progress import silent
from actionschema.studies.sac.teaching import reaching_part, teach
from actionschema.tasks.environment import GraspVectorEnv


def test_only_the_steps_before_the_grasp_teach_and_no_trained_skill_does():
    part = reaching_part(asc.tasks.load_schema("pick"))
    assert part.final_states == ("reached",)
    assert part.parameters["reached"].options == ("position", "aligned", "pivot")
    with pytest.raises(asc.SchemaError, match="no step before the fingers move"):
        reaching_part(asc.Schema("s", asc.Step("a", Grasp())))


def test_a_lesson_is_an_episode_that_the_environment_reproduces_from_its_actions():
    task = asc.tasks.load("occluded-grasp")
    ((rollout, _),) = teach(asc.tasks.load_schema("pivot"), task, 0, 1, silent)
    env = GraspVectorEnv(1, task)
    env.reset(options={"generators": [Stream.PRACTICE.generator(0, 0)]})
    replayed = [env.step(action[None])[0]["observation"][0] for action in rollout.actions]
    assert np.array(replayed) == pytest.approx(rollout.observations[1:], abs=1e-6)


def test_the_teachers_steps_are_counted():
    settings = asc.SACSettings(hidden=16, batch=16, worlds=1)
    task, pick = asc.tasks.load("mixed", kind="lying"), asc.tasks.load_schema("pick")
    taught = sum(len(rollout.actions) for rollout, _ in teach(pick, task, 0, 200, silent))
    steps = asc.train(task, 400, teacher=pick, settings=settings).training["steps"]
    assert 400 <= steps < 440
    assert (steps - taught) % 40 == 0 != taught % 40
