"""Brings what earlier releases stored up to today's format, in memory."""

import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Document = dict[str, Any]
Arrays = dict[str, NDArray[Any]]

# SAC settings that format 1 lacked, at their defaults in format 2.
_SAC_OF_FORMAT_1 = {
    "mirror": True,
    "patience": 19_200,
    "layer_norm": True,
    "bfloat16": True,
    "imitation": 1.0,
    "taught_steps": 20_000,
}
# A shipped skill is named by its checksum. A run that used a retired one goes on with its heir.
_RETRAINED_SKILLS = {"occluded-grasp#13dfaa56": "occluded-grasp#1aa97ef9"}


def upgraded(document: Document) -> Document:
    if document["format"] == 1:
        text = json.dumps(document)
        for old, new in _RETRAINED_SKILLS.items() if document["kind"] != "result" else ():
            text = text.replace(old, new)
        document = json.loads(text, object_hook=_with_new_settings)
        if document["kind"] == "policy":
            document["expects_square"] = not document["interface"]["observes_size"]
        if document["kind"] == "recording":
            document["checksum"] = None
        if document["kind"] == "result":
            # Its curve is of the trials and validations of training, and not of tests.
            document["curve"] = document["training"].pop("curve")
            document["curve_is_tested"] = False
            name = document["training"]["task"]
            document["training"]["task"] = name and {"name": name}
        if document["kind"] == "checkpoint":
            document |= {"openings": [], "teacher_steps": None}
    return document


def _with_new_settings(part: Document) -> Document:
    if isinstance(part.get("sac"), dict) and "return_steps" in part["sac"]:
        part["sac"] = _SAC_OF_FORMAT_1 | part["sac"]
        if "taught_by" in part:
            part["teacher_steps"] = None
    return part


def upgraded_arrays(arrays: Arrays, header: Document) -> Arrays:
    if (header["format"], header["kind"]) == (1, "recording"):
        header["shape"] = arrays["commands"].shape
        return {"commands": np.frombuffer(zlib.compress(arrays["commands"].T.tobytes()), np.uint8)}
    if header["kind"] == "checkpoint":
        return _with_moments(_with_flat_networks(arrays) if header["format"] == 1 else arrays)
    return arrays


def _with_moments(arrays: Arrays) -> Arrays:
    # Before release 0.3, an optimizer that had not yet stepped stored nothing.
    unstepped: Arrays = {}
    owners = {"actor.0": "actor", "actor.1": "log_temperature", "critic.0": "critics"}
    for optimizer, owner in owners.items():
        zeros = np.zeros_like(arrays[f"agent/{owner}"])
        moments = {"exp_avg": zeros, "exp_avg_sq": zeros, "step": np.zeros((), np.float32)}
        unstepped |= {f"agent/adam.{optimizer}.{name}": each for name, each in moments.items()}
    return unstepped | arrays


def _with_flat_networks(arrays: Arrays) -> Arrays:
    # Each network's tensors became one vector: the weights, then the biases.
    layers = sum(key.startswith("agent/actor.weights.") for key in arrays)

    def joined(keys: list[str]) -> NDArray[Any]:
        return np.concatenate([arrays[f"agent/{key}"].ravel() for key in keys])

    agent = {"updates": arrays["agent/updates"], "log_temperature": joined(["log_temperature"])}
    for name in ("actor", "average", "critics", "targets"):
        kinds = ("weights", "biases")
        agent[name] = joined([f"{name}.{kind}.{i}" for kind in kinds for i in range(layers)])
    network, temperature = range(2 * layers), [2 * layers]
    for name, index, tensors in (
        ("actor", 0, network),
        ("actor", 1, temperature),
        ("critic", 0, network),
    ):
        if f"agent/adam.{name}.0.step" in arrays:
            agent[f"adam.{name}.{index}.step"] = arrays[f"agent/adam.{name}.0.step"]
            for moment in ("exp_avg", "exp_avg_sq"):
                old = [f"adam.{name}.{i}.{moment}" for i in tensors]
                agent[f"adam.{name}.{index}.{moment}"] = joined(old)
    others = {key: array for key, array in arrays.items() if not key.startswith("agent/")}
    others["starts"] = np.zeros(1, int)
    for replay in ("replay", "examples"):
        others[f"{replay}/endings"] = np.zeros(len(arrays[f"{replay}/lengths"]), np.int8)
    return others | {f"agent/{key}": array for key, array in agent.items()}
