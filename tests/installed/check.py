"""What `.ci/installs` checks of an installed package, once its demo has run."""

import json
import os
import sys
from pathlib import Path

import nbformat
import numpy as np
from nbclient import NotebookClient

import actionschema as asc
from actionschema.policies.policy import shipped_policies

CELLS = [
    """
import multiprocessing
multiprocessing.set_start_method("spawn")
import actionschema as asc

@asc.action
def guess(world, x):
    return asc.Outcome(x > world, x - world)

schema = asc.Schema("mine", asc.Step("guessed", guess(asc.Range(0, 1))))
task = asc.Task(lambda rng: rng.uniform(0.4, 0.6))
""",
    """
result = asc.compare(task, {"mine": schema}, 10, seeds=2, trials=15, workers=2)
assert result.methods["mine"].success == 1
result
""",
    """
policy = asc.train("occluded-grasp", 1600)
assert asc.evaluate(policy, "occluded-grasp", 1).episodes == 1
""",
]

package = Path(asc.__file__).parent
assert package.is_relative_to(Path.cwd() / "environment")
assert not os.access(package, os.W_OK)
assert (package / "py.typed").exists()
assert shipped_policies() == ["front-grasps", "mixed", "occluded-grasp", "side-grasps"]

demo = json.loads(Path("demo.json").read_text())
assert demo["methods"]["learned schema"]["success"] >= 0.85
assert demo["methods"]["end-to-end SAC"]["success"] >= 0.85
assert "Success against cost" in Path(demo["report"]).read_text()

notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
NotebookClient(notebook, timeout=300, kernel_name="python3").execute()
assert "mine" in notebook.cells[1].outputs[-1].data["text/plain"]
print(f"Installed and working on Python {sys.version.split()[0]} with NumPy {np.__version__}.")
