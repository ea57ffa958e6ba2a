"""An episode as its scene and its servo commands, from which it runs again bit for bit."""

from __future__ import annotations

import dataclasses
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actionschema import storage
from actionschema.errors import StorageError
from actionschema.geometry import Array
from actionschema.robots.physics import Physics
from actionschema.robots.scene import Scene


@dataclass(frozen=True, eq=False)
class Recording:
    scene: Scene
    physics: Physics
    tick: float  # s
    commands: Array  # one row a tick
    checksum: int | None  # of the last state

    def write(self, path: Path) -> None:
        header = {
            "scene": self.scene.to_dict(),
            "physics": dataclasses.asdict(self.physics),
            "tick": self.tick,
            "checksum": self.checksum,
            "shape": self.commands.shape,
        }
        # Most columns never change, so they are packed column by column.
        packed = np.frombuffer(zlib.compress(self.commands.T.tobytes(), 1), np.uint8)
        storage.write_arrays(path, "recording", {"commands": packed}, header)

    @classmethod
    def read(cls, path: Path) -> Recording:
        arrays, header = storage.read_arrays(path, "recording")
        try:
            columns = np.frombuffer(zlib.decompress(arrays["commands"].tobytes()))
        except zlib.error as error:
            raise StorageError(f"{path} is damaged: {error}") from error
        return cls(
            Scene.from_dict(header["scene"]),
            Physics(**header["physics"]),
            header["tick"],
            columns.reshape(header["shape"][::-1]).T,
            header["checksum"],
        )
