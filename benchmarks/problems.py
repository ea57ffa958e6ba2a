"""Synthetic problems whose best choices are known. Each seed moves the good regions."""

import math
from dataclasses import dataclass, field

import numpy as np

import actionschema as asc

CHANGE_AT = 100  # trials, in the problem that changes


@dataclass
class Situation:
    context: dict
    rng: np.random.Generator
    changed: bool
    margins: str  # "true", "none" or "misleading"
    chosen: dict = field(default_factory=dict)

    def outcome(self, margin, noise=0.05, slips=0.0):
        """The margin is 1 at best. `slips` is the chance of a failure that no choice prevents."""
        margin += noise * self.rng.normal()
        succeeded = margin > 0 and self.rng.random() >= slips
        told = {"true": margin, "none": None, "misleading": self.rng.normal()}[self.margins]
        return asc.Outcome(bool(succeeded), told)


def look(world):
    return asc.Outcome(True, context=world.context)


@asc.action
def choose(world, judge=None, **values):
    world.chosen.update(values)
    return judge(world) if judge else True


def ball(world, centre, radius):
    return 1 - math.dist([world.chosen[name] for name in centre], centre.values()) / radius


def unit(*names):
    return {name: asc.Range(0, 1) for name in names}


def schema(*steps):
    return asc.Schema("problem", asc.Step("seen", look), *(asc.Step(*step) for step in steps))


def two_poses(rng):
    """Platt's second experiment: only the lift tells a good reach from a bad one."""
    x, angle = rng.uniform(0.1, 0.9), rng.uniform(0.15, 0.85)

    def lift(world):
        off_centre = abs(world.chosen["x"] - x) / (0.6 if world.context["upright"] else 0.15)
        askew = abs(world.chosen.get("angle", 2) - angle) / 0.2
        return world.outcome(1 - max(off_centre, askew), slips=0.03)

    reaches = {"position": choose(**unit("x")), "aligned": choose(**unit("x", "angle"))}
    best = {"reached": "aligned", "reached.aligned.x": x, "reached.aligned.angle": angle}
    steps = ("reached", reaches), ("grasped", choose()), ("lifted", lift)
    return schema(*steps), lambda r: {"upright": float(r.integers(2))}, lambda _: best


def needle(rng):
    """Two parameters, of which 2% work."""
    centre = dict(zip("ab", rng.uniform(0.1, 0.9, 2), strict=True))
    steps = ("set", choose(**unit("a", "b"))), ("done", lambda w: w.outcome(ball(w, centre, 0.08)))
    return schema(*steps), lambda r: {}, lambda _: {f"set.{k}": v for k, v in centre.items()}


def moving_optimum(rng):
    """The good tenth moves with a continuous context. A second context value is irrelevant."""
    start, end = rng.uniform(0.15, 0.85, (2, 2))

    def centre(context):
        return dict(zip("ab", start + (end - start) * (context["mm"] - 40) / 80, strict=True))

    def done(world):
        return world.outcome(ball(world, centre(world.context), 0.18))

    return (
        schema(("first", choose(**unit("a"))), ("second", choose(**unit("b"))), ("done", done)),
        lambda r: {"mm": r.uniform(40, 120), "hue": r.random()},
        lambda w: dict(zip(["first.a", "second.b"], centre(w.context).values(), strict=True)),
    )


def long_chain(rng):
    """Five parameters over four steps, each step judged on its own and on earlier ones."""
    good = dict(zip("abcde", rng.uniform(0.15, 0.85, 5), strict=True))

    def judged(names, radius):
        return lambda w: w.outcome(ball(w, {n: good[n] for n in names}, radius), slips=0.01)

    steps = [
        ("s1", choose(judged("ab", 0.45), **unit("a", "b"))),
        ("s2", choose(judged("bc", 0.35), **unit("c"))),
        ("s3", choose(judged("d", 0.25), **unit("d", "e"))),
        ("s4", judged("ae", 0.3)),
    ]
    paths = ["s1.a", "s1.b", "s2.c", "s3.d", "s3.e"]
    return schema(*steps), lambda r: {}, lambda _: dict(zip(paths, good.values(), strict=True))


def three_tools(rng):
    """Each of three kinds of object needs its own alternative, and a firm enough grip."""
    good, tools = rng.uniform(0.15, 0.85, 3), rng.permutation(3)

    def kind(world):
        return int(world.context["size"])

    def use(tool):
        def judge(world):
            near = ball(world, {"x": good[tool]}, 0.2)
            return world.outcome(near - 1.5 * (tools[kind(world)] != tool))

        return choose(judge, **unit("x"))

    def grip(world):
        return world.outcome(world.chosen["force"] / 20 - 0.6 - 0.1 * kind(world), slips=0.02)

    def best(world):
        tool = tools[kind(world)]
        return {"used": f"t{tool}", f"used.t{tool}.x": good[tool], "gripped.force": 40}

    steps = (
        ("used", {f"t{t}": use(t) for t in range(3)}),
        ("gripped", choose(grip, force=asc.Choice(10, 20, 40))),
    )
    return schema(*steps), lambda r: {"size": r.integers(3) + r.uniform(0.3, 0.7)}, best


def sudden_change(rng):
    """The good eighth jumps to another corner."""
    before = rng.uniform(0.15, 0.35, 2)

    def centre(world):
        return dict(zip("ab", before + 0.5 * world.changed, strict=True))

    steps = (
        ("set", choose(**unit("a", "b"))),
        ("done", lambda w: w.outcome(ball(w, centre(w), 0.2), slips=0.02)),
    )
    return schema(*steps), lambda r: {}, lambda w: {f"set.{k}": v for k, v in centre(w).items()}


def at_the_ends(rng):
    """Only one corner works, as where more is simply better. It is a twentieth of the space."""
    corner = dict(zip("abc", rng.integers(2, size=3).astype(float), strict=True))
    steps = (
        ("set", choose(**unit("a", "b", "c"))),
        ("done", lambda w: w.outcome(ball(w, corner, 0.45))),
    )
    return schema(*steps), lambda r: {}, lambda _: {f"set.{k}": v for k, v in corner.items()}


PROBLEMS = (at_the_ends, two_poses, needle, moving_optimum, long_chain, three_tools, sudden_change)
