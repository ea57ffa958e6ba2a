"""Films of recorded episodes, with the step's name and the wanted grasp drawn in."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import imageio.v3 as imageio
import loky
import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from actionschema import storage
from actionschema.errors import InputError, MissingSoftware, require_count, unknown
from actionschema.geometry import Array
from actionschema.robots import rendering
from actionschema.robots.recording import Recording
from actionschema.schemas import Episode

Caption = tuple[str, str]  # at the left and at the right
FORMATS = (".mp4", ".gif")
_RATE = 10  # frames a second
_LAST_FRAME = 8  # repeats, so that the verdict can be read


class Studio:
    """Renders in a process of its own. MuJoCo settles on an OpenGL back end when it is imported,
    and a broken driver takes its process down with it."""

    def __init__(self) -> None:
        self._process: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.shutdown(kill_workers=True)

    def film(
        self, episode: Episode, recording: Recording, path: Path, speed: float, width: int
    ) -> None:
        """`speed` is in multiples of real time."""
        # Imported here, to keep Numba's LLVM away from Mesa's in the rendering process.
        from actionschema.studies.replaying import caption, looked_at, marked_grasps, ticks

        if (suffix := path.suffix.lower()) not in FORMATS:
            raise InputError(unknown("video format", suffix, FORMATS))
        width = 8 * round(require_count("width", width, at_least=160) / 8)  # as H.264 needs
        self._process = self._process or renderer()
        frames: list[tuple[Array, Any]] = []
        captions = []
        for robot in ticks(recording):
            time = robot.state.time
            while len(frames) * speed / _RATE <= time + 1e-9:
                frames.append((robot.simulation.qpos[0].copy(), marked_grasps(robot)))
                captions.append((caption(episode, time), f"{time:.1f} s, {speed:g}×"))
        frames.append((robot.simulation.qpos[0].copy(), marked_grasps(robot)))
        captions.append((episode.verdict, ""))
        shot = (robot.simulation.models[0], looked_at(robot), robot.spec.hand, frames, width)
        storage.write_bytes(path, self._process.submit(_encode, shot, captions, suffix).result())


def renderer() -> Any:
    own = os.environ.get("MUJOCO_GL")
    for backend in [own] if own else ["egl", "osmesa"] if sys.platform == "linux" else [""]:
        process = loky.ProcessPoolExecutor(1, env={"MUJOCO_GL": backend})
        if (error := process.submit(rendering.probe).exception()) is None:
            return process
        process.shutdown(kill_workers=True)
    raise MissingSoftware(
        f"Filming needs OpenGL, and MUJOCO_GL={backend} gave {type(error).__name__}. On Debian or "
        "Ubuntu, `apt install libosmesa6` provides it with no display."
    )


def _encode(shot: tuple[Any, ...], captions: Sequence[Caption], suffix: str) -> bytes:
    frames = list(_captioned(rendering.pictures(*shot), captions))
    frames += frames[-1:] * _LAST_FRAME
    if suffix == ".gif":
        # The default palette would lose a mark as small as the grasp's.
        first, *rest = (frame.quantize(method=Image.Quantize.MAXCOVERAGE) for frame in frames)
        content = io.BytesIO()
        first.save(content, "GIF", save_all=True, append_images=rest, duration=1000 / _RATE, loop=0)
        return content.getvalue()
    video = np.array(frames)
    return imageio.imwrite(
        "<bytes>", video, extension=suffix, plugin="pyav", codec="libx264", fps=_RATE
    )


def _captioned(pictures: Iterator[Array], captions: Sequence[Caption]) -> Iterator[Image.Image]:
    face = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    for picture, (left, right) in zip(pictures, captions, strict=True):
        image = Image.fromarray(picture)
        size, draw = image.width // 28, ImageDraw.Draw(image)
        font, middle = ImageFont.truetype(face, size), image.height - size
        draw.rectangle((0, middle - size, *image.size), fill="#1c2128")
        draw.text((size / 2, middle), " ".join(left.split()), "white", font, "lm")
        draw.text((image.width - size / 2, middle), right, "#b6bec8", font, "rm")
        yield image
