"""The touch grasp controller on the arm, from 2 cm and 20° off, against simply closing."""

import argparse
import dataclasses
import functools
import json
import math
from collections import Counter

import numpy as np

import actionschema as asc
from actionschema.controllers import Grasp, Hold, Lift, Localize, Move, Orient, Reach, TouchGrasp
from actionschema.controllers.grip import move_fingers
from actionschema.perception import TruePoses
from actionschema.robots.hands import THREE_FINGERED
from actionschema.studies.workers import run_jobs

GRIP = 8.6  # N
CASES = {  # the task, its settings, the contacts, and where along the axis the reach aims
    "roll, virtual finger": ("roll", {}, "virtual", 0.5),
    "roll, three contacts": ("roll", {}, "three", 0.5),
    "box lying, virtual finger": ("long-box", {"kind": "lying"}, "virtual", 0.0),
    "box upright, virtual finger": ("long-box", {"kind": "upright"}, "virtual", 0.65),
}


def direction(rng):
    vector = rng.normal(size=3)
    return vector / np.linalg.norm(vector)


def start_off(trial, along, rng):
    """Reach squarely, then move 2 cm and 20° off. False if that pose is in contact."""
    world, robot = trial.world, trial.robot
    origin = robot.object_pose()
    ready = all(a.run(world).succeeded for a in (Localize(), Orient().subject_to(Reach(along))))
    offset = np.concatenate([0.02 * direction(rng), math.radians(20) * direction(rng)])
    ready = ready and Move(robot.state.hand.displaced(offset), tolerance=0.002).run(world).succeeded
    return ready and not robot.state.wrench.any() and origin.distance_to(robot.object_pose()) < 1e-3


def attempt(task, seed, contacts, along, touch):
    rng = np.random.default_rng(seed)
    while True:
        with task.trial(rng) as trial:
            if not start_off(trial, along, rng):
                continue
            world, robot = trial.world, trial.robot
            began, origin = trial.seconds, robot.object_pose()
            if touch:
                outcome = TouchGrasp(contacts).run(world)
            else:
                spread = THREE_FINGERED.tripod_spread * (contacts == "three")
                move_fingers(robot, THREE_FINGERED.spread_to(spread))
                outcome = Grasp(GRIP).run(world)
            seconds, moved = trial.seconds - began, float(origin.distance_to(robot.object_pose()))
            # Both are lifted whatever they believe, and the task's own test decides.
            Hold(GRIP, 0.3).run(world)
            Lift().run(world)
            return outcome, seconds, moved, trial.judge().succeeded


def attempts(task, seeds, contacts, along, touch):
    return [attempt(task, seed, contacts, along, touch) for seed in seeds]


def measure(trials, first_seed, physics="default", workers=2):
    rows = {}
    for name, (task_name, settings, contacts, along) in CASES.items():
        task = asc.tasks.load(task_name, physics=physics, **settings)
        task = dataclasses.replace(task, sensing=TruePoses())
        seeds = range(first_seed, first_seed + trials)
        jobs = [
            functools.partial(attempts, task, seeds, contacts, along, touch)
            for touch in (True, False)
        ]
        touch, closing = run_jobs(jobs, workers)
        rows[name] = {
            "converged in 6 s, moved under 5 mm": np.mean(
                [o.succeeded and seconds <= 6 and moved < 0.005 for o, seconds, moved, _ in touch]
            ),
            "median seconds": np.median([row[1] for row in touch]),
            "median mm moved": 1000 * np.median([row[2] for row in touch]),
            "lifted": np.mean([row[3] for row in touch]),
            "lifted by simply closing": np.mean([row[3] for row in closing]),
            "failures": dict(Counter(o.reason.split(",")[0] for o, *_ in touch if not o.succeeded)),
        }
        print(name, json.dumps(rows[name]), flush=True)
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--physics", default="default")
    measure(**vars(parser.parse_args()))
