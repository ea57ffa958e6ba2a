import json
import subprocess
import sys
from pathlib import Path

import pytest

from actionschema.cli import main

USER_FILE = """
import actionschema as asc

@asc.action
def guess(world, x):
    print("chatter")
    return asc.Outcome(abs(x - world) < 0.2, 0.2 - abs(x - world))

schema = asc.Schema("mine", asc.Step("guessed", guess(asc.Range(0, 1))))
task = asc.Task(lambda rng, centre=0.7: centre + rng.uniform(-0.05, 0.05))
"""


@pytest.fixture
def cli(capsys):
    Path("mine.py").write_text(USER_FILE, encoding="utf-8-sig", newline="\r\n")

    def run(line, expect=0):
        with pytest.raises(SystemExit) as exit:
            main(line.split())
        out, err = capsys.readouterr()
        assert exit.value.code == expect, err
        return err if expect else json.loads(out) if "--json" in line else out

    return run


def test_learn_resumes_extends_and_refuses(cli):
    first = cli("learn mine.py --trials 5 --set centre=0.2 --out run --json")
    assert {"trials", "successes", "seconds"} <= first.keys()
    with Path("run/trials.jsonl").open("a") as file:
        file.write('{"steps": [')
    longer = cli("learn mine.py:schema --trials 12 --set centre=0.2 --out run --json")
    unbroken = cli("learn mine.py --trials 12 --set centre=0.2 --json")
    assert (longer["trials"], longer["findings"]) == (12, unbroken["findings"])
    assert "centre was 0.2" in cli("learn mine.py --trials 20 --set centre=0.3 --out run", 2)
    assert "already holds 12" in cli("learn mine.py --trials 3 --set centre=0.2 --out run", 2)
    result = cli("evaluate run --episodes 25 --workers 2 --json")
    assert (result["episodes"], result["success"], len(result["interval"])) == (25, 1, 2)
    assert cli("evaluate run --episodes 5 --set centre=0.9 --json")["success"] == 0
    Path("mine.py").unlink()
    assert cli("show run --json")["trials"] == 12
    assert "passed" in cli("show run")


def test_compare_and_report(cli):
    methods = cli(
        "compare mine.py --method mine.py --method old=paper:mine.py "
        "--trials 8 --episodes 5 --seeds 2 --workers 1 --out study --json"
    )["methods"]
    assert list(methods) == ["mine.py", "old"]
    assert {"success", "interval", "steps", "seconds"} <= methods["old"].keys()
    Path("study/report.html").unlink()
    assert Path(cli("report study --json")["report"]).exists()
    assert "95% interval" in cli("show study")


def test_methods_can_be_pinned_named_oddly_and_the_users_own(cli):
    Path("own.py").write_text("def idle(world):\n    return True\n")
    methods = cli(
        "compare mine.py --method =1+1=mine.py[guessed.x=0.7] --method mine.py[guessed.x=0.1] "
        "--method own.py:idle --episodes 3 --workers 1 --out study --json"
    )["methods"]
    assert {name: result["success"] for name, result in methods.items()} == {
        "=1+1": 1,
        "mine.py[guessed.x=0.1]": 0,
        "own.py:idle": 1,
    }
    assert cli("replay study --method =1+1 --episode 2 --json")["choices"] == {"guessed.x": 0.7}
    assert "no recording" in cli("replay study --video film.mp4", 2)
    assert "Two methods are named" in cli("compare mine.py --method nothing --method nothing", 2)


def test_replay_explains_and_films_an_episode(cli, opengl, monkeypatch):
    cli("learn pivot --trials 2 --out run")
    assert "exactly the recorded state" in cli("replay run --episode 0 --video a.mp4 --speed 20")
    assert Path("a.mp4").read_bytes()[4:8] == b"ftyp"
    assert "Valid: .mp4, .gif" in cli("replay run --video a.avi", 2)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "needs a display" in cli("replay run --watch", 2)


def test_evaluate_plays_a_skill_open_loop_or_by_another_rule(cli):
    line = "evaluate occluded-grasp --open-loop --set joint_noise=0 --episodes 1 --json"
    assert cli(line)["success"] == 1
    assert "pose-diff" in cli("evaluate front-grasps --selection nearest", 2)


def test_train_then_evaluate(cli):
    result = cli(
        "train occluded-grasp --steps 80 --sac worlds=2 --set mass=0.1..0.2 --out run --json"
    )
    assert (result["solved"], result["steps"]) == (False, 80)
    evaluation = cli("evaluate run --episodes 1 --json")
    assert evaluation["task"]["settings"]["mass"]["high"] == 0.2


def test_demo(cli):
    result = cli("demo --trials 6 --episodes 3 --no-films --workers 1 --json")
    assert len(result["methods"]) == 5
    assert result["methods"]["end-to-end SAC"]["trained_on"] == "mixed"
    assert "Success against cost" in Path(result["report"]).read_text()


def test_show_draws_a_schema(cli):
    assert "extrinsic: Skill(occluded-grasp" in cli("show pick")
    assert "reached.aligned.angle" in cli("show pick --json")["parameters"]
    assert cli("show occluded-grasp --json")["solved"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn pik", "Did you mean 'pick'"),
        ("learn gone.py", "There is no file"),
        ("learn mine.py:other", "Valid: schema"),
        ("learn pivot --set size=1,2", "size must be 3 finite numbers"),
        ("learn pivot --set mass=-1", "mass must be positive"),
        ("learn pivot --set walls=maybe", "walls must be true or false"),
        ("learn pivot --set colour=red", "Valid: size, mass"),
        ("learn pivot --set mass", "KEY=VALUE"),
        ("learn pivot --physics exact", "default, reference"),
        ("learn pivot --model magic", "gaussian-process"),
        ("train mixed --sac depth=3", "Valid: hidden"),
        ("train mine.py", "RL needs a simulated Scene"),
        ("evaluate nowhere", "occluded-grasp"),
        ("evaluate .", "policy.safetensors"),
        ("show nothing", "no such run"),
    ],
)
def test_a_mistake_exits_with_2_and_one_message(cli, line, message):
    error = cli(line, expect=2)
    assert message in error
    assert error.count("\n") == 1
    assert not Path("runs").exists()


def test_an_error_in_the_users_file_names_its_line(cli):
    Path("bad.py").write_text("import actionschema as asc\nasc.Range(1, 0)\n")
    assert "bad.py, line 2: Range(1, 0) is empty" in cli("show bad.py", 2)
    Path("mine.py").write_text(USER_FILE.replace('print("chatter")', "1 / 0"))
    assert "mine.py, line 6: ZeroDivisionError" in cli("learn mine.py", 2)


def test_help_loads_nothing_heavy():
    code = "import sys, actionschema.cli; print({'torch', 'numba', 'sklearn', 'mujoco'} & set(sys.modules))"  # noqa: E501
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_plots_and_drawings(cli):
    cli("learn mine.py --trials 4 --out run")
    cli("plot run --out curve.png")
    cli("show run --svg schema.svg")
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")
    assert "guessed" in Path("schema.svg").read_text()
    assert "Valid: guessed.x" in cli("plot run --over guessed.x y --out map.svg", 2)
    assert "svg, png, pdf" in cli("plot run --out curve.bmp", 2)


def test_reading_reporting_and_replaying_run_none_of_the_users_code(cli):
    Path("own.py").write_text("import actionschema as asc\ntask = asc.tasks.load('mixed')\n")
    cli("learn mine.py --trials 3 --out run")
    cli("compare mine.py --method mine.py --trials 3 --episodes 2 --workers 1 --out study")
    cli("train own.py --steps 40 --sac worlds=1 --out skill")
    for name in ("mine.py", "own.py"):
        Path(name).write_text("raise RuntimeError('imported')")
    for line in ("show run", "show study", "show skill", "replay run", "replay study"):
        cli(line)
    cli("report study")
    cli("plot run --out curve.svg")
    assert "imported" in cli("evaluate run", 2)
