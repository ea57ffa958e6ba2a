"""A schema for robosuite's Stack. It needs the extra [robosuite].

actionschema learn examples/robosuite_stack.py --trials 40
"""

from math import pi

import actionschema as asc
from actionschema.controllers import Grasp, Home, Lift, Localize, Orient, Place, Reach, Release

stack = asc.Schema(
    "stack",
    asc.Step("localized", Localize(index=0)),
    asc.Step("reached", Orient(asc.Range(0, pi / 2)).subject_to(Reach(asc.Range(0, 1)))),
    asc.Step("grasped", Grasp(force=asc.Range(2, 20))),
    asc.Step("lifted", Lift(height=asc.Range(0.02, 0.15), back=0)),
    asc.Step("placed", Place(on=1)),
    asc.Step("released", Release()),
    asc.Step("clear", Home()),
)
task = asc.tasks.load("robosuite:Stack")

if __name__ == "__main__":
    learner = asc.Learner(stack)
    learner.practice(task, trials=12)
    print(learner.explain())
