import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXPECTED = {
    "authoring.py": "verdict() ok",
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


@pytest.mark.parametrize("example", sorted(path.name for path in ROOT.glob("examples/*.py")))
def test_an_example_runs(example, capsys):
    runpy.run_path(str(ROOT / "examples" / example), run_name="__main__")
    assert EXPECTED[example] in capsys.readouterr().out


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_the_code_of_a_page_runs(page, capsys):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    exec(compile("\n".join(blocks), page.name, "exec"), {"__name__": "__main__"})
    assert capsys.readouterr().out
