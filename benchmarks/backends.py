"""Other arms, meshes and ICP. The parts with robosuite need its environment, and `icp` Open3D."""

import runpy
import time
from pathlib import Path

import numpy as np
from parts import main

import actionschema as asc
from actionschema.robots.robosuite_models import robosuite
from actionschema.studies.methods import as_method

SEED = 700  # tuning used seeds below this


def learned(schema, task, trials, episodes, workers):
    learner = asc.Learner(schema, SEED)
    learner.practice(task, trials)
    return asc.evaluate(learner, task, episodes, SEED, workers=workers).summary()


def lift(workers):
    pick = asc.tasks.load_schema("pick")
    tasks = {
        arm: asc.tasks.load("robosuite:Lift", robot=arm) for arm in ("Panda", "UR5e", "Sawyer")
    }
    return {arm: learned(pick, task, 30, 30, workers) for arm, task in tasks.items()}


def stack(workers):
    example = runpy.run_path(
        str(Path(__file__).resolve().parents[1] / "examples/robosuite_stack.py")
    )
    return learned(example["stack"], example["task"], 30, 30, workers)


def meshed_panda(workers):
    task = asc.tasks.load("occluded-grasp", robot="robosuite:Panda", physics="reference")
    return asc.evaluate("occluded-grasp", task, 30, SEED, workers=workers).summary()


def meshes(workers):
    folder = Path(robosuite().models.assets_root, "objects", "meshes")
    files = [folder / f"{name}.stl" for name in ("bottle", "bread", "can", "cereal", "milk")]
    task = asc.tasks.load("mixed", mesh=files)
    return learned(asc.tasks.load_schema("pick"), task, 100, 100, workers)


def icp(workers):
    """Every frame that the skill and the lift take, against the simulator's own pose."""
    task, method = asc.tasks.load("occluded-grasp", sensing="icp"), as_method("occluded-grasp")
    frames, lifts = [], []
    for index in range(100):
        with task.trial(np.random.default_rng([SEED + 1, index])) as trial:
            trial.world.poses.locate = watched(trial, frames)
            lifts.append(method.play(trial, index).succeeded)
    found = [frame for frame in frames if frame]
    mm, degrees, ms = np.array(found).T
    return {
        "frames": len(frames),
        "lost": len(frames) - len(found),
        "worst mm and degrees": [mm.max(), degrees.max()],
        "ms a frame: median, 99th percentile": np.percentile(ms, [50, 99]),
        "lifted": np.mean(lifts),
        "with true poses": asc.evaluate(method, "occluded-grasp", 100, SEED + 1).success,
    }


def watched(trial, frames):
    locate, times = trial.world.poses.locate, set()

    def timed():
        began, seen, true = time.perf_counter(), locate(), trial.robot.object_pose()
        spent = 1000 * (time.perf_counter() - began)
        if trial.seconds not in times:
            times.add(trial.seconds)
            pose = seen[0].pose if seen else None
            frames.append(
                pose and (1000 * true.distance_to(pose), np.degrees(true.angle_to(pose)), spent)
            )
        return seen

    return timed


if __name__ == "__main__":
    main(__doc__, [lift, stack, meshed_panda, meshes, icp])
