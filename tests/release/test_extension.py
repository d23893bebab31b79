"""A package of extension format 1, and a model that was saved with it, keep working.

extension_1/generated.tar.xz is the package as that release generated it.
"""

import json
import shutil
from pathlib import Path

import pytest

from generator.commands import main
from tests.support.extensions import UNOPTIMIZED, needs_paddle
from tests.support.projects import python

pytestmark = needs_paddle

ATTRIBUTES = [1, -3, 2**40, 0.5, 0.1, 3, 1, 1, 1, 1, 7, -(2**41), 0.25, 1e-300, 2, 2.5]
OUTPUTS = [[7.5, 7.5, 1, 2], [1, 2, 1, 2], [5, 10], ATTRIBUTES]
GRADIENT = [3, 3]


@pytest.mark.parametrize("regenerate", [False, True], ids=["as-stored", "regenerated"])
def test_the_package_runs_and_loads_the_saved_model(tmp_path, regenerate):
    project = shutil.copytree(Path(__file__).with_name("extension_1"), tmp_path / "ops")
    shutil.unpack_archive(project / "generated.tar.xz", project)
    if regenerate:
        assert main(["generate", str(project)]) == 0
        assert main(["generate", str(project), "--check"]) == 0
    builds = {"PADDLE_EXTENSION_DIR": str(tmp_path / "builds"), **UNOPTIMIZED}
    printed = python("use.py", cwd=project, **builds).stdout
    assert json.loads(printed) == {
        "eager": [*OUTPUTS, GRADIENT],
        "loaded": [*OUTPUTS, GRADIENT],
        "served": OUTPUTS,
    }
