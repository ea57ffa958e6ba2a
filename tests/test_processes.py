"""What only a process of its own can show."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import actionschema as asc


def output_of(code, **variables):
    Path("script.py").write_text(code)
    kept = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    run = subprocess.run(
        [sys.executable, "script.py"], env=kept | variables, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr[-3000:]
    return json.loads(run.stdout.splitlines()[-1])


WITHOUT_GL = """
import json, random, sys
import numpy as np

random.seed(), np.random.seed()
sys.modules.update(dict.fromkeys(["glfw", "OpenGL"]))
import actionschema as asc

methods = {"schema": asc.tasks.load_schema("pivot"), "rl": asc.SACSettings(worlds=1)}
asc.compare("occluded-grasp", methods, 2, seeds=[3], trials=3, steps=40, out="study")
trials = asc.Learner.load("study/method-0/seed-3", methods["schema"]).trials
print(json.dumps([trial.choices for trial in trials]))
"""


def test_a_fresh_process_with_no_opengl_learns_trains_and_compares_alike():
    there = output_of(WITHOUT_GL, MUJOCO_GL="disable", PYTHONHASHSEED="7")
    here = asc.Learner(asc.tasks.load_schema("pivot"), 3).practice(
        asc.tasks.load("occluded-grasp"), 3
    )
    assert there == [trial.choices for trial in here]
    assert "apt install libosmesa6" in Path("study/report.html").read_text()


RESETS = """
import json
import gymnasium, numpy as np
import actionschema as asc

task, peaks = asc.tasks.load("mixed"), []
env = gymnasium.make("actionschema/Mixed-v0")
for index in range(2000):
    env.reset(seed=index)
    env.step(np.zeros(6, np.float32))
    with task.trial(np.random.default_rng(index)) as trial:
        trial.robot.wait()
    peaks.append(int(open("/proc/self/statm").read().split()[1]))
print(json.dumps([peaks[99], peaks[-1]]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_does_not_grow_with_resets():
    early, late = output_of(RESETS)
    assert late < 1.05 * early


SPAWNED = """
import json, multiprocessing
import gymnasium
import actionschema as asc

@asc.action
def guess(world, x):
    return x > 0.5

def practised(learner, task):
    learner.practice(task, 2)
    return learner

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    schema = asc.Schema(
        "mine",
        asc.Step("seen", asc.controllers.Localize()),
        asc.Step("guessed", guess(asc.Range(0, 1))),
    )
    task = asc.tasks.load("mixed")
    with multiprocessing.Pool(1) as pool:
        there = pool.apply(practised, (asc.Learner(schema), task))
    there.save("run")
    same = [there.trials[1].steps == practised(asc.Learner(schema), task).trials[1].steps]
    one, two = (asc.evaluate(there, task, 21, workers=n).trials[-1].steps for n in (1, 2))
    envs = gymnasium.make_vec("actionschema/Mixed-v0", 1, "async")
    spawned = envs.reset(seed=0)[0]["observation"][0].tolist()
    envs.close()
    own = gymnasium.make("actionschema/Mixed-v0").reset(seed=0)[0]["observation"].tolist()
    print(json.dumps([*same, one == two, spawned == own]))
"""


def test_learners_tasks_and_environments_work_in_spawned_processes():
    assert output_of(SPAWNED) == [True] * 3
    assert len(list(Path("run/episodes").iterdir())) == 2


WARM = """
import json, sys
import actionschema as asc

asc.Learner(asc.tasks.load_schema("pick")).practice(asc.tasks.load("mixed"), 2)
from actionschema.robots import servo

misses = [len(f.stats.cache_misses) for f in vars(servo).values() if hasattr(f, "stats")]
print(json.dumps([len(misses) > 0, sum(misses), sorted({"torch", "sklearn"} & sys.modules.keys())]))
"""


def test_a_second_process_compiles_nothing_and_learns_without_pytorch_or_scikit_learn():
    output_of(WARM)
    assert output_of(WARM) == [True, 0, []]
