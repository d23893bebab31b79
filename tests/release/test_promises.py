"""What each release offered, and what users stored with it, keeps working."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

from generator.model.types import DATA_TYPES
from generator.targets.python import render
from phi_sim.registry.ops import FORMAT_VERSION
from phi_sim.values.dtypes import CODE_OF_DTYPE, UNDEFINED_CODE
from tests.release.surface import surface
from tests.support.projects import opgen, python

HERE = Path(__file__).parent


def takes_all_of(now, then):
    """Whether each call that fitted the parameters `then` fits those of `now`."""
    (positional, keywords), (old_positional, old_keywords) = split(now), split(then)
    added = positional[len(old_positional) :] + list(keywords - old_keywords)
    return (
        positional[: len(old_positional)] == old_positional
        and old_keywords <= keywords
        and all("=" in parameter or "*" in parameter for parameter in added)
    )


def split(parameters):
    positional, _, keywords = f"{parameters}, ".partition("*, ")
    return list(filter(None, positional.split(", "))), set(keywords.split(", ")[:-1])


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        ("x, y=1, z=2, *, b=3, a=1", True),
        ("x, y=1, *, a=1, b", False),
        ("x, y=2, *, a=1", False),
        ("x, z=1, *, a=1", False),
        ("x, *, y=1, a=1", False),
        ("x, y=1", False),
    ],
)
def test_the_comparison_of_parameters(now, fits):
    assert takes_all_of(now, "x, y=1, *, a=1") == fits


@pytest.mark.parametrize("release", ["dadce57", "8b688be"])
def test_the_public_api_and_the_flags_include_those_of_a_release(release):
    then = json.loads((HERE / f"surface-{release}.json").read_text(encoding="utf-8"))
    now = surface()
    assert sorted(then.keys() - now.keys()) == []
    changed = {
        name: (old, now[name])
        for name, old in then.items()
        if old is not None and not takes_all_of(now[name], old)
    }
    assert changed == {}


def test_a_package_of_dadce57_runs_unchanged(tmp_path):
    project = shutil.copytree(HERE / "python_dadce57", tmp_path / "project")
    assert "format_version=1" in (project / "generated/_registry.py").read_text()
    assert python("use.py", cwd=project).stdout.splitlines() == [
        "[2.0, 8.0] [2.773, 11.09]",
        "[9.0]",
        "[6.0, 5.0, 6.0, 5.0] [5.0, 6.0]",
    ]


def test_a_project_of_8b688be_runs_unchanged_and_after_regenerating(tmp_path):
    project = shutil.copytree(HERE / "python_8b688be", tmp_path / "project")
    expected = ["[0.909, -0.757] [-0.832, -1.307]", "[8.0] [2.0]", "float64 [3.0]"]
    assert python("use.py", cwd=project).stdout.splitlines() == expected
    opgen("generate", cwd=project)
    assert python("use.py", cwd=project).stdout.splitlines() == expected
    assert "3 of 3 ops passed" in opgen("test", cwd=project).stdout


def test_tensors_that_the_release_pickled_load():
    dense, nested = pickle.loads((HERE / "tensors-dadce57.pickle").read_bytes())
    assert (dense.tolist(), dense.stop_gradient) == ([1.5], False)
    assert nested.tolist() == [[1], [2, 3]]


def test_the_generator_and_the_runtime_spell_their_codes_alike():
    assert render.FORMAT_VERSION == FORMAT_VERSION
    ours = {dtype.name.upper(): code for dtype, code in CODE_OF_DTYPE.items()}
    theirs = {name: code for name, code in DATA_TYPES.items() if "FLOAT8" not in name}
    assert theirs == ours | {"UNDEFINED": UNDEFINED_CODE}
