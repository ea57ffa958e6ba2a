"""Zhou and Held's procedure on a real Franka: ICP from one depth camera, the skill, close and lift.

Put a bin where `asc.Bin()` has it (its floor 6.5 cm above the base, its far wall 72.5 cm ahead),
write `capture` for your camera, and keep a hand on the stop button. Then:

export FRANKA_ADDRESS=...
actionschema calibrate examples/real_robot.py
DRY_RUN=1 actionschema evaluate occluded-grasp --task examples/real_robot.py --episodes 1
actionschema evaluate occluded-grasp --task examples/real_robot.py --episodes 10

To learn on the robot, carrying on from a run in simulation:

actionschema learn pivot --trials 40 --out runs/simulated
actionschema learn pivot --task examples/real_robot.py --start-from runs/simulated --trials 10
"""

import os

import actionschema as asc
from actionschema.perception import ICP, DepthFrame
from actionschema.policies.grasps import side_grasp

box = asc.Box((0.15, 0.20, 0.05))


def capture() -> DepthFrame:
    raise SystemExit("Write capture(): DepthFrame(depth, intrinsics, camera_in_base, units='mm').")


robot = asc.Franka.franky(
    os.environ.get("FRANKA_ADDRESS"),
    # The box wedges against the wall as it turns, which can take more than the default 40 N.
    limits=asc.Limits((0.35, -0.22, 0.07), (0.76, 0.22, 0.45), force=60),
    dry_run="DRY_RUN" in os.environ,
)
task = asc.tasks.on_hardware(robot, ICP(box, capture), grasps=[side_grasp(box.extents, 1.5)])
