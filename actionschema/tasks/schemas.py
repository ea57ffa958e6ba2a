"""The built-in schemas. Their ranges are those of an author who does not know the answer."""

from math import pi

from actionschema.controllers import (
    Beside,
    Grasp,
    Lift,
    Localize,
    Orient,
    Pivot,
    Push,
    Reach,
    ReachGrasp,
    Skill,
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


def pick() -> Schema:
    reach = Reach(along=Range(0, 1))
    return Schema(
        "pick",
        Step("localized", Localize()),
        Step(
            "reached",
            {
                "position": reach,
                "aligned": Orient(angle=Range(0, pi / 2)).subject_to(reach),
                "pivot": expose(),
                "extrinsic": Skill.load("occluded-grasp"),
            },
        ),
        Step("grasped", Grasp(force=Choice(10, 40))),
        Step("lifted", Lift()),
    )
