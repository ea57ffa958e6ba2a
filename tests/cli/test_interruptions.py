"""Nothing is lost to a kill, a full disk, a second process or a user's exception."""

import contextlib
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import actionschema as asc
from actionschema import storage
from actionschema.cli import main
from actionschema.learners.runs import read_run, recording_path
from actionschema.robots.recording import Recording

KILLS = 30
COMMANDS = {
    "learn": "learn pick --trials 45",
    "train": "train short.py --steps 400 --workers 1 --sac worlds=2 --sac validate_every=8 "
    "--sac random_episodes=2",
    "compare": "compare mixed --method pick --method mixed --seeds 3 --trials 8 --episodes 3 "
    "--workers 1 --no-films",
}
SHORT_TASK = """
import dataclasses
import actionschema as asc

task = asc.tasks.load("occluded-grasp")
task = dataclasses.replace(task, interface=dataclasses.replace(task.interface, horizon=2))
"""
# Children are forked from a process that has done the imports, so that kills land in the work.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "actionschema.cli",
        "actionschema.studies.report",
        "actionschema.studies.sac.run",
    ]
)


@pytest.fixture(autouse=True)
def short_task(in_own_folder):
    Path("short.py").write_text(SHORT_TASK)


def started(command, out):
    child = FORKS.Process(target=main, args=([*COMMANDS[command].split(), "--out", out],))
    child.start()
    return child


def finish(command, out):
    child = started(command, out)
    child.join()
    assert child.exitcode == 0


def without_times(data):
    if isinstance(data, dict):
        return {k: without_times(v) for k, v in data.items() if k != "wall_seconds"}
    return [*map(without_times, data)] if isinstance(data, list) else data


def finished_work(folder):
    """Everything finished that the folder holds. Each file is opened as a user's command would."""
    work = {}
    for path in Path(folder).rglob("[!.]*"):
        name = path.relative_to(folder).as_posix()
        if path.name == "trials.jsonl":
            for index, trial in enumerate(read_run(path.parent).trials):
                work[name, index] = without_times(trial.to_dict())
                work[name, index, "end"] = Recording.read(
                    recording_path(path.parent, index)
                ).checksum
        elif path.suffix == ".json":
            work[name] = without_times(storage.read_document(path))
        elif path.name == "policy.safetensors":
            for row in asc.Policy.load(path).training["history"]:
                work[name, row["steps"]] = row["reward"]
        elif path.name == "checkpoint.safetensors":
            storage.read_arrays(path, "checkpoint")
    return work


def newest_write(folder):
    with contextlib.suppress(FileNotFoundError):
        files = (p for p in Path(folder).rglob("[!.]*") if p.suffix in (".jsonl", ".safetensors"))
        return max((path.stat().st_mtime_ns for path in files), default=0)
    return 0


@pytest.mark.parametrize("command", COMMANDS)
def test_a_run_that_is_killed_at_random_moments_ends_as_an_unbroken_one(command):
    finish(command, "unbroken")
    whole, kept, rng, kills = finished_work("unbroken"), {}, np.random.default_rng(0), 0
    while kills < KILLS:
        before, child = newest_write("broken"), started(command, "broken")
        # One kill in five may fall in the start or the resuming. The others wait for new work.
        while kills % 5 and child.is_alive() and newest_write("broken") == before:
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.06 if kills % 5 else 0.5))
        child.kill()
        child.join()
        assert child.exitcode in (0, -signal.SIGKILL)
        kills += child.exitcode != 0
        now = finished_work("broken")
        assert kept.keys() <= now.keys()
        assert all(whole[key] == value for key, value in now.items())
        kept = now
        if kept == whole and kills < KILLS:
            shutil.rmtree("broken")
            kept = {}
    finish(command, "broken")
    assert finished_work("broken") == whole


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_and_a_read_only_folder_are_named_and_cost_nothing(command):
    if not shutil.which("unshare"):
        pytest.skip("needs Linux with unshare")
    size = {"learn": "80k", "train": "4m", "compare": "200k"}[command]
    run = f"{sys.executable} -m actionschema {COMMANDS[command]} --out disk/run"
    script = f"""
        mkdir disk && mount -t tmpfs -o size={size} tmpfs disk || exit 1
        {run} 2> full.txt; echo $?
        mount -o remount,ro disk
        {run} 2> read-only.txt; echo $?
        cp -r disk/run rescued
    """
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    assert subprocess.check_output(unshare, text=True, timeout=200).split() == ["2", "2"]
    for name, cause in {"full": "No space left on device", "read-only": "Read-only"}.items():
        message = Path(f"{name}.txt").read_text()
        assert "Traceback" not in message
        assert "disk/run" in message.splitlines()[-1]
        assert cause in message.splitlines()[-1]
    kept = finished_work("rescued")
    finish(command, "rescued")
    whole = finished_work("rescued")
    assert 1 < len(kept) < len(whole)
    assert all(whole[key] == value for key, value in kept.items())


@pytest.mark.parametrize("command", COMMANDS)
def test_a_second_process_is_turned_away_and_the_first_finishes(command, capsys):
    first = started(command, "run")
    while not newest_write("run"):
        time.sleep(0.002)
    os.kill(first.pid, signal.SIGSTOP)
    try:
        with pytest.raises(SystemExit, match="2"):
            main([*COMMANDS[command].split(), "--out", "run"])
    finally:
        os.kill(first.pid, signal.SIGCONT)
    first.join()
    assert "Another process is writing to run" in capsys.readouterr().err
    assert first.exitcode == 0


FRAGILE = """
import actionschema as asc

@asc.action
def guess(world, x):
    return 1 / (world < 0.9) and x > 0.5

schema = asc.Schema("mine", asc.Step("guessed", guess(asc.Range(0, 1))))
task = asc.Task(lambda rng: rng.random())
"""


@pytest.mark.parametrize(
    "line", ["learn mine.py", "compare mine.py --method mine.py --seeds 2 --episodes 2 --workers 2"]
)
def test_an_exception_in_an_action_names_its_line_and_the_mended_run_goes_on(line, capsys):
    arguments = [*line.split(), "--trials", "30", "--out", "run", "--json"]
    Path("mine.py").write_text(FRAGILE)
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert "mine.py, line 6: ZeroDivisionError" in capsys.readouterr().err
    kept = {path: path.read_bytes() for path in Path("run").rglob("trials.jsonl")}
    Path("mine.py").write_text(FRAGILE.replace("1 / (world < 0.9) and ", ""))
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    assert json.loads(capsys.readouterr().out)["run"] == "run"
    assert kept
    assert all(path.read_bytes().startswith(content) for path, content in kept.items())


BLOCKS = """
import actionschema as asc
from actionschema.controllers import Localize, Reach

def blocks(rng):
    rare = rng.random() < 0.2
    return asc.Scene([asc.Box((0.04, 0.12, 0.04), mass=0.3 if rare else 0.1)])

schema = asc.Schema("mine", asc.Step("seen", Localize()), asc.Step("at", Reach(asc.Range(0, 1))))
task = asc.Task(blocks)
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Range(0, 1)", "Range(0, 0.5)", "was 'Reach(along=Range(0, 1))' and is now"),
        ("0.12", "0.15", "object 0.size was [0.04, 0.12, 0.04] and is now [0.04, 0.15, 0.04]"),
        ("0.3 if", "0.4 if", "checksum of later scenes"),
        ("0.1)])", "0.1)], grasps=[asc.Pose.from_wxyz((0, 0, 0))])", "first scene.grasps was"),
        ("Task(blocks)", "Task(blocks, time_limit=3)", "time_limit was None and is now 3"),
        ("Task(blocks)", "Task(blocks, bool)", "success was 'None' and is now 'bool'"),
    ],
)
def test_resuming_with_an_edited_schema_or_task_is_refused_with_the_edit(old, new, message, capsys):
    for text, code in ((BLOCKS, "0"), (BLOCKS.replace(old, new), "2")):
        Path("mine.py").write_text(text)
        with pytest.raises(SystemExit, match=code):
            main(["learn", "mine.py", "--trials", "1", "--out", "run"])
    assert message in capsys.readouterr().err
