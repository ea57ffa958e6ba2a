from pathlib import Path

import numpy as np
import pytest

import actionschema as asc
from actionschema.learners.runs import recording_path
from actionschema.robots.replay import replay
from actionschema.schemas.trials import Stream
from actionschema.studies import tables
from actionschema.studies.comparison import Comparison, MethodResult, SeedResult
from actionschema.studies.evaluating import Evaluation
from actionschema.studies.methods import Training, do_nothing

TINY = asc.SACSettings(hidden=16, batch=16, worlds=2, random_episodes=2, validate_every=160)


@asc.action
def guess(world, x):
    return asc.Outcome(abs(x - world) < 0.2, 0.2 - abs(x - world), "missed")


GUESSING = asc.Schema("guessing", asc.Step("guessed", guess(asc.Range(0, 1))))
NUMBERS = asc.Task(lambda rng: rng.uniform(0.6, 0.8), name="numbers")


def test_every_method_meets_the_same_scenes_and_none_that_it_practised_on():
    seen = {"a": [], "b": [], "practice": []}
    methods = {name: lambda world, log=log: log.append(world) is None for name, log in seen.items()}
    asc.Learner(asc.Schema("s", asc.Step("a", methods.pop("practice")))).practice(NUMBERS, 20)
    asc.compare(NUMBERS, methods, episodes=10, seeds=2)
    assert seen["a"] == seen["b"]
    assert len(set(seen["a"]) | set(seen["practice"])) == 40


def test_compare_trains_open_schemas_and_never_redoes_finished_work():
    methods = {"learned": GUESSING, "fixed": GUESSING.fix({"guessed.x": 0.1})}
    first = asc.compare(NUMBERS, methods, episodes=20, seeds=2, trials=15, out="study")
    summary = first.summary()["methods"]
    assert (summary["learned"]["success"], summary["fixed"]["success"]) == (1, 0)
    assert summary["learned"]["training_episodes"] == 15
    stamps = {path: path.stat().st_mtime_ns for path in Path("study").glob("*/result-*")}
    again = asc.compare(NUMBERS, methods, episodes=20, seeds=2, trials=15, out="study")
    assert again.summary() == first.summary() == Comparison.load("study").summary()
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}


def test_names_stay_text_in_the_report_and_the_table():
    name = "<script>alert(1)</script> [bold]$x_1$ %"
    comparison = asc.compare(NUMBERS, {name: GUESSING}, episodes=2, trials=2)
    page = comparison.report("report.html").read_text()
    assert "<script>" not in page
    assert page.count("&lt;script&gt;alert(1)&lt;/script&gt; [bold]$x_1$ %") >= 3
    assert "<h2>What was learned" in page
    assert name in str(comparison)


def test_a_schema_with_open_choices_cannot_be_evaluated():
    with pytest.raises(asc.InputError, match=r"guessed\.x.*fix"):
        asc.evaluate(GUESSING, NUMBERS)


def test_workers_change_no_result():
    learner = asc.Learner(asc.tasks.load_schema("pick"))
    learner.practice(asc.tasks.load("mixed"), 4)
    here, there = (asc.evaluate(learner, "mixed", 22, workers=workers) for workers in (1, 2))
    assert here.trials == there.trials


def test_a_stored_episode_replays_bit_for_bit():
    task = asc.tasks.load("occluded-grasp")
    learner = asc.Learner(
        asc.Schema("s", asc.Step("a", asc.controllers.Skill.load("occluded-grasp")))
    )
    learner.practice(task, 2)
    learner.save("run")
    with task.trial(Stream.PRACTICE.generator(0, 1)) as trial:
        learner.freeze().play(trial)
        *_, replayed = replay(recording_path(Path("run"), 1))
        assert replayed.object_pose().rotation[2, 2] < 0.9
        assert replayed.simulation.qpos.tobytes() == trial.robot.simulation.qpos.tobytes()


def test_training_resumes_exactly_and_its_policy_reloads():
    from actionschema import storage

    def checkpoint(folder):
        return storage.read_arrays(Path(folder, "checkpoint.safetensors"), "checkpoint")[0]

    asc.train("occluded-grasp", 160, settings=TINY, out="broken", workers=1)
    resumed = asc.train("occluded-grasp", 320, settings=TINY, out="broken", workers=1)
    asc.train("occluded-grasp", 320, settings=TINY, out="whole", workers=2)
    np.testing.assert_equal(checkpoint("broken"), checkpoint("whole"))
    assert resumed.training["steps"] == 320
    assert asc.Policy.load("broken").fingerprint == resumed.fingerprint
    with pytest.raises(asc.StorageError, match="already holds 320"):
        asc.train("occluded-grasp", 100, settings=TINY, out="broken")


def test_the_shipped_skill_lifts_the_box_and_needs_the_wall():
    assert asc.evaluate("occluded-grasp", "occluded-grasp", 10).success >= 0.9
    no_walls = asc.tasks.load("occluded-grasp", walls=False)
    result = asc.compare(no_walls, {"skill": "occluded-grasp", "nothing": do_nothing}, 5)
    assert [method.success for method in result.methods.values()] == [0, 0]


def test_a_seed_that_never_reaches_the_target_is_shown_and_not_dropped():
    def result(*curve):
        return SeedResult(Training(), Evaluation([asc.Episode((), True)]), curve)

    seeds = [result((10, 0.5), (20, 0.9), (30, 1)), result((10, 0.95)), result((99, 0.8))]
    comparison = Comparison({"name": "t"}, 1, [0, 1, 2], {"m": MethodResult(seeds, {})}, 0.9)
    assert tables.results(comparison)[1][-1] == "20 s, never on 1 of 3"
    assert comparison.summary()["methods"]["m"]["steps_to_target"] == [40, 20, None]


def test_a_schema_that_moves_joints_is_refused_as_a_teacher_before_any_work():
    with pytest.raises(asc.SchemaError, match=r"placed\.turned moves joints"):
        asc.compare("any-side", {"taught": asc.SAC(asc.tasks.load_schema("any-side"))}, out="run")
    assert not Path("run").exists()
