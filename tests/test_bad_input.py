"""Each is refused with its cause, and before any slow work."""

import io
import math
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import actionschema as asc
from actionschema import Range, Schema, Step
from actionschema.controllers import Lift, Move, Skill
from actionschema.errors import MissingSoftware
from actionschema.perception import DepthFrame, read_cloud
from actionschema.perception.clouds import as_cloud

NAN = math.nan


@asc.action
def act(world, x=0.0):
    return True


def stepped(action):
    env = gymnasium.make("actionschema/OccludedGrasp-v0")
    env.reset(seed=0)
    env.step(action)


def acted(**changes):
    seen = {"observation": np.ones(21), "desired_goal": np.ones(7)}
    Skill.load("occluded-grasp").act(seen | changes)


def nested(levels):
    return Schema(f"level {levels}", Step("s", nested(levels - 1) if levels else act()))


def diamonds(count):
    steps = []
    for i in range(count):
        steps += [
            Step((f"a{i}", f"b{i}"), act(), after=f"j{i - 1}" if i else None),
            Step(f"j{i}", act(), after=f"a{i}"),
            Step(f"j{i}", act(), after=f"b{i}", name=f"other{i}"),
        ]
    return Schema("diamonds", *steps)


def sparse_file(name, size):
    with Path(name).open("wb") as file:
        file.truncate(size)
    return name


def boastful_array():
    """A small file whose header promises terabytes."""
    header = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": (10**11, 4, 4)}
    np.lib.format.write_array_header_1_0(header, fields)
    Path("grasps.npy").write_bytes(header.getvalue())
    return "grasps.npy"


def scene(**keywords):
    return asc.Scene([asc.Box((0.04, 0.1, 0.04))], **keywords)


def trial_of(**settings):
    asc.evaluate("occluded-grasp", asc.tasks.load("occluded-grasp", **settings), 1)


CASES = [
    ("must be finite", lambda: stepped([0, 0, NAN, 0, 0, 0])),
    (r"shape \(6,\)", lambda: stepped([0, 0, 0])),
    ("numbers", lambda: stepped("up")),
    ("margin must be a finite", lambda: asc.Outcome(True, NAN)),
    ("margin must be a finite", lambda: asc.Outcome(True, np.zeros(2))),
    ("context..width", lambda: asc.Outcome(True, context={"width": NAN})),
    ("context..width", lambda: asc.Outcome(True, context={"width": [1, 2]})),
    ("context..width", lambda: asc.Learner(nested(0)).ask({"width": math.inf})),
    ("21 finite numbers", lambda: acted(observation=np.full(21, NAN))),
    ("7 finite numbers", lambda: acted(desired_goal=np.ones(6))),
    ("array of numbers", lambda: acted(observation="left")),
    (
        "one goal for each",
        lambda: acted(observation=np.ones((3, 21)), desired_goal=np.ones((2, 7))),
    ),
    ("finite", lambda: trial_of(grasps=[[0, 0, NAN, 1, 0, 0, 0]])),
    ("have shape", lambda: trial_of(grasps=[[0, 0, 0, 1, 0]])),
    ("grasps must be", lambda: scene(grasps=[[0, 0, 0]])),
    ("finite", lambda: scene(grasps=[asc.Pose(np.full(3, NAN), np.eye(3))])),
    ("Move's pose", lambda: Move((0, NAN, 0))),
    ("Move's pose", lambda: Move(asc.Pose(np.full(3, NAN), np.eye(3)))),
    ("height must be at least", lambda: Lift(height=-0.1)),
    ("size must be positive", lambda: asc.Box((0.1, -0.1, 0.1))),
    ("radius must be positive", lambda: asc.Cylinder(-0.02, 0.1)),
    ("mass must be positive", lambda: asc.Box((0.1, 0.1, 0.1), mass=-1)),
    ("does not fit in the bin", lambda: asc.Scene([asc.Box((0.1, 0.7, 0.1))])),
    ("overlap", lambda: asc.Scene([asc.Box((0.1, 0.1, 0.1)), asc.Box((0.1, 0.1, 0.1))])),
    ("tick must be positive", lambda: asc.Task(lambda rng: scene(), tick=-1)),
    ("Valid: height, back", lambda: Lift(hight=0.1)),
    ("Valid: size, mass", lambda: trial_of(colour="red")),
    ("Valid: occluded-grasp, mixed", lambda: asc.tasks.load("mixt")),
    ("Valid: s.x", lambda: Schema("a", Step("s", act(Range(0, 1)))).fix({"s.y": 0})),
    ("201 steps", lambda: Schema("a", *(Step(f"s{i}", act()) for i in range(201)))),
    ("1001 actions", lambda: Schema("a", Step("s", {f"{i}": act() for i in range(1001)}))),
    ("1001 open choices", lambda: Schema("a", Step("s", act([Range(0, 1)] * 1001)))),
    ("21 levels of nesting", lambda: nested(21)),
    (f"{2**60} routes", lambda: diamonds(60)),
    ("limit of 100 MB", lambda: asc.Mesh(sparse_file("big.stl", 10**9))),
    ("10,000 grasps", lambda: asc.load_grasps(sparse_file("big.csv", 10**9))),
    ("grasps.npy", lambda: asc.load_grasps(boastful_array())),
    ("1 to 10,000", lambda: trial_of(grasps=np.broadcast_to(np.eye(4), (10**8, 4, 4)))),
    ("5,000,000 points", lambda: read_cloud(sparse_file("big.ply", 10**9))),
    ("5,000,000", lambda: as_cloud(np.broadcast_to(np.float32(0), (10**10, 3)))),
    (
        "5,000,000 pixels",
        lambda: DepthFrame(np.broadcast_to(1, (10**5, 10**5)), np.eye(3), np.eye(4)).points(),
    ),
]


@pytest.mark.parametrize(("message", "attempt"), CASES, ids=[message for message, _ in CASES])
def test_it_is_refused_with_its_cause(message, attempt):
    with pytest.raises(asc.InputError, match=message):
        attempt()


def test_schemas_at_the_limits_learn_and_are_stored():
    longest = Schema("a", *(Step(f"s{i}", act(Range(0, 1) if i < 3 else 0)) for i in range(200)))
    for index, schema in enumerate((longest, nested(20))):
        learner = asc.Learner(schema)
        assert learner.run(None).succeeded
        learner.save(f"run-{index}")
        assert asc.Learner.load(f"run-{index}", schema).trials == learner.trials


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("ray", "ray", lambda: asc.compare("mixed", {"a": act()}, 1, ray="127.0.0.1:1")),
        ("open3d", "vision", lambda: read_cloud(sparse_file("cloud.pcd", 10))),
        ("robosuite", "robosuite", lambda: asc.tasks.load("robosuite:Lift")),
    ],
)
def test_a_missing_extra_gives_its_install_command(module, extra, use, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingSoftware, match=rf'pip install "\.\[{extra}\]"'):
        use()
