"""A controller of your own: a potential, a sensor and an effector."""

from math import pi

import actionschema as asc
from actionschema.controllers import Controller, Localize, Orient, Quadratic, effectors


class Hover(Controller):
    """Keep the grip point `height` metres above the top of the object."""

    height: float = 0.1

    def sense(self, world):
        seen = world.track()
        x, y, _ = seen.pose.position
        return world.robot.state.hand.position - (x, y, seen.top + self.height)

    def potential(self):
        return Quadratic(tolerance=0.003)

    def effector(self, world):
        return effectors.TRANSLATION


# It leaves the rotations free, so another controller can use them at the same time.
inspect = asc.Schema(
    "inspect",
    asc.Step("localized", Localize()),
    asc.Step("hovering", Orient(pi / 2).subject_to(Hover(height=asc.Range(0.03, 0.15)))),
)

if __name__ == "__main__":
    task = asc.Task(asc.tasks.load("mixed").scenes, success=lambda truth: truth.clearance() < 0.01)
    print(asc.Learner(inspect).practice(task, trials=1)[0])
