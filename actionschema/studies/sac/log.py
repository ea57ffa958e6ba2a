"""A training run's curves, as TensorBoard events."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tensorboardX import SummaryWriter

from actionschema import storage

LOG_FOLDER = "tensorboard"
Log = Callable[[str, Mapping[str, float | None], int], None]  # a group, its values, and the step


@contextmanager
def open_log(folder: Path, steps: int) -> Iterator[Log]:
    """Whatever an interrupted run logged after its last checkpoint, at `steps`, is superseded."""
    with storage.accessing("write", folder / LOG_FOLDER):
        # Files are named by the second, so a quick resume would overwrite the last one.
        sitting = f".{len(list(folder.glob(f'{LOG_FOLDER}/*'))):04d}"
        writer = SummaryWriter(
            str((folder / LOG_FOLDER).resolve()),
            purge_step=steps + 1,
            flush_secs=5,
            filename_suffix=sitting,
        )

    def log(group: str, values: Mapping[str, float | None], step: int) -> None:
        for name, value in values.items():
            if value is not None:
                writer.add_scalar(f"{group}/{name}", value, step)

    with writer:
        yield log
