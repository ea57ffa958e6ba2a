"""Runs a recorded episode again, bit for bit, from its scene and its setpoints."""

from collections.abc import Iterator
from pathlib import Path

from actionschema import storage
from actionschema.robots.physics import Physics
from actionschema.robots.scene import Scene
from actionschema.robots.simulated import SimulatedRobot


def replay(recording: Path) -> Iterator[SimulatedRobot]:
    """The robot after each tick."""
    arrays, header = storage.read_arrays(recording, "recording")
    scene, physics = Scene.from_dict(header["scene"]), Physics(**header["physics"])
    robot = SimulatedRobot(scene, physics, header["tick"])
    for command in arrays["commands"]:
        robot.simulation.commands.view(float)[:] = command
        robot.wait()
        yield robot
