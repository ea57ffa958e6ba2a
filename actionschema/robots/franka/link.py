"""What a Franka library must offer. Poses are of the robot's own end-effector frame."""

from typing import NamedTuple, Protocol

from actionschema.geometry import Array, Pose


class Sample(NamedTuple):
    joints: Array
    joint_velocities: Array
    pose: Pose
    wrench: Array  # on the hand, base frame, as the robot estimates it
    width: float  # m between the fingers
    stamp: object  # differs from one of the robot's states to the next


class Link(Protocol):
    """Any failure is raised as it comes. `Franka` turns it into a `RobotError`."""

    def connect(self) -> None:
        """For reading. Nothing may move yet."""

    def read(self) -> Sample: ...

    def start(self, stiffness: tuple[float, float]) -> None:
        """Take control, holding the present pose with Cartesian impedance."""

    def follow(self, pose: Pose, stiffness: tuple[float, float]) -> None:
        """Raises if the robot is no longer under control."""

    def grip(self, width: float, speed: float, force: float | None) -> None:
        """Move the fingers, or with a force close them on whatever is there. Waits until done."""

    def close(self) -> None:
        """Give up control, leaving the arm still and the grip as it is."""
