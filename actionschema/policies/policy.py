"""A trained actor and its critics, evaluated with NumPy."""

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
from actionschema.geometry import Array, as_numbers
from actionschema.policies.interface import GoalInterface, SkillInterface, interface_from_dict
from actionschema.policies.network import Layers, as_arrays, forward, from_arrays
from actionschema.policies.start import Start

POLICY_FILE = "policy.safetensors"
BEST_SO_FAR = "best-so-far"  # a training run's folder of earlier policies, named by their step
_SHIPPED = Path(__file__).parent / "shipped"


def shipped_policies() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{POLICY_FILE}"))


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """A network of ReLU layers, whose last layer gives the action before its tanh."""

    layers: Layers
    interface: SkillInterface | GoalInterface
    start: Start = field(default_factory=Start)
    training: Mapping[str, Any] = field(default_factory=dict)  # task, seed, cost and result
    critics: tuple[Layers, ...] = ()

    @property
    def fingerprint(self) -> str:
        """Its task and a checksum of its weights, so that a run notices a retrained skill."""
        checksum = zlib.crc32(b"".join(array.tobytes() for layer in self.layers for array in layer))
        return f"{self.training.get('task', {}).get('name', 'policy')}#{checksum:08x}"

    def act(self, observation: Mapping[str, Any]) -> Array:
        """The action for the environment's observation, or for a stack of them."""
        return self.interface.action(self.unit_action(observation))

    def unit_action(self, observation: Mapping[str, Any]) -> Array:
        return np.tanh(forward(self.layers, self._features(observation)))

    def value(self, observation: Mapping[str, Any]) -> Array:
        """Q(s, π(s, g), g), the mean of the critics. Only its order between goals has a meaning."""
        if not self.critics:
            raise InputError(f"{self!r} was stored without its critics, so it has no values.")
        features = self._features(observation)
        inputs = np.concatenate([features, np.tanh(forward(self.layers, features))], axis=-1)
        normalized = self.training["sac"]["layer_norm"]
        return np.mean([forward(c, inputs, normalized)[..., 0] for c in self.critics], axis=0)

    def _features(self, observation: Mapping[str, Any]) -> Array:
        sizes = self.interface.sizes
        if not isinstance(observation, Mapping) or not sizes.keys() <= observation.keys():
            raise InputError(f"The observation must be a dictionary with {' and '.join(sizes)}.")
        arrays = {key: as_numbers(key, observation[key]) for key in sizes}
        for key, size in sizes.items():
            if arrays[key].shape[-1:] != (size,) or not np.isfinite(arrays[key]).all():
                raise InputError(
                    f"This policy needs {size} finite numbers in {key!r}, and was given "
                    f"{arrays[key]} of shape {arrays[key].shape}."
                )
        if len({array.shape[:-1] for array in arrays.values()}) > 1:
            shapes = ", ".join(f"{key} {array.shape}" for key, array in arrays.items())
            raise InputError(f"A stack of observations needs one goal for each, not {shapes}.")
        return self.interface.features(arrays)

    def save(self, folder: storage.PathLike) -> None:
        """Write the policy to a folder that holds none yet."""
        path = Path(folder) / POLICY_FILE
        if path.exists():
            raise StorageError(f"{folder} already holds a policy. Choose another folder.")
        self.write(path)

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        arrays = as_arrays(self.layers, prefix)
        for index, critic in enumerate(self.critics):
            arrays |= as_arrays(critic, f"{prefix}critic{index}.")
        return arrays

    def with_arrays(self, arrays: Mapping[str, Array], prefix: str = "") -> Policy:
        critics = (from_arrays(arrays, f"{prefix}critic{index}.") for index in range(2))
        layers = from_arrays(arrays, prefix)
        return dataclasses.replace(self, layers=layers, critics=tuple(filter(None, critics)))

    def write(self, path: Path) -> None:
        header = {
            "interface": dataclasses.asdict(self.interface),
            "start_joints": self.start.joints,
            "expects_square": self.start.square,
            "other_arm": self.start[2:] if self.start.hand else (),
            "training": self.training,
        }
        storage.write_arrays(path, "policy", self.arrays(), header)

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
        return cls(
            (),
            interface_from_dict(header["interface"]),
            Start(
                tuple(header["start_joints"]),
                header["expects_square"],
                *header.get("other_arm", ()),
            ),
            header["training"],
        ).with_arrays(arrays)

    def summary(self) -> dict[str, Any]:
        record = {
            key: value for key, value in self.training.items() if key not in ("history", "openings")
        }
        return {"solved": record.get("solved_at") is not None, **record}

    def __str__(self) -> str:
        record = self.training
        if "best" not in record:
            return repr(self)
        best, solved = record["best"], record["solved_at"]
        lines = [
            f"Trained on {record['task']['name']} for {record['steps']:,} steps in "
            f"{record['seconds']:.0f} s: {f'solved at {solved:,}' if solved else 'not solved'}.",
            f"The best policy, from step {best['steps']:,}, reached its goal in "
            f"{best['reached']:.0%} of {best['scenes']} validation scenes.",
        ]
        if record.get("taught_by"):
            spent = f", in {record['teacher_steps']:,} steps" if record["teacher_steps"] else ""
            lines.append(f"{record['taught_by']} taught it{spent}.")
        if ranges := record.get("ranges"):
            opened = record["opened_at"]
            lines.append(
                f"All ranges were open at step {opened:,}:" if opened else "Ranges so far:"
            )
            lines += [f"  {path}: {low:.4g} to {high:.4g}" for path, (low, high) in ranges.items()]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"Policy({self.fingerprint})"
