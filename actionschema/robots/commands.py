"""Each world's current setpoint, as the numbers that the servo reads and a recording keeps."""

import math

import numpy as np

from actionschema.errors import InputError
from actionschema.robots.setpoints import LAWS, CartesianSetpoint, JointPosition, Setpoint

_POSTURE_GAIN = 10.0  # 1/s²


class Commands:
    def __init__(self, worlds: int, joints: int, fingers: int) -> None:
        shapes = {
            "law": (),
            "position": (3,),
            "rotation": (3, 3),
            "stiffness": (2,),
            "force": (6,),
            "joints": (joints,),  # the posture, the joint target or the torques
            "joint_gain": (),
            "fingers": (fingers,),
            "finger_forces": (fingers,),
        }
        self.records = np.zeros(worlds, [(name, float, shape) for name, shape in shapes.items()])
        self.numbers = self.records.view(float).reshape(worlds, -1)  # the same memory
        self._fields = {name: self.records[name] for name in shapes}

    def write(self, setpoint: Setpoint, worlds: int | slice = 0) -> None:
        """A setpoint for several worlds may hold stacks. A bad one changes nothing."""
        numbers = self.numbers[worlds]
        before = numbers.copy()
        try:
            self._write_fields(setpoint, worlds)
            if not math.isfinite(np.vdot(numbers, numbers)):
                raise ValueError("its numbers must be finite.")
        except (AttributeError, TypeError, ValueError) as error:
            numbers[:] = before
            raise InputError(f"The robot cannot follow {setpoint!r}: {error}") from error

    def _write_fields(self, setpoint: Setpoint, worlds: int | slice) -> None:
        fields = self._fields
        fields["law"][worlds] = LAWS.index(setpoint.law)
        if isinstance(setpoint, CartesianSetpoint):
            if min(setpoint.stiffness) < 0:
                raise ValueError("stiffness cannot be negative.")
            fields["position"][worlds] = setpoint.pose.position
            fields["rotation"][worlds] = setpoint.pose.rotation
            fields["stiffness"][worlds] = setpoint.stiffness
            fields["force"][worlds] = 0.0 if setpoint.force is None else setpoint.force
            fields["joints"][worlds] = 0.0 if setpoint.posture is None else setpoint.posture
            fields["joint_gain"][worlds] = 0.0 if setpoint.posture is None else _POSTURE_GAIN
        elif isinstance(setpoint, JointPosition):
            if setpoint.gain < 0:
                raise ValueError("gain cannot be negative.")
            fields["joints"][worlds], fields["joint_gain"][worlds] = setpoint.joints, setpoint.gain
        else:
            fields["joints"][worlds] = setpoint.torques
        if setpoint.fingers is not None:
            fields["fingers"][worlds] = setpoint.fingers.positions
            fields["finger_forces"][worlds] = setpoint.fingers.force
