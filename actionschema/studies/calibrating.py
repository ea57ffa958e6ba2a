"""Checks a task's camera against its arm."""

import numpy as np

from actionschema.errors import InputError
from actionschema.perception import ICP
from actionschema.perception.calibration import Calibration, check_calibration
from actionschema.tasks import Task
from actionschema.tasks.hardware import Cell


def calibration_of(task: Task) -> Calibration:
    """It reads the arm and one frame, and moves nothing."""
    sensor, rng = task.sensor, np.random.default_rng(0)
    if not isinstance(sensor, ICP):
        raise InputError(f"{task.name} does not sense by ICP, so it has no camera to check.")
    if isinstance(cell := task.draw(rng), Cell):
        with cell.robot as robot:
            return check_calibration(sensor(robot).capture(), robot)
    with task.trial(rng) as trial:
        return check_calibration(trial.world.poses.capture(), trial.world.robot)
