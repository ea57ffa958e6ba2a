"""The main job, end to end: learn `pick` on `mixed`, and compare it with the alternatives."""

from math import pi

from actionschema.learners import Learner
from actionschema.studies.comparing import Study
from actionschema.tasks import Task, load_schema


def demo_study(task: Task, seed: int, trials: int, episodes: int) -> Study:
    pick = load_schema("pick")
    # What a careful engineer would fix by hand: square to the axis, and high enough for a bottle.
    by_hand = {"reached.aligned.angle": pi / 2, "reached.aligned.along": 0.65}
    firm = pick.fix({"grasped.force": 40})
    methods = {
        "learned schema": pick,
        "end-to-end SAC": "mixed",
        "fixed: aligned reach": firm.fix(by_hand, reached="aligned"),
        "fixed: pivot skill": firm.fix(reached="extrinsic"),
        "random instantiations": Learner(pick, seed, model="random"),
    }
    return Study.plan(task, methods, episodes, [seed], trials, steps=1)
