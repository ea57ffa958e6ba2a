import json
import os
import signal
import sys
from pathlib import Path

import pytest

from actionschema.errors import WorkerError
from actionschema.studies.workers import run_jobs


def test_results_are_the_same_on_workers_and_on_a_cluster_though_one_is_killed(on_loopback):
    pytest.importorskip("ray")
    script = Path(__file__).with_name("cluster_scenario.py")
    on_loopback([sys.executable, script, "found.json"], RAY_USAGE_STATS_ENABLED="0")
    found = json.loads(Path("found.json").read_text())
    assert found["two workers"] == found["cluster"] == [True, True]
    assert found["same files"][0] == found["same files"][1] != []


def test_a_job_that_always_kills_its_worker_is_reported():
    with pytest.raises(WorkerError, match="died 4 times"):
        list(run_jobs([lambda: os.kill(os.getpid(), signal.SIGKILL)] * 2, 2))


def test_workers_follow_their_parent_to_another_folder(monkeypatch, tmp_path):
    for folder in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(folder)
        assert list(run_jobs([Path.cwd] * 2, 2)) == [folder] * 2
