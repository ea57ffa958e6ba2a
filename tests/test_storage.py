import json
from pathlib import Path

import numpy as np
import pytest

from actionschema import StorageError, storage


def test_a_line_cut_short_is_ignored_and_the_rest_are_kept():
    path = Path("rows.jsonl")
    storage.write_lines(path, [{"a": 1}, {"a": 2}])
    path.write_bytes(path.read_bytes() + b'{"a": ')
    assert storage.read_lines(path) == [{"a": 1}, {"a": 2}]


def test_a_truncated_foreign_or_newer_file_is_refused_by_name():
    path = Path("weights.safetensors")
    storage.write_arrays(path, "policy", {"w": np.ones(100)}, {})
    with pytest.raises(
        StorageError, match=r"weights\.safetensors holds a policy, not a checkpoint"
    ):
        storage.read_arrays(path, "checkpoint")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(StorageError, match=r"weights\.safetensors is damaged"):
        storage.read_arrays(path, "policy")
    Path("run.json").write_text(json.dumps({"kind": "run", "format": 99}))
    with pytest.raises(StorageError, match=r"run\.json has format 99.*Upgrade"):
        storage.read_document(Path("run.json"))


def test_a_folder_takes_one_run_and_one_writer():
    folder = Path("run")
    with storage.claim_run(folder, "run", {"task": {"mass": 1}}):
        second = storage.claim_run(folder, "run", {"task": {"mass": 1}})
        with pytest.raises(StorageError, match="Another process"), second:
            pass
    changed = storage.claim_run(folder, "run", {"task": {"mass": 2}})
    with pytest.raises(StorageError, match=r"task\.mass was 1 and is now 2"), changed:
        pass


def test_a_folder_of_other_files_is_left_alone():
    Path("notes").mkdir()
    Path("notes/todo.txt").write_text("keep")
    with (
        pytest.raises(StorageError, match="other files"),
        storage.claim_run(Path("notes"), "run", {}),
    ):
        pass
    assert [path.name for path in Path("notes").iterdir()] == ["todo.txt"]


def test_the_default_folder_is_reused_only_by_the_same_run():
    with storage.claim_run(
        storage.default_folder("../a b", "run", {"seed": 0}), "run", {"seed": 0}
    ):
        pass
    assert storage.default_folder("../a b", "run", {"seed": 0}) == Path("runs/a-b")
    assert storage.default_folder("../a b", "run", {"seed": 1}) == Path("runs/a-b-2")
