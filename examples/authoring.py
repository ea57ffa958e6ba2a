"""Author a schema and a task of your own: move a block to a target spot.

actionschema show examples/authoring.py
actionschema learn examples/authoring.py --trials 20
"""

from math import hypot, pi

import actionschema as asc
from actionschema.controllers import Grasp, Lift, Localize, Orient, Place, Reach, Release

SPOT = (0.45, 0.15)

relocate = asc.Schema(
    "relocate",
    asc.Step("localized", Localize()),
    asc.Step("reached", Orient(asc.Range(0, pi / 2)).subject_to(Reach(asc.Range(0, 1)))),
    asc.Step("grasped", Grasp(force=asc.Range(5, 40))),
    asc.Step("lifted", Lift(height=0.06)),
    asc.Step("placed", Place(at=SPOT)),
    asc.Step("released", Release()),
)


def blocks(rng, mass=0.2):
    at = (rng.uniform(0.48, 0.56), rng.uniform(-0.1, 0))
    return asc.Scene([asc.Box((0.04, 0.14, 0.04), mass=mass, at=at, yaw=rng.uniform(-1, 1))])


def on_the_spot(truth):
    truth.wait(0.5)
    x, y, _ = truth.pose().position
    miss = hypot(x - SPOT[0], y - SPOT[1])
    return asc.Outcome(miss < 0.02 and not truth.in_hand(), margin=0.02 - miss, reason="missed")


task = asc.Task(scenes=blocks, success=on_the_spot)

if __name__ == "__main__":
    learner = asc.Learner(relocate)
    print(learner.practice(task, trials=15)[-1])
