"""A comparison as one HTML page that opens offline, and as the files that a paper needs."""

import base64
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import imageio.v3 as imageio
import jinja2
from matplotlib.figure import Figure

from actionschema import storage
from actionschema.errors import MissingSoftware
from actionschema.studies import charts, figures, tables
from actionschema.studies.comparing import CURVE_SCENES
from actionschema.studies.comparison import REPORT_FILE, Comparison, MethodResult, Sample
from actionschema.studies.diagram import diagram
from actionschema.studies.filming import Studio

_FILM_WIDTH, _FILM_SECONDS = 400, 5.0  # pixels; and at most, so a long episode is sped up


class _Film(NamedTuple):
    kind: str
    sample: Sample
    video: str  # an MP4, in base64
    poster: str  # a JPEG of its last frame, likewise


def export(comparison: Comparison, folder: Path, with_films: bool) -> Path:
    texts = {
        "results.csv": tables.results_csv(comparison).encode("utf-8-sig"),
        "episodes.csv": tables.episodes_csv(comparison).encode("utf-8-sig"),
        "results.tex": tables.as_latex(tables.results(comparison)).encode(),
    }
    for name, content in texts.items():
        storage.write_bytes(folder / name, content)

    def drawn(name: str, figure: Figure | None) -> str | None:
        if figure is None:
            return None
        svg = figures.encoded(figure, "svg")
        storage.write_bytes(folder / "figures" / f"{name}.svg", svg)
        return svg[svg.index(b"<svg") :].decode()

    schemas = {}
    for index, (name, result) in enumerate(comparison.methods.items()):
        if (first := result.seeds[0].training).structure:
            schemas[name] = drawn(f"schema-{index}", diagram(first.structure, first.tallies))
    films, why_no_films = {}, ""
    try:
        films = _films(comparison, folder) if with_films else {}
    except MissingSoftware as error:
        why_no_films = str(error)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("actionschema.studies", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    page = templates.get_template("report.html").render(
        comparison=comparison,
        tables=tables,
        bars=drawn("success", charts.success_bars(comparison)),
        curves=drawn("cost", charts.cost_curves(comparison)),
        curve_scenes=min(CURVE_SCENES, comparison.episodes),
        schemas=schemas,
        failures={name: _failures(result) for name, result in comparison.methods.items()},
        films=films,
        why_no_films=why_no_films,
    )
    storage.write_bytes(folder / REPORT_FILE, page.encode())
    return folder / REPORT_FILE


def _films(comparison: Comparison, folder: Path) -> dict[str, list[_Film]]:
    films: dict[str, list[_Film]] = {}
    with Studio() as studio:
        for index, (name, result) in enumerate(comparison.methods.items()):
            for kind, sample in result.samples.items():
                path = folder / "films" / f"method-{index}-{kind}.mp4"
                if not path.exists():
                    speed = max(round(sample.episode.seconds / _FILM_SECONDS), 2)
                    studio.film(sample.episode, sample.recording, path, speed, _FILM_WIDTH)
                *_, last = imageio.imiter(path, plugin="pyav")
                files = (path.read_bytes(), imageio.imwrite("<bytes>", last, extension=".jpg"))
                encoded = (base64.b64encode(content).decode() for content in files)
                films.setdefault(name, []).append(_Film(kind, sample, *encoded))
    return films


def _failures(result: MethodResult) -> list[tuple[str, int, str]]:
    """Each step that ended episodes, how many, and its commonest reason."""
    evaluation = result.pooled
    rows = []
    for step, count in evaluation.failures.items():
        reasons = Counter(t.reason for t in evaluation.trials if t.reason.startswith(f"{step}: "))
        example = reasons.most_common(1)[0][0].removeprefix(f"{step}: ") if reasons else ""
        rows.append((step, count, example))
    return rows
