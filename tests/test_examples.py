import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXPECTED = {
    "authoring.py": "verdict() ok",
    "clear_tray.py": "took 3 parts",
    "comparing.py": "end-to-end",
    "custom_controller.py": "succeeded",
    "learning.py": "predicted success",
    "nested_schema.py": "took second.lifted() ok",
}
PAGES = [
    page
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    if "```python" in page.read_text()
]


@pytest.mark.parametrize("example", EXPECTED)
def test_an_example_runs(example, capsys):
    runpy.run_path(str(ROOT / "examples" / example), run_name="__main__")
    assert EXPECTED[example] in capsys.readouterr().out


def test_the_other_examples_need_robosuite_or_a_robots_address(monkeypatch):
    others = {path.name for path in ROOT.glob("examples/*.py")} - EXPECTED.keys()
    assert others == {"real_robot.py", "robosuite_stack.py"}
    monkeypatch.setenv("FRANKA_ADDRESS", "127.0.0.1")
    monkeypatch.setenv("DRY_RUN", "1")
    task = runpy.run_path(str(ROOT / "examples" / "real_robot.py"))["task"]
    assert task.describe()["name"] == "hardware (dry run)"


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_the_code_of_a_page_runs(page, capsys):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    exec(compile("\n".join(blocks), page.name, "exec"), {"__name__": "__main__"})
    assert capsys.readouterr().out
