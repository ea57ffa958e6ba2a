"""A trained actor, evaluated with NumPy."""

from __future__ import annotations

import dataclasses
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from actionschema import storage
from actionschema.errors import InputError, StorageError, unknown
from actionschema.geometry import Array
from actionschema.policies.features import grasp_features
from actionschema.policies.interface import SkillInterface

POLICY_FILE = "policy.safetensors"
_SHIPPED = Path(__file__).parent / "shipped"


def shipped_policies() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{POLICY_FILE}"))


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """A network of ReLU layers, whose last layer gives the action before its tanh."""

    layers: tuple[tuple[Array, Array], ...]  # each a weight (inputs, outputs) and a bias
    interface: SkillInterface
    start_joints: tuple[float, ...]  # the posture that its training episodes began in
    training: Mapping[str, Any] = field(default_factory=dict)  # task, seed, cost and result

    @property
    def fingerprint(self) -> str:
        """Its task and a checksum of its weights, so that a run notices a retrained skill."""
        checksum = zlib.crc32(b"".join(array.tobytes() for layer in self.layers for array in layer))
        return f"{self.training.get('task', {}).get('name', 'policy')}#{checksum:08x}"

    def act(self, observation: Mapping[str, Any]) -> Array:
        """The action for the environment's observation, or for a stack of them."""
        sizes = {"observation": self.interface.observation_size, "desired_goal": 7}
        if not isinstance(observation, Mapping) or not sizes.keys() <= observation.keys():
            raise InputError(f"The observation must be a dictionary with {' and '.join(sizes)}.")
        arrays = {key: np.asarray(observation[key], dtype=float) for key in sizes}
        for key, size in sizes.items():
            if arrays[key].shape[-1:] != (size,) or not np.isfinite(arrays[key]).all():
                raise InputError(
                    f"This policy needs {size} finite numbers in {key!r}, and was given "
                    f"{arrays[key]} of shape {arrays[key].shape}."
                )
        signal = grasp_features(*arrays.values())
        for weight, bias in self.layers[:-1]:
            signal = np.maximum(signal @ weight + bias, 0)
        weight, bias = self.layers[-1]
        return np.tanh(signal @ weight + bias)

    def save(self, folder: storage.PathLike) -> None:
        """Write the policy to a folder that holds none yet."""
        path = Path(folder) / POLICY_FILE
        if path.exists():
            raise StorageError(f"{folder} already holds a policy. Choose another folder.")
        self.write(path)

    def write(self, path: Path) -> None:
        arrays = {}
        for index, (weight, bias) in enumerate(self.layers):
            arrays[f"{index}.weight"], arrays[f"{index}.bias"] = weight, bias
        header = {
            "interface": dataclasses.asdict(self.interface),
            "start_joints": self.start_joints,
            "training": self.training,
        }
        storage.write_arrays(path, "policy", arrays, header)

    @classmethod
    def load(cls, source: storage.PathLike) -> Policy:
        """A shipped policy by name, or the one in a folder or file."""
        shipped = shipped_policies()
        path = _SHIPPED / source if source in shipped else Path(source)
        if not path.exists():
            raise InputError(
                f"{unknown('skill', str(source), shipped)} There is no such folder either."
            )
        arrays, header = storage.read_arrays(
            path / POLICY_FILE if path.is_dir() else path, "policy"
        )
        layers = ((arrays[f"{i}.weight"], arrays[f"{i}.bias"]) for i in range(len(arrays) // 2))
        interface = SkillInterface.from_dict(header["interface"])
        return cls(tuple(layers), interface, tuple(header["start_joints"]), header["training"])

    def summary(self) -> dict[str, Any]:
        record = {key: value for key, value in self.training.items() if key != "history"}
        return {"solved": record.get("solved_at") is not None, **record}

    def __str__(self) -> str:
        record = self.training
        if "best" not in record:
            return repr(self)
        best, solved = record["best"], record["solved_at"]
        return (
            f"Trained on {record['task']['name']} for {record['steps']:,} steps in "
            f"{record['seconds']:.0f} s: {f'solved at {solved:,}' if solved else 'not solved'}.\n"
            f"The best policy, from step {best['steps']:,}, reached the grasp in "
            f"{best['reached']:.0%} of {best['scenes']} validation scenes."
        )

    def __repr__(self) -> str:
        return f"Policy({self.fingerprint})"
