"""One schema used twice in another. Both uses feed the same success models."""

from math import pi

import actionschema as asc
from actionschema.controllers import Grasp, Home, Lift, Localize, Orient, Place, Reach, Release

take = asc.Schema(
    "take",
    asc.Step("reached", Orient(asc.Range(0, pi / 2)).subject_to(Reach(asc.Range(0, 1)))),
    asc.Step("grasped", Grasp()),
    asc.Step("lifted", Lift(height=0.08)),
)


def start_over(world):
    return Release().run(world).succeeded and Home().run(world).succeeded


two_blocks = asc.Schema(
    "two-blocks",
    asc.Step("saw first", Localize(index=1)),
    asc.Step("took first", take, recover=start_over),
    asc.Step("placed", Place(at=(0.4, 0.15))),
    asc.Step("released", Release()),
    asc.Step("saw second", Localize(index=0)),
    asc.Step("took second", take, recover=start_over),
)


def scenes(rng):
    spots = [(0.52, -0.15), (0.58, 0.07)]
    return asc.Scene([asc.Box((0.04, 0.12, 0.04), at=at, yaw=rng.uniform(-1, 1)) for at in spots])


task = asc.Task(scenes)  # success: the first object is lifted

if __name__ == "__main__":
    learner = asc.Learner(two_blocks)
    print(learner.practice(task, trials=10)[-1])
