"""The short description by which any MJCF arm with a two-fingered gripper is simulated."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from actionschema.errors import InputError
from actionschema.geometry import as_vector


@dataclass(frozen=True, repr=False)
class Arm:
    """The hand's size and axes are measured from the model. Its world frame is the base frame.

    mjcf: the path of an MJCF file, or its text.
    joints: the arm's hinges, from the base outward.
    grip: the point between the fingertips: a site, or a body and a point in its frame.
    fingers: each driven joint of the gripper, with its value when open and when closed.
    pads: the two bodies that touch an object. By default, those that two driven joints move.
    home: joints near which postures are sought. By default, the model's first keyframe.
    """

    mjcf: str | Path
    joints: Sequence[str]
    grip: str | tuple[str, Sequence[float]]
    fingers: Mapping[str, tuple[float, float]]
    _: KW_ONLY
    pads: Sequence[str] = ()
    home: Sequence[float] | None = None
    name: str = ""

    def __post_init__(self) -> None:
        def settle(name: str, value: Any) -> None:
            object.__setattr__(self, name, value)

        if not str(self.mjcf).lstrip().startswith("<"):
            path = Path(self.mjcf).expanduser().resolve()
            if not path.is_file():
                raise InputError(f"There is no MJCF file {path}.")
            if path.suffix != path.suffix.lower():
                raise InputError(f"MuJoCo reads {path.name} only if its name ends in .xml.")
            settle("mjcf", str(path))
            settle("name", self.name or path.stem)
        if isinstance(self.joints, str) or len(self.joints) < 6:
            raise InputError(f"An arm needs a list of at least 6 joints, not {self.joints!r}.")
        if not isinstance(self.fingers, Mapping) or not self.fingers:
            raise InputError('Give the fingers as {"joint": (value when open, when closed), ...}.')
        travels = {name: as_vector(name, ends, 2).tolist() for name, ends in self.fingers.items()}
        for name in (name for name, (start, end) in travels.items() if start == end):
            raise InputError(f"The finger joint {name!r} has the same value open and closed.")
        if len(self.pads or travels) != 2:
            raise InputError("Name the two bodies that touch an object: pads=(left, right).")
        settle("name", self.name or "arm")
        settle("joints", tuple(self.joints))
        settle("pads", tuple(self.pads))
        settle("fingers", {name: tuple(ends) for name, ends in travels.items()})
        if not isinstance(self.grip, str):
            settle(
                "grip", (self.grip[0], tuple(as_vector("grip's point", self.grip[1], 3).tolist()))
            )
        if self.home is not None:
            settle("home", tuple(as_vector("home", self.home, len(self.joints)).tolist()))

    def __hash__(self) -> int:
        return hash((self.mjcf, self.name))

    def __repr__(self) -> str:
        return f"Arm({self.name})"
