"""franky against franky-sim, over libfranka's protocol. Run with only loopback."""

import io
import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import actionschema as asc
from actionschema.controllers import Grasp, Home, Lift, Localize, Orient, Reach, Release
from actionschema.errors import RobotError
from actionschema.learners.runs import read_run
from actionschema.perception import Sighting
from actionschema.studies.learning import learn


def block():
    return asc.Pose.from_xyz_wxyz(np.fromfile("block"))


def camera(robot, rng):
    return SimpleNamespace(locate=lambda: [Sighting(block(), np.array([0.04, 0.1, 0.04]))])


def main(server):
    robot, found = asc.Franka.franky("127.0.0.1", realtime=False), {"heights": []}
    with robot:
        asc.testing.check_robot(robot)

    def lifted(world):
        found["heights"].append(block().position[2] - 0.085)
        return bool(found["heights"][-1] > 0.05)

    def sabotage(world):
        if found["heights"]:
            server.kill()
            found["killed"] = time.monotonic()
        return True

    schema = asc.Schema(
        "lift",
        asc.Step("localized", Localize()),
        asc.Step("sabotaged", sabotage),
        asc.Step("reached", Orient().subject_to(Reach(asc.Range(0, 0.1)))),
        asc.Step("grasped", Grasp()),
        asc.Step("lifted", Lift()),
    )
    reset = asc.Schema("reset", asc.Step("open", Release()), asc.Step("home", Home()))
    task = asc.tasks.on_hardware(robot, camera, reset=reset, success=lifted)
    sys.stdin = io.StringIO("\n")
    try:
        learn(asc.Learner(schema), task, 3, Path("run"))
    except RobotError as error:
        found |= {"error": str(error), "noticed after": time.monotonic() - found["killed"]}
    found["kept"] = [trial.verdict for trial in read_run("run").trials]
    Path("found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("franky_server.py")]
    ) as process:
        try:
            while not Path("ready").exists() and process.poll() is None:
                time.sleep(0.1)
            main(process)
        finally:
            process.kill()
