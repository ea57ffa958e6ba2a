"""franky-sim with a table and a block. It keeps the block's pose in a file, as a camera would."""

import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
from franky_sim import SimulationServer
from franky_sim.mujoco_simulator import MujocoSimulator

with MujocoSimulator() as simulator:
    simulator.add_robot(
        initial_q=(0.0, -0.03, 0.0, -2.31, 0.0, 2.28, -0.784), initial_hand_width=0.08
    )
    ET.SubElement(
        simulator.worldbody, "geom", type="box", pos="0.5 0 0.0325", size="0.2 0.25 0.0325"
    )
    block = ET.SubElement(simulator.worldbody, "body", pos="0.52 0.05 0.085", euler="0 0 0.4")
    ET.SubElement(block, "freejoint", name="block")
    ET.SubElement(block, "geom", type="box", size="0.02 0.05 0.02", mass="0.1")
    with SimulationServer(simulator, hostname_candidates=["127.0.0.1"]) as server:
        seen = np.memmap("block", float, "w+", shape=7)
        seen[:] = simulator.data.joint("block").qpos
        Path("ready").touch()
        while True:
            server.run_once()
            seen[:] = simulator.data.joint("block").qpos
