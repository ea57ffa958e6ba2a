"""The built-in schemas. Their ranges are those of an author who does not know the answer."""

from math import pi, radians
from typing import Any

from actionschema.controllers import (
    Beside,
    Drag,
    Grasp,
    Hold,
    Home,
    Lift,
    Localize,
    Orient,
    Pivot,
    Push,
    Reach,
    ReachGrasp,
    Skill,
    TouchGrasp,
    Turn,
)
from actionschema.schemas import Choice, Range, Schema, Step


def expose() -> Schema:
    """Pivot a localized box against the wall, and reach the grasp that this exposes."""
    return Schema(
        "expose",
        Step("beside", Beside(height=Range(0, 1), tilt=Range(0, 0.8))),
        Step("braced", Push()),
        Step("pivoted", Pivot(angle=Range(0.3, pi / 2), push=Range(1, 20), speed=Range(0.02, 0.2))),
        Step("around", ReachGrasp(standoff=Range(0, 0.1))),
    )


def pivot() -> Schema:
    return Schema(
        "pivot",
        Step("localized", Localize()),
        Step("reached", expose()),
        Step("grasped", Grasp()),
        Step("lifted", Lift()),
    )


def any_side() -> Schema:
    """Bring the wanted side to where a pivot can expose it, and then pivot."""
    force, speed = Range(5, 40), Range(0.03, 0.12)
    brace = Schema(
        "brace",
        Step("turned", Turn(force=force, speed=speed)),
        Step("dragged", Drag(to=(Range(0.66, 0.72), 0), force=force, speed=speed)),
        Step("clear", Home(speed=1.5)),
    )
    return Schema(
        "any-side",
        Step("localized", Localize()),
        Step("placed", brace),
        Step("reached", {"pivot": expose(), "extrinsic": Skill.load("occluded-grasp")}),
        Step("grasped", Grasp()),
        Step("lifted", Lift()),
    )


def _direct_reaches() -> dict[str, Any]:
    """The two kinds of reach in Platt's equation 3."""
    reach = Reach(along=Range(0, 1))
    return {"position": reach, "aligned": Orient(angle=Range(0, pi / 2)).subject_to(reach)}


def pick() -> Schema:
    reaches = {**_direct_reaches(), "pivot": expose(), "extrinsic": Skill.load("occluded-grasp")}
    return Schema(
        "pick",
        Step("localized", Localize()),
        Step("reached", reaches),
        Step("grasped", Grasp(force=Choice(10, 40))),
        Step("lifted", Lift()),
    )


def grasp_roll() -> Schema:
    """Platt's first experiment, with a hold and a lift so that its success is physical."""
    return _localize_reach_grasp_hold_lift(
        "grasp-roll", TouchGrasp("three", first_residual=0.04), Lift()
    )


def lift_box() -> Schema:
    """Platt's second experiment."""
    return _localize_reach_grasp_hold_lift(
        "lift-box", TouchGrasp("virtual"), Lift(swing=radians(10), moment=0.1)
    )


def _localize_reach_grasp_hold_lift(name: str, grasp: TouchGrasp, lift: Lift) -> Schema:
    return Schema(
        name,
        Step("localized", Localize()),
        Step("reached", _direct_reaches()),
        Step("grasped", grasp),
        Step("held", Hold(force=8.6, seconds=0.3)),
        Step("lifted", lift),
    )
