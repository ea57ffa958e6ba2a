"""The control basis: a controller is a potential, a sensor and an effector."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from actionschema.controllers.base import RobotAction
from actionschema.controllers.convergence import Convergence, Pace, Status
from actionschema.controllers.drive import Drive, Driver, describe_motion
from actionschema.controllers.effectors import TRANSLATION, prioritized
from actionschema.controllers.potentials import Potential, Quadratic
from actionschema.controllers.world import World
from actionschema.errors import InputError, SchemaError
from actionschema.geometry import Array
from actionschema.schemas import Outcome
from actionschema.schemas.parameters import Parameter


class Controller(RobotAction):
    """φ|σ τ. Write `sense`; the rest defaults to moving the hand until a 3-vector is near zero."""

    def sense(self, world: World) -> Array:
        """The sensor transform σ: measured minus wanted."""
        raise NotImplementedError

    def potential(self) -> Potential:
        return Quadratic(tolerance=0.005)

    def effector(self, world: World) -> Array:
        """The effector transform τ: see `effectors`."""
        return TRANSLATION

    def drive(self, world: World) -> Drive:
        return Drive()

    def pace(self) -> Pace:
        return Pace()

    def stages(self, world: World) -> Iterable[Controller]:
        """The controllers to run in turn. This is where a goal is fixed from what is seen now."""
        return [self]

    def evaluate(self, world: World) -> tuple[list[tuple[Array, Array]], float]:
        """The (Jacobian, wanted change) pairs in order of priority, and the margin."""
        error = np.atleast_1d(np.asarray(self.sense(world), dtype=float))
        jacobian, potential = self.effector(world), self.potential()
        if jacobian.shape != (error.size, 6) or not np.isfinite(error).all():
            raise InputError(
                f"{type(self).__name__}.sense must return {len(jacobian)} finite numbers, one for "
                f"each row of its effector, not {error}."
            )
        return [(jacobian, potential.descent(error))], potential.margin(error)

    def subject_to(self, superior: Controller) -> Composite:
        """Run at the same time as `superior`, in its null space."""
        if not isinstance(superior, Controller):
            raise SchemaError(f"Only controllers of the hand's pose compose, not {superior!r}.")
        return Composite((*_members(superior), *_members(self)))

    def execute(self, world: World) -> Outcome:
        for stage in self.stages(world):
            outcome = stage.descend(world)
            if not outcome.succeeded:
                break
        return outcome

    def descend(self, world: World) -> Outcome:
        """Follow the potential downhill until it converges or stalls."""
        robot, pace = world.robot, self.pace()
        driver, convergence = Driver(robot, self.drive(world)), Convergence(robot, pace)
        while True:
            if pace.until and pace.until(world):
                robot.hold_still()
                return Outcome(True)
            tasks, margin = self.evaluate(world)
            motion = prioritized(tasks, robot.state.hand.displacement_to(driver.target))
            status = convergence.update(margin)
            if status is Status.CONVERGED and pace.until:
                return Outcome(False, reason="arrived, and what it waited for never happened")
            if status is Status.CONVERGED:
                return Outcome(True, margin)
            cause = convergence.cause or driver.obstruction()
            if cause:
                return Outcome(False, min(margin, 0), f"{cause}, {describe_motion(motion)}")
            driver.send(motion)


def _members(controller: Controller) -> tuple[Controller, ...]:
    return controller.members if isinstance(controller, Composite) else (controller,)


class Composite(Controller):
    """Converged when every member is. The first member sets the pace."""

    members: tuple[Controller, ...]  # highest priority first

    def verify(self, world: Any) -> None:
        for member in self.members:
            member.verify(world)

    def drive(self, world: World) -> Drive:
        return self.members[0].drive(world)

    def pace(self) -> Pace:
        return self.members[0].pace()

    def stages(self, world: World) -> Iterable[Controller]:
        leader, *others = self.members
        followers = [list(other.stages(world))[-1] for other in others]
        for stage in leader.stages(world):
            yield stage if isinstance(stage, Solo) else Composite((*_members(stage), *followers))

    def evaluate(self, world: World) -> tuple[list[tuple[Array, Array]], float]:
        results = [member.evaluate(world) for member in self.members]
        return [task for tasks, _ in results for task in tasks], min(m for _, m in results)

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {
            name: self.members[index].parameters[own]
            for name, (index, own) in self._parameter_owners().items()
        }

    def bind(self, values: Mapping[str, Any]) -> Self:
        shares: list[dict[str, Any]] = [{} for _ in self.members]
        for name, (index, own) in self._parameter_owners().items():
            if name in values:
                shares[index][own] = values[name]
        return type(self)(tuple(m.bind(s) for m, s in zip(self.members, shares, strict=True)))

    def _parameter_owners(self) -> dict[str, tuple[int, str]]:
        """A name that two members use is prefixed with each one's rank, from 0."""
        owned = [(i, name) for i, member in enumerate(self.members) for name in member.parameters]
        uses = Counter(name for _, name in owned)
        return {name if uses[name] == 1 else f"{i}.{name}": (i, name) for i, name in owned}

    def __repr__(self) -> str:
        return " ◁ ".join(map(repr, reversed(self.members)))


class Solo(Controller):
    """A stage during which subordinate controllers wait, such as backing out of a tight spot."""
