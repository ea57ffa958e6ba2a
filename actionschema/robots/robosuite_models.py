"""robosuite, adapted to today's MuJoCo, and its arms as `Arm`s."""

import functools
import logging
from typing import Any

import mujoco
import numpy as np

from actionschema.errors import InputError, import_extra, unknown
from actionschema.robots.arm import Arm

PREFIX = "robosuite:"


@functools.cache
def robosuite() -> Any:
    """Release 1.5.2 breaks on MuJoCo 3.10 and later in two ways, which this mends."""
    logging.getLogger("robosuite_logs").addFilter(lambda record: record.levelno >= logging.ERROR)
    package = import_extra("robosuite", "robosuite")
    from robosuite.controllers.parts import controller
    from robosuite.utils import binding_utils

    class OlderMujoco:
        """`mj_fullM` used to take `data.qM`, and joint types used to equal plain integers."""

        mjtJoint = type("mjtJoint", (), {k: int(v) for k, v in mujoco.mjtJoint.__members__.items()})

        @staticmethod
        def mj_fullM(model: Any, out: Any, data: Any) -> None:
            mujoco.mj_fullM(model, data, out)

        def __getattr__(self, name: str) -> Any:
            return getattr(mujoco, name)

    controller.mujoco = binding_utils.mujoco = OlderMujoco()
    binding_utils.MjData.qM = property(lambda data: data._data)
    return package


def require_robot(robot: str, gripper: str) -> None:
    package = robosuite()
    arms = [
        name
        for name, kind in package.robots.ROBOT_CLASS_MAPPING.items()
        if "Fixed" in kind.__name__
    ]
    if robot not in arms:
        raise InputError(unknown("robosuite arm", robot, arms))
    grippers = ["default", *filter(None, package.ALL_GRIPPERS)]
    if gripper not in grippers:
        raise InputError(unknown("robosuite gripper", gripper, grippers))


@functools.cache
def arm(robot: str, gripper: str = "default") -> Arm:
    require_robot(robot, gripper)
    from robosuite.models import MujocoWorldBase
    from robosuite.models.grippers import gripper_factory
    from robosuite.models.robots import create_robot

    model, world = create_robot(robot), MujocoWorldBase()
    if model.arm_type != "single":
        raise InputError(f"{robot} has two arms, and a schema drives one.")
    gripper = model.default_gripper["right"] if gripper == "default" else gripper
    hand = gripper_factory(gripper, idn="0_right")
    motors = hand.actuator.findall("position")
    if len(motors) != 2:
        raise InputError(f"{gripper} is not a gripper with two driven fingers. Choose another.")
    model.add_gripper(hand, model.eef_name["right"])
    world.merge(model)
    ranges = np.array([motor.get("ctrlrange").split() for motor in motors], dtype=float)
    # Sawyer's motors can be sent farther than its finger joints go.
    joints = [hand.worldbody.find(f".//joint[@name='{motor.get('joint')}']") for motor in motors]
    stops = np.array([joint.get("range").split() for joint in joints], dtype=float)
    ranges = ranges.clip(stops[:, :1], stops[:, 1:])
    # Its closing action drives each motor toward one end of its range.
    closes_upward = hand.format_action(np.ones(hand.dof)) > 0
    ends = np.where(closes_upward[:, None], ranges, ranges[:, ::-1])
    return Arm(
        world.get_xml(),
        model.joints,
        hand.important_sites["grip_site"],
        {motor.get("joint"): tuple(pair) for motor, pair in zip(motors, ends, strict=True)},
        home=model.init_qpos,
        name=f"{PREFIX}{robot}/{gripper}",
    )
