import csv
import shutil
from pathlib import Path
from xml.etree import ElementTree

import imageio.v3 as imageio
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import actionschema as asc
from actionschema.studies import replaying
from actionschema.studies.comparison import Comparison
from actionschema.studies.filming import Studio
from actionschema.studies.methods import do_nothing

NAMES = ["<script>window.hacked=1</script>", "=1+1", "_50% of $x_1$"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study") / "run"
    pick = asc.tasks.load_schema("pick").fix(reached="aligned")
    methods = dict(zip(NAMES, [pick, do_nothing, "occluded-grasp"], strict=True))
    asc.compare("mixed", methods, episodes=4, trials=8, out=folder)
    return folder


def test_names_stay_text_in_csv_latex_and_svg(study):
    for name in ("results.csv", "episodes.csv"):
        with (study / name).open(encoding="utf-8-sig") as file:
            cells = {row["method"].split(" (")[0] for row in csv.DictReader(file)}
        assert cells == {NAMES[0], "'=1+1", NAMES[2]}
    latex = (study / "results.tex").read_text()
    assert r"\textless{}script\textgreater{}" in latex and r"\_50\% of \$x\_1\$" in latex
    for figure in ("success", "cost"):
        assert set(NAMES) <= set(
            ElementTree.parse(study / f"figures/{figure}.svg").getroot().itertext()
        )


@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_fits_plays_and_fetches_nothing_in_a_browser(study, opengl, width):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    requested = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("request", lambda request: requested.append(request.url))
        page.goto(shutil.copy(study / "report.html", Path("alone.html").resolve()).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("window.hacked") is None
        assert page.locator("tbody th").first.inner_text() == NAMES[0]
        assert f"{NAMES[2]} (trained on occluded-grasp)" in page.inner_text("table")
        assert "the data cannot separate them" in page.inner_text("main")
        assert page.locator("video").count() >= 4
        page.wait_for_function(
            "[...document.querySelectorAll('video')].every(v => v.duration > 0.5)"
        )
    assert [url for url in requested if not url.startswith("data:")] == [page.url]


def test_without_opengl_the_report_says_why_it_has_no_films(study, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "disable")
    page = Comparison.load(study).report("report.html").read_text()
    assert "Filming needs OpenGL" in page and "<video" not in page


def test_every_tested_episode_replays_exactly(study):
    for name in NAMES:
        for number in range(4):
            assert replaying.explain(*replaying.find_episode(study, number, name)).exact
    episode, recording = replaying.find_episode(study, 0, NAMES[2])
    nudged = recording.commands.copy()
    nudged[-30:, 1] += 1e-9
    other = type(recording)(**{**vars(recording), "commands": nudged})
    assert replaying.explain(episode, other).exact is False
    with pytest.raises(asc.InputError, match="It has 4"):
        replaying.find_episode(study, 4)


def test_a_film_shows_the_wanted_grasp_in_green(opengl):
    asc.compare("occluded-grasp", {"a": "occluded-grasp"}, episodes=1, out="run", films=False)
    episode, recording = replaying.find_episode(Path("run"), 0)
    assert [replaying.caption(episode, s) for s in (0, episode.seconds)] == ["acted", "verdict"]
    assert "from the grasp; in the hand" in str(replaying.explain(episode, recording))
    with Studio() as studio:
        studio.film(episode, recording, Path("film.GIF"), 10, 320)
    frames = imageio.imread("film.GIF", index=None).astype(int)
    assert len(frames) > 10 and frames.shape[1:3] == (240, 320)
    assert (frames[0, ..., 1] - np.maximum(frames[0, ..., 0], frames[0, ..., 2]) > 40).sum() > 30
