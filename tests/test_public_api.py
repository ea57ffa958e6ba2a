import re
from pathlib import Path

import gymnasium
import pytest

import actionschema as asc


def test_every_public_name_loads():
    assert len(asc.__all__) < 40
    assert all(getattr(asc, name) for name in asc.__all__)
    with pytest.raises(AttributeError):
        _ = asc.Schemas


def test_importing_registers_the_environments():
    assert {"actionschema/OccludedGrasp-v0", "actionschema/Mixed-v0"} <= gymnasium.registry.keys()


def test_the_manual_lists_every_public_name():
    page = (Path(__file__).parents[1] / "docs" / "api.md").read_text()
    assert set(asc.__all__) <= set(re.findall(r"`(\w+)", page))
