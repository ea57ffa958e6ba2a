"""What every `Robot` must do. The checks move the open hand by up to 4 cm and 15°."""

import math
from collections.abc import Callable
from types import SimpleNamespace

import numpy as np

from actionschema.controllers import Grasp, Move, Release, World
from actionschema.errors import InputError
from actionschema.geometry import Pose, norm
from actionschema.robots import Impedance, Robot
from actionschema.robots.setpoints import LAWS

Check = Callable[[Robot], None]
CHECKS: dict[str, Check] = {}
_STIFF = (1000.0, 50.0)


def check_robot(robot: Robot) -> None:
    """Run every check, and raise an AssertionError that lists those that failed."""
    failures = []
    for name, check in CHECKS.items():
        try:
            check(robot)
        except AssertionError as error:
            failures.append(f"{name}: {error}")
        finally:
            robot.hold_still()
    _require(not failures, "\n".join(failures))


def _check(function: Check) -> Check:
    CHECKS[function.__name__.replace("_", " ")] = function
    return function


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)


def _world(robot: Robot) -> World:
    return World(robot, SimpleNamespace(locate=list))


def _follow(robot: Robot, setpoint: Impedance, seconds: float) -> None:
    for _ in range(math.ceil(seconds / robot.spec.tick)):
        robot.send(setpoint)


def _gap(first: Pose, second: Pose) -> tuple[float, float]:
    return 1000 * float(first.distance_to(second)), math.degrees(first.angle_to(second))


@_check
def its_state_agrees_with_its_spec(robot: Robot) -> None:
    spec, state = robot.spec, robot.state
    count, (low, high) = len(spec.joint_limits), spec.joint_limits.T
    _require(Impedance.law in spec.laws and spec.laws <= {*LAWS}, f"its laws are {spec.laws}")
    shapes = (
        state.joints.shape,
        state.joint_velocities.shape,
        spec.home.shape,
        state.jacobian.shape,
    )
    _require(
        shapes == ((count,),) * 3 + ((6, count),), f"for {count} joints it has shapes {shapes}"
    )
    _require(((low <= state.joints) & (state.joints <= high)).all(), "a joint is past its limit")
    _require(
        len(state.fingers) == len(spec.hand.open_positions), f"its fingers are {state.fingers}"
    )
    if "wrench" in spec.sensors:
        _require(norm(state.wrench[:3]) < 5, f"in free space it feels {state.wrench[:3]} N")


@_check
def the_observed_pose_is_the_controlled_one(robot: Robot) -> None:
    start = robot.state.hand
    _follow(robot, Impedance(start), 5)
    mm, degrees = _gap(start, robot.state.hand)
    _require(
        mm < 1 and degrees < 0.5, f"sent to where it was, it moved {mm:.1f} mm and {degrees:.1f}°"
    )


@_check
def a_send_lasts_a_tick_and_leaves_old_states_alone(robot: Robot) -> None:
    before, tick = robot.state, robot.spec.tick
    time, joints = before.time, before.joints.copy()
    for _ in range(10):
        robot.send(Impedance(before.hand.displaced(np.array([0, 0, 0.01, 0, 0, 0])), _STIFF))
    took = (robot.state.time - time) / 10
    _require(0.8 * tick < took < 1.5 * tick, f"a tick of {tick} s took {took:.3f} s")
    _require(before.time == time and (before.joints == joints).all(), "an old state changed")


@_check
def it_moves_along_and_about_the_base_axes_as_its_jacobian_says(robot: Robot) -> None:
    start = robot.state.hand
    for step in np.diag([0.03, 0.03, 0.03, 0.2, 0.2, 0.2]):
        before, goal = robot.state, start.displaced(step)
        outcome = Move(goal, tolerance=0.008).run(_world(robot))
        _require(outcome.succeeded, f"sent by {step}, it {outcome.reason}")
        after = robot.state
        predicted = (before.jacobian + after.jacobian) / 2 @ (after.joints - before.joints)
        mm, degrees = _gap(before.hand.displaced(predicted), after.hand)
        _require(mm < 4 and degrees < 2, f"its Jacobian is off by {mm:.0f} mm and {degrees:.0f}°")
        Move(start).run(_world(robot))


@_check
def it_stops_when_told(robot: Robot) -> None:
    start = robot.state.hand
    _follow(robot, Impedance(start.displaced(np.array([0, 0, 0.04, 0, 0, 0]))), 0.15)
    robot.hold_still()
    stopped = robot.state.hand
    _follow(robot, Impedance(stopped, _STIFF), 1)
    _require(_gap(stopped, robot.state.hand)[0] < 8, "it went on after it was stopped")
    Move(start).run(_world(robot))


@_check
def an_empty_grasp_fails_and_the_fingers_open_again(robot: Robot) -> None:
    reason = Grasp().run(_world(robot)).reason
    _require(reason == "closed on nothing", f"closing on nothing gave {reason or 'a success'!r}")
    _require(Release().run(_world(robot)).succeeded, "the fingers did not open")


@_check
def a_setpoint_that_is_not_finite_is_refused(robot: Robot) -> None:
    hand = robot.state.hand
    try:
        robot.send(Impedance(Pose(hand.position * math.nan, hand.rotation)))
    except InputError:
        return
    raise AssertionError("it took a position of NaN")
