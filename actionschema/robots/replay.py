"""Runs a recorded episode again."""

from collections.abc import Iterator
from pathlib import Path

from actionschema.robots.recording import Recording
from actionschema.robots.simulated import SimulatedRobot


def replay(recording: Recording | Path) -> Iterator[SimulatedRobot]:
    """The robot after each tick."""
    stored = recording if isinstance(recording, Recording) else Recording.read(recording)
    robot = SimulatedRobot(stored.scene, stored.physics, stored.tick)
    for command in stored.commands:
        robot.simulation.commands.numbers[0] = command
        robot.wait()
        yield robot
