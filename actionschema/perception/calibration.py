"""Checks a camera's calibration against the arm, which need not move."""

import math
from typing import NamedTuple

import numpy as np

from actionschema.geometry import Array, Pose
from actionschema.perception.clouds import finger_gap
from actionschema.perception.registration import Surface
from actionschema.robots import Robot
from actionschema.robots.surfaces import hand_surface, in_hand

# The hand is modelled as a few boxes, so smaller errors cannot be told from its true shape.
MOST_OFFSET, MOST_ANGLE = 0.012, math.radians(6)
_SEARCH = 0.05  # m around the hand
_LEAST_POINTS = 60


class Calibration(NamedTuple):
    points: int  # on the hand
    offset: float = math.nan  # m, from the arm's grip point to where the camera sees it
    angle: float = math.nan  # rad
    score: float = 0.0  # the share of those points that fit the hand

    @property
    def passed(self) -> bool:
        return self.offset < MOST_OFFSET and self.angle < MOST_ANGLE and self.score > 0.7

    def __str__(self) -> str:
        if self.points < _LEAST_POINTS:
            return (
                f"The camera has {self.points} points near the hand. Bring the hand into view, "
                "clear of other things. If it is in view, the calibration is far off."
            )
        return (
            f"The camera sees the hand {1000 * self.offset:.0f} mm and "
            f"{math.degrees(self.angle):.1f}° from where the arm has it (fit score "
            f"{self.score:.2f}). {'That passes' if self.passed else 'Calibrate it again'}."
        )


def check_calibration(points: Array, robot: Robot) -> Calibration:
    """From an unmasked cloud in the base frame."""
    hand, gap, pose = robot.spec.hand, finger_gap(robot), robot.state.hand
    local = (points - pose.position) @ pose.rotation
    # The wrist is left out, since it is not in the hand's model.
    near = local[in_hand(local, hand, gap, _SEARCH) & (local[:, 2] > -hand.palm_depth - 0.06)]
    if len(near) < _LEAST_POINTS:
        return Calibration(len(near))
    home = Pose(np.zeros(3), np.eye(3))
    model, near = Surface(*hand_surface(hand, gap, home)), near[:: len(near) // 3000 + 1]
    seen = model.refined(near, home, ((_SEARCH, 50), (0.015, 50)))
    score = float((model.gaps(near, seen) < 0.01).mean())
    return Calibration(len(near), float(home.distance_to(seen)), float(home.angle_to(seen)), score)
