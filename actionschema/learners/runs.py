"""A learner's run folder. Reading one needs none of the user's code."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from actionschema import storage
from actionschema.errors import StorageError
from actionschema.schemas import Episode
from actionschema.schemas.trials import Replayable

KIND = "learning run"
TRIALS_FILE, EXPERIENCE_FILE = "trials.jsonl", "experience.jsonl"
_RECORDINGS = "episodes"


@dataclass(frozen=True)
class StoredRun:
    settings: Mapping[str, Any]
    experience: list[Episode]
    trials: list[Episode]


def read_run(folder: storage.PathLike) -> StoredRun:
    settings = storage.read_document(Path(folder) / storage.RUN_FILE, KIND)
    experience, trials = (_read(Path(folder) / name) for name in (EXPERIENCE_FILE, TRIALS_FILE))
    return StoredRun(settings, experience, trials)


def write_trials(folder: Path, experience: Sequence[Episode], trials: Sequence[Episode]) -> None:
    """Refuses to drop or change anything that the folder holds."""
    files = {folder / EXPERIENCE_FILE: experience, folder / TRIALS_FILE: trials}
    for path, episodes in files.items():
        stored = _read(path)
        if stored != list(episodes[: len(stored)]):
            raise StorageError(
                f"{folder} holds trials that this learner does not have. Runs are never "
                "overwritten: load that run to extend it, or choose another folder."
            )
    for path, episodes in files.items():
        if episodes:
            storage.write_lines(path, (episode.to_dict() for episode in episodes))


def _read(path: Path) -> list[Episode]:
    try:
        return [Episode.from_dict(row) for row in storage.read_lines(path)]
    except (KeyError, TypeError) as error:
        raise StorageError(f"{path} holds a line that is not a trial: {error}") from error


def recording_path(folder: Path, index: int) -> Path:
    return folder / _RECORDINGS / f"{index:06d}.safetensors"


class Recordings:
    """Each trial's scene and setpoints. They wait on disk, so that memory does not grow."""

    def __init__(self) -> None:
        self.folder: Path | None = None  # where new ones go; a temporary folder until it is set
        self._spool: tempfile.TemporaryDirectory[str] | None = None
        self._paths: list[Path] = []

    def keep(self, index: int, recording: Replayable | None) -> None:
        if recording is not None:
            recording.write(self._next_path(index))

    def _next_path(self, index: int) -> Path:
        if self.folder is None:
            self._spool = tempfile.TemporaryDirectory(prefix="actionschema-")
            self.folder = Path(self._spool.name)
        self._paths.append(recording_path(self.folder, index))
        return self._paths[-1]

    def __getstate__(self) -> list[tuple[int, bytes]]:
        """A copy in another process may outlive this one's temporary folder."""
        return [(int(path.stem), path.read_bytes()) for path in self._paths if path.exists()]

    def __setstate__(self, contents: list[tuple[int, bytes]]) -> None:
        self.folder, self._spool, self._paths = None, None, []
        for index, content in contents:
            storage.write_bytes(self._next_path(index), content)

    def adopt(self, folder: Path) -> None:
        self._paths += sorted((folder.resolve() / _RECORDINGS).glob("*.safetensors"))

    def copy_to(self, folder: Path) -> None:
        # Where a trial was cut short and run again, its later recording is the true one.
        for name, path in {path.name: path for path in self._paths}.items():
            target = folder / _RECORDINGS / name
            if path.exists() and not (target.exists() and target.read_bytes() == path.read_bytes()):
                storage.write_bytes(target, path.read_bytes())
