"""Each fixture was written by the release that introduced its format, and must never change."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import actionschema as asc
from actionschema import storage
from actionschema.learners.runs import read_run, recording_path
from actionschema.robots.replay import replay
from actionschema.studies.comparison import Comparison
from actionschema.studies.learning import learn, open_run

FORMATS = sorted(Path(__file__).parent.glob("fixtures/format-*"))


@pytest.fixture(params=FORMATS, ids=lambda path: path.name)
def stored(request):
    return shutil.copytree(request.param, Path("stored"))


def test_a_learning_run_opens_replays_and_goes_on(stored):
    before = read_run(stored / "pick").trials
    *_, robot = replay(recording_path(stored / "pick", 1))
    assert robot.state.time == pytest.approx(before[1].seconds)
    fresh = open_run(stored / "pick").restarted(read_run(stored / "pick").settings["seed"])
    learn(fresh, asc.tasks.load("mixed"), 3, stored / "pick")
    after = read_run(stored / "pick").trials
    assert (after[:2], len(after)) == (before, 3)


def test_a_training_run_keeps_its_networks_and_goes_on(stored):
    folder = stored / "training"
    policy, run = asc.Policy.load(folder), storage.read_document(folder / "run.json")
    steps = policy.training["steps"]
    same = asc.train("occluded-grasp", steps, run["seed"], out=folder)
    assert same.fingerprint == policy.fingerprint
    longer = asc.train("occluded-grasp", steps + 80, run["seed"], out=folder)
    assert longer.training["history"][:-1] == policy.training["history"]
    for (old, _), (new, _) in zip(policy.layers, longer.layers, strict=True):
        assert np.abs(old - new).max() < 0.1


def test_a_comparison_opens_and_reports(stored):
    comparison = Comparison.load(stored / "comparison")
    page = comparison.report("report.html").read_text()
    assert len(comparison.methods) == 2
    assert all(name in page for name in comparison.methods)


def test_a_checkpoint_from_before_any_update_goes_on_without_its_optimizers_moments():
    settings = asc.SACSettings(worlds=1, random_episodes=2)
    for folder in ("old", "new"):
        asc.train("occluded-grasp", 40, settings=settings, out=folder)
    path = Path("old/checkpoint.safetensors")
    arrays, header = storage.read_arrays(path, "checkpoint")
    kept = {key: array for key, array in arrays.items() if "/adam." not in key}
    storage.write_arrays(path, "checkpoint", kept, header)
    old, new = (asc.train("occluded-grasp", 120, out=folder) for folder in ("old", "new"))
    assert len(kept) < len(arrays)
    assert old.training["history"][-1]["reward"] == new.training["history"][-1]["reward"]
