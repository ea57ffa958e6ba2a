"""Action schemas and their runner. Nothing here knows of robots, physics or learning."""

from actionschema.schemas.actions import Action, Outcome, action
from actionschema.schemas.episode import Episode, StepRecord
from actionschema.schemas.parameters import Choice, Range, Widening
from actionschema.schemas.runner import Decision, Runner
from actionschema.schemas.schema import Schema
from actionschema.schemas.step import Step

__all__ = [
    "Action",
    "Choice",
    "Decision",
    "Episode",
    "Outcome",
    "Range",
    "Runner",
    "Schema",
    "Step",
    "StepRecord",
    "Widening",
    "action",
]
