"""Your own MJCF arm clears a tray, part by part, until its cameras find the tray empty."""

from math import pi
from pathlib import Path

import numpy as np

import actionschema as asc
from actionschema.controllers import Grasp, Home, Lift, Localize, Move, Orient, Reach, Release

arm = asc.Arm(
    Path(__file__).with_name("six_axis_arm.xml"),
    joints=["waist", "shoulder", "elbow", "forearm", "wrist", "flange"],
    grip="tcp",
    fingers={"left": (0.04, 0), "right": (0.04, 0)},  # open, and closed
)
CHUTE = (0.35, 0.42, 0.3)  # beyond the tray's wall, and out of the cameras' region

take_one = asc.Schema(
    "take-one",
    asc.Step("seen", Localize()),
    asc.Step("reached", Orient(asc.Range(0, pi / 2)).subject_to(Reach(asc.Range(0, 1)))),
    asc.Step("grasped", Grasp()),
    asc.Step("lifted", Lift(height=0.17, back=0)),
    asc.Step("carried", Move(CHUTE)),
)


def tray(rng, parts=3):
    spots = rng.permutation([(0.43, -0.11), (0.43, 0.11), (0.58, -0.11), (0.58, 0.11)])[:parts]
    size = (0.035, 0.09, 0.035)
    return asc.Scene([asc.Box(size, at=tuple(at), yaw=rng.uniform(-0.8, 0.8)) for at in spots])


task = asc.Task(tray, robot=arm, sensing="depth")

if __name__ == "__main__":
    learner, taken = asc.Learner(take_one), 0
    with task.trial(np.random.default_rng(0)) as trial:
        while len(learner.trials) < 20 and Localize().run(trial.world).succeeded:
            taken += learner.run(trial.world).succeeded
            Release().run(trial.world)
            Home().run(trial.world)
        print(f"took {taken} parts in {len(learner.trials)} tries")
        print(Localize().run(trial.world).reason)
