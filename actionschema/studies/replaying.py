"""Runs a stored episode again and explains it, without any of the user's code."""

from __future__ import annotations

import contextlib
import math
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.errors import InputError, MissingSoftware, SimulatorFault, unknown
from actionschema.geometry import UP, Array, Pose
from actionschema.learners import runs
from actionschema.policies.grasps import pose_difference
from actionschema.robots import rendering
from actionschema.robots.recording import Recording
from actionschema.robots.replay import replay
from actionschema.robots.simulated import SimulatedRobot
from actionschema.schemas import Episode
from actionschema.studies import comparison
from actionschema.tasks.success import Truth


@dataclass(frozen=True)
class Replayed:
    episode: Episode
    afterwards: list[str]  # where things stood at the end of each step
    exact: bool | None  # whether it ended in the recorded state; None if that is not known

    def summary(self) -> dict[str, Any]:
        return {**self.episode.to_dict(), "afterwards": self.afterwards, "exact": self.exact}

    def __str__(self) -> str:
        lines = []
        for record, state in zip(self.episode.steps, self.afterwards, strict=True):
            lines.append(f"{record.ended:6.2f} s  {record}" if state else str(record))
            lines += [f"{'':10}{state}"] * bool(state)
        lines.append(self.episode.verdict)
        if self.exact:
            lines.append("The replay ended in exactly the recorded state.")
        elif self.exact is not None:
            lines.append("The replay drifted: it was recorded by another processor or MuJoCo.")
        return "\n".join(lines)


def find_episode(
    folder: Path, number: int, method: str | None = None, seed: int | None = None
) -> tuple[Episode, Recording | None]:
    """From a learning run, or from one method and seed of a comparison: by default, the first."""
    run = storage.read_document(folder / storage.RUN_FILE)
    if run["kind"] == comparison.KIND:
        method = run["order"][0] if method is None else method
        seed = run["seeds"][0] if seed is None else seed
        for kind, given, valid in (("method", method, run["order"]), ("seed", seed, run["seeds"])):
            if given not in valid:
                raise InputError(unknown(kind, given, valid))
        place = comparison.Place(run["order"].index(method), seed)
        trials = comparison.SeedResult.read(folder / place.result).evaluation.trials
        folder /= place.tests
    elif run["kind"] != runs.KIND:
        raise InputError(
            f"A {run['kind']} stores no episodes. Make some with: compare TASK --method {folder}"
        )
    elif method is not None or seed is not None:
        raise InputError(f"{folder} is one learning run, so it takes no method or seed.")
    else:
        trials = runs.read_run(folder).trials
    if not -len(trials) <= number < len(trials):
        raise InputError(f"There is no episode {number}. It has {len(trials)}, counted from 0.")
    path = runs.recording_path(folder, number % len(trials))
    return trials[number], Recording.read(path) if path.exists() else None


def ticks(recording: Recording) -> Iterator[SimulatedRobot]:
    """The robot at the start and after each tick, up to any simulator fault."""
    yield SimulatedRobot(recording.scene, recording.physics, recording.tick)
    with contextlib.suppress(SimulatorFault):
        yield from replay(recording)


def explain(episode: Episode, recording: Recording | None) -> Replayed:
    afterwards = [""] * len(episode.steps)
    if recording is None:
        return Replayed(episode, afterwards, None)
    for robot in ticks(recording):
        for index, record in enumerate(episode.steps):
            if record.ended == robot.state.time:
                afterwards[index] = _situation(robot)
    known = recording.checksum is not None and not episode.fault
    return Replayed(episode, afterwards, robot.checksum == recording.checksum if known else None)


def _situation(robot: SimulatedRobot) -> str:
    truth, hand = Truth(robot), robot.state.hand
    tilt = math.degrees(math.acos(min(robot.object_pose().rotation[2, 2], 1)))
    place = ", ".join(f"{value:z.3f}" for value in hand.position)
    text = f"hand at ({place}); object tilted {tilt:.0f}°, {1000 * truth.clearance():z.0f} mm up"
    for grasp in marked_grasps(robot):
        distance, angle = hand.distance_to(grasp), math.degrees(hand.angle_to(grasp))
        text += f"; {1000 * distance:.0f} mm and {angle:.0f}° from the grasp"
    return text + "; in the hand" * truth.in_hand()


def marked_grasps(robot: SimulatedRobot) -> list[Pose]:
    """The wanted grasp that is nearest to the hand, if there is any, in the base frame."""
    if not robot.scene.grasps:
        return []
    grasps = robot.object_pose() @ Pose.stack(robot.scene.centred_grasps)
    return [grasps[pose_difference(robot.state.hand, grasps).argmin()]]


def looked_at(robot: SimulatedRobot) -> Array:
    return robot.scene.bin.centre + 0.13 * UP + (0.03, 0, 0)


def caption(episode: Episode, seconds: float) -> str:
    running = (step for step in episode.steps if step.ended is not None and step.ended >= seconds)
    return next((step.action for step in running), "")


def watch(recording: Recording, speed: float) -> None:
    """Play it in MuJoCo's viewer, over and over until the window is closed."""
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise MissingSoftware("Watching needs a display. Without one, write a film with --video.")
    import mujoco.viewer

    frames = []
    for robot in ticks(recording):
        frames.append((robot.simulation.qpos[0].copy(), marked_grasps(robot)))
    model = robot.simulation.models[0]
    rendering.dress(model)
    data, began = mujoco.MjData(model), time.monotonic()
    with mujoco.viewer.launch_passive(model, data, show_right_ui=False) as viewer:
        with viewer.lock():
            rendering.aim(viewer.cam, looked_at(robot))
        while viewer.is_running():
            tick = int((time.monotonic() - began) * speed / recording.tick)
            with viewer.lock():
                data.qpos, grasps = frames[tick % len(frames)]
                mujoco.mj_kinematics(model, data)
                viewer.user_scn.ngeom = 0
                rendering.mark_grasps(viewer.user_scn, grasps, robot.spec.hand)
            viewer.sync()
            time.sleep(1 / 60)
