import os
import sys

import pytest

from tests.support.projects import opgen, python
from tests.support.specs import generated, op, spec, write

# In processes of their own, as pytest's has the runtime's threads.
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2,
    reason="needs two cores",
)
MANY = "".join(op(f"f{number}") for number in range(250))


@pytest.mark.parametrize(
    ("work", "printed"),
    [("os.getpid() != here", "True"), ("os.getpid() == here or 1 / 0", "True")],
    ids=["runs elsewhere", "runs again here if it fails there"],
)
def test_start(tmp_path, work, printed):
    script = (
        "import os; from generator.background import start; here = os.getpid();"
        f" print(start(lambda: {work})())"
    )
    assert python("-c", script, cwd=tmp_path).stdout.strip() == printed


def test_a_large_spec_gives_the_same_code_and_warnings(tmp_path):
    files = spec(MANY, "- op : f1\n  inputs : {z : Z}\n")
    assert (
        "warning[unused-compat]" in opgen("generate", cwd=write(tmp_path, files)).stderr
    )
    written = {
        path.name: path.read_text() for path in (tmp_path / "generated").iterdir()
    }
    assert written == generated(files)


def test_a_draft_of_a_broken_spec_is_neither_written_nor_blamed(tmp_path):
    broken = op("g").replace("  infer_meta : {func : FInferMeta}\n", "")
    write(tmp_path, spec(MANY + broken))
    done = opgen("generate", "--target", "cpp", cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert "error[missing-key]" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "generated").exists()
