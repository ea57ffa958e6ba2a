"""Each feature through each interface, at its usual size and at ten times that."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import trimesh
from parts import main, median_seconds

import actionschema as asc
from actionschema import storage
from actionschema.controllers import Localize, Move
from actionschema.learners.runs import read_run
from actionschema.learners.sac.trainer import Trainer
from actionschema.perception import ICP, DepthCameras
from actionschema.studies.sac.task_arena import TaskArena

SEED = 800
# A child's peak memory starts from its parent's, so a small process stands in between.
TIMER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def ms(function, repeats=1):
    return round(1000 * median_seconds(function, repeats), 3)


def python(*arguments):
    """Seconds, and the peak memory in MB."""
    report = subprocess.check_output([sys.executable, "-c", TIMER, sys.executable, *arguments])
    seconds, kilobytes = map(float, report.split())
    return round(seconds, 2), round(kilobytes / 1024)


def command(text):
    return python("-m", "actionschema", *text.split())


def start_up(workers):
    gym = "import actionschema, gymnasium; gymnasium.make('actionschema/Mixed-v0').reset()"
    starts = {
        "import": lambda _: python("-c", "import actionschema"),
        "--help": lambda _: command("--help"),
        "show pick": lambda _: command("show pick"),
        "the first trial": lambda seed: command(f"learn pick --trials 1 --seed {seed}"),
        "the first Gymnasium reset": lambda _: python("-c", gym),
    }
    return {name: sorted(map(start, range(5)))[2] for name, start in starts.items()}


def learning(workers):
    rows, schema = {}, asc.tasks.load_schema("pick")
    for trials in (80, 800):
        learn = f"learn pick --trials {trials} --seed {SEED} --out pick-{trials}"
        row = rows[trials] = {"learn": command(learn), "resume": command(learn)}
        robot_seconds = sum(trial.seconds for trial in read_run(f"pick-{trials}").trials)
        row["times real time"] = robot_seconds / row["learn"][0]
        row["replay"] = command(f"replay pick-{trials}")
        row["load, ms"] = ms(lambda: asc.Learner.load(f"pick-{trials}", schema), 3)
        learner = asc.Learner.load(f"pick-{trials}", schema)
        row["save, ms"] = ms(lambda: learner.save(f"copy-{trials}"))
        context = learner.trials[-1].context
        row["decision, ms"] = ms(lambda: learner.recommend(context), 21)
    return rows


def testing(workers):
    rows = {}
    for count in (100, 1000):
        methods = "--method mixed --method pick --trials 20 --no-films --workers 1"
        rows[count] = {
            "evaluate": command(f"evaluate mixed --episodes {count} --seed {SEED}"),
            "compare": command(f"compare mixed {methods} --episodes {count} --out study-{count}"),
            "report": command(f"report study-{count} --no-films"),
            "report with films": command(f"report study-{count}"),
        }
    return rows


def training(workers):
    rows = {n: command(f"train mixed --steps {n} --seed {SEED} --out {n}") for n in (6400, 64_000)}
    trainer = Trainer(TaskArena(asc.tasks.load("mixed"), 1), asc.SACSettings(), SEED, {})
    rollout, rng = trainer.run_round().rollouts[0], np.random.default_rng(SEED)
    for episodes in (2500, 25_000):
        while len(trainer.replay) < episodes:
            trainer.replay.add(rollout)
        rows[f"a batch from {episodes} episodes, ms"] = (
            ms(lambda: trainer.replay.sample(4096, rng), 21) / 16
        )
    path = Path("64000/checkpoint.safetensors")
    arrays, header = storage.read_arrays(path, "checkpoint")
    arrays |= {f"replay/{name}": array for name, array in trainer.replay.state().items()}
    storage.write_arrays(path, "checkpoint", arrays, header)
    resume = f"train mixed --steps 70400 --seed {SEED} --out 64000"
    return rows | {"6400 more, with a full replay": command(resume)}


def gym(workers):
    name, rows = "actionschema/OccludedGrasp-v0", {}
    envs = {1: gymnasium.make(name), **{n: gymnasium.make_vec(name, n) for n in (8, 80)}}
    for worlds, env in envs.items():
        env.action_space.seed(SEED)
        reset = ms(lambda: env.reset(seed=SEED), 21)
        actions = iter([env.action_space.sample() for _ in range(39)])
        step = ms(lambda: env.step(next(actions)), 39)
        rows[worlds] = {"reset, ms a world": reset / worlds, "step": step / worlds}
    return rows


def controllers(workers):
    rows = {}
    for count in (1, 10):
        places = [(0.4 + 0.15 * (i % 2), 0.08 * (i // 2) - 0.16) for i in range(count)]
        scene = asc.Scene([asc.Box((0.04, 0.05, 0.06), at=at) for at in places])
        row = rows[f"{count} objects"] = {}
        for sensing in ("true-poses", "depth"):
            task = asc.Task(lambda rng: scene, sensing=sensing)
            with task.trial(np.random.default_rng(SEED)) as trial:
                row[f"localize by {sensing}, ms"] = ms(lambda: Localize().run(trial.world), 11)
                began = trial.seconds
                spent = ms(lambda: Move((0.45, 0.2, 0.4), speed=0.02).run(trial.world))
                row["tick, ms"] = spent * task.tick / (trial.seconds - began)
    return rows


def icp(workers):
    rows, task = {}, asc.tasks.load("occluded-grasp")
    with task.trial(np.random.default_rng(SEED)) as trial:
        for images in (1, 10):
            cloud = np.vstack([DepthCameras().points(trial.robot, True) for _ in range(images)])
            sensing = ICP(trial.robot.scene.objects[0], lambda: cloud)
            following = sensing()
            assert following.locate()
            first = ms(lambda: sensing().locate(), 3)
            rows[f"{len(cloud)} points"] = {"first, ms": first, "next": ms(following.locate, 11)}
    return rows


def meshes(workers):
    rows = {}
    for rings in (32, 100):
        shapes = {
            "convex": trimesh.creation.capsule(0.06, 0.02, (rings, rings)),
            "concave": trimesh.creation.torus(0.04, 0.015, rings, rings),
        }
        for name, mesh in shapes.items():
            mesh.export(f"{name}{rings}.stl")
            load = f"import actionschema; actionschema.Mesh('{name}{rings}.stl')"
            rows[f"{name}, {len(mesh.faces)} triangles"] = {
                "first": python("-c", load),
                "cached": python("-c", load),
            }
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        main(__doc__, [start_up, learning, testing, training, gym, controllers, icp, meshes])
