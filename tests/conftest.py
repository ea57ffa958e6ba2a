import os
import shutil
import subprocess

# The suite runs two processes side by side, so each keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def opengl():
    from actionschema.errors import MissingSoftware
    from actionschema.studies import filming

    try:
        filming.renderer().shutdown()
    except MissingSoftware as error:
        pytest.skip(str(error))


@pytest.fixture
def on_loopback():
    """Runs a command in a network of its own, from which nothing outside can be reached."""

    if not (shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("needs Linux with unshare and ip")

    def run(command, **variables):
        prefix = [
            "unshare",
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            'ip link set lo up && "$@"',
            "-",
        ]
        done = subprocess.run(
            [*prefix, *command],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=280,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    return run
