"""The solver settings that a simulation can run with."""

from dataclasses import dataclass

from actionschema.errors import InputError, unknown

SERVO_PERIOD = 0.01  # s; the servo runs at every physics step, and never slower than this


@dataclass(frozen=True)
class Physics:
    timestep: float  # s
    noslip_iterations: int  # without them, policies learn to lean on contacts that creep
    tolerance: float  # of the constraint solver
    impratio: float = 20.0

    def __post_init__(self) -> None:
        if not 0 < self.timestep <= SERVO_PERIOD:
            raise InputError(f"timestep must lie in (0, {SERVO_PERIOD}], not {self.timestep}.")


PRESETS = {
    "default": Physics(timestep=0.01, noslip_iterations=5, tolerance=1e-6),
    "reference": Physics(timestep=0.001, noslip_iterations=20, tolerance=1e-8),
}


def physics_preset(name: str) -> Physics:
    if name not in PRESETS:
        raise InputError(unknown("physics", name, PRESETS))
    return PRESETS[name]
