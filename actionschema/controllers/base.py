"""What every action that drives a robot has in common."""

from collections.abc import Set
from typing import Any, ClassVar

from actionschema.controllers.world import World
from actionschema.errors import Halted, InputError, SchemaError, require_number
from actionschema.schemas import Action, Choice, Outcome, Range


class Undefined(Exception):
    """Raised by a sensor that has nothing to measure. The step fails with this reason."""

    def __init__(self, reason: str, margin: float | None = None) -> None:
        super().__init__(reason)
        self.margin = margin


class RobotAction(Action):
    """Checks its arguments when built and the robot before it runs, and never leaves it moving."""

    sensors: ClassVar[frozenset[str]] = frozenset()
    laws: ClassVar[frozenset[str]] = frozenset({"impedance"})
    moves_fingers: ClassVar[bool] = False
    limits: ClassVar[dict[str, tuple[float, float]]] = {}  # of numeric arguments, by name

    def __post_init__(self) -> None:
        for name, (low, high) in self.limits.items():
            if getattr(self, name) is None and getattr(type(self), name, 0) is None:
                continue
            for value in _extremes(getattr(self, name)):
                label = f"{type(self).__name__}'s {name}"
                require_number(label, value, at_least=low, at_most=high)

    def verify(self, world: Any) -> None:
        self.require(world, self.sensors, self.laws)

    def require(
        self, world: Any, sensors: Set[str] = frozenset(), laws: Set[str] = frozenset()
    ) -> None:
        name = type(self).__name__
        if not isinstance(world, World):
            raise InputError(f"{name} drives a robot, so it needs a World, not {world!r}.")
        spec = world.robot.spec
        missing = [f"the sensor {sensor!r}" for sensor in sorted(sensors - spec.sensors)]
        missing += [f"the control law {law!r}" for law in sorted(laws - spec.laws)]
        if missing:
            raise SchemaError(f"{name} needs {' and '.join(missing)}, which this robot lacks.")

    def run(self, world: World) -> Outcome:
        self.verify(world)
        if self.parameters:
            raise SchemaError(
                f"{self!r} still has open parameters. Run it in a schema, or give plain values."
            )
        succeeded = False
        try:
            outcome = self.execute(world)
            succeeded = outcome.succeeded
            return outcome
        except Undefined as missing:
            return Outcome(False, missing.margin, str(missing))
        except Halted as halt:
            return Outcome(False, reason=str(halt))
        finally:
            # After a success the last setpoint stands, so a contact survives until the next step.
            if not succeeded:
                world.robot.hold_still()

    def execute(self, world: World) -> Outcome:
        raise NotImplementedError


def _extremes(value: Any) -> tuple[Any, ...]:
    if isinstance(value, Range):
        return () if value.per else (value.low, value.high)
    return value.options if isinstance(value, Choice) else (value,)
