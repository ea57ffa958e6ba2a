import mujoco
import numpy as np
import pytest

from actionschema import Bin, Box, Cylinder, InputError, Pose, Scene
from actionschema.errors import SimulatorFault
from actionschema.robots import Fingers, Impedance, OperationalSpace
from actionschema.robots.simulated import SimulatedRobot

SHAPES = {
    'type="box" size=".02 .09 .035"': Box((0.04, 0.18, 0.07), mass=0.3),
    'type="cylinder" size=".03 .05"': Cylinder(0.03, 0.1, mass=0.3),
    'type="cylinder" size=".03 .08" zaxis="0 1 0"': Cylinder(0.03, 0.16, lying=True, mass=0.3),
}


def wait(robot, ticks):
    for _ in range(ticks):
        robot.wait()


def world_inertia(body):
    rotation = Pose.from_wxyz((0, 0, 0), body.iquat).rotation
    return rotation @ np.diag(body.inertia) @ rotation.T


@pytest.mark.parametrize("geom", SHAPES)
def test_a_reshaped_object_equals_one_compiled_that_way(geom):
    robot = SimulatedRobot(Scene([Box((0.01, 0.01, 0.01), mass=2)]))
    robot.reset(Scene([SHAPES[geom]]))
    xml = f'<mujoco><worldbody><body name="b"><freejoint/><geom name="b" {geom} mass=".3"/></body></worldbody></mujoco>'  # noqa: E501
    compiled, model = mujoco.MjModel.from_xml_string(xml), robot.simulation.models[0]
    assert model.body("object0").mass == pytest.approx(compiled.body("b").mass)
    assert world_inertia(model.body("object0")) == pytest.approx(world_inertia(compiled.body("b")))
    assert model.body("object0").invweight0 == pytest.approx(compiled.body("b").invweight0)
    assert model.geom("object0").rbound == pytest.approx(compiled.geom("b").rbound)
    wait(robot, 20)
    resting = 0.065 + SHAPES[geom].extents[2] / 2
    assert robot.object_pose().position == pytest.approx([0.5, 0, resting], abs=3e-4)


def test_a_reset_compiles_nothing_and_leaves_nothing_behind(monkeypatch):
    scene = Scene([Box((0.1, 0.1, 0.05))])
    robot, fresh = SimulatedRobot(scene), SimulatedRobot(scene)
    monkeypatch.setattr(mujoco.MjSpec, "compile", None)
    robot.reset(Scene([Cylinder(0.02, 0.1, lying=True)], Bin(friction=0.1, walls=False)))
    wait(robot, 5)
    robot.reset(scene)
    for each in (robot, fresh):
        for _ in range(20):
            each.send(Impedance(Pose(np.array([0.5, 0, 0.1]), np.diag([-1.0, 1, -1]))))
    assert robot.simulation.qpos.tobytes() == fresh.simulation.qpos.tobytes()


@pytest.mark.parametrize("friction", [0.1, 0.5])
def test_a_box_slides_as_far_as_the_requested_friction_says(friction):
    robot = SimulatedRobot(Scene([Box((0.1, 0.1, 0.02), at=(0.4, 0))], Bin(friction=friction)))
    wait(robot, 2)
    robot.simulation.qvel[0, 9] = 0.6
    wait(robot, 20)
    assert set(robot.simulation.batch.get_data(0).contact.friction[:, 0]) == {friction}
    expected = 0.6**2 / (2 * friction * 9.81)
    assert robot.object_pose().position[0] - 0.4 == pytest.approx(expected, rel=0.15)


def test_an_unstable_simulation_is_a_fault():
    robot = SimulatedRobot(Scene([Box((0.1, 0.1, 0.05))]))
    robot.simulation.qvel[0, 9] = 1e12
    with pytest.raises(SimulatorFault):
        robot.wait()
    robot.reset(robot.scene)
    robot.wait()


def test_the_fingers_and_the_wrist_feel_the_grip_and_the_load():
    robot = SimulatedRobot(Scene([Box((0.04, 0.1, 0.06), mass=0.5, at=(0.5, 0.02))]))
    down = np.diag([-1.0, 1, -1])
    for height, fingers in [(0.11, None), (0.11, Fingers((0, 0), 20)), (0.2, None)]:
        for _ in range(30):
            pose = Pose(np.array([0.5, 0, height]), down)
            robot.send(OperationalSpace(pose, (1000, 100), fingers=fingers))
    state = robot.state
    assert state.fingers == pytest.approx([0.02, 0.02], abs=1e-3)
    assert [contact.force for contact in state.contacts] == pytest.approx([20, 20], rel=0.05)
    assert [contact.normal[0] for contact in state.contacts] == pytest.approx([1, -1], abs=0.01)
    weight = np.array([0, 0, -0.5 * 9.81])
    moment = np.cross(robot.object_pose().position - state.hand.position, weight)
    assert state.wrench == pytest.approx([*weight, *moment], abs=0.02)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Box((0.1, -0.1, 0.1)), "size must be positive"),
        (lambda: Box((0.1, 0.1)), "size must be 3 finite"),
        (lambda: Cylinder(0.1, 0.1, mass=0), "mass must be positive"),
        (lambda: Scene([Box((150, 200, 50))]), "does not fit.*metres"),
        (lambda: Scene([]), "one or more objects"),
    ],
)
def test_an_impossible_scene_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
