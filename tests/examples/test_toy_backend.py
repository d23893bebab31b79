import re

import pytest

from tests.support.projects import ROOT, Environment, run

SCRIPT = """
import numpy as np, phi_sim

phi_sim.set_device("toy")
print(phi_sim.tile(np.float32([[1, 2]]), [2, 2]).tolist())
nested = phi_sim.nested_tensor([[1], [2, 3]], "float16")
print(phi_sim.to_padded_tensor(nested, 9).tolist())
print(phi_sim.add(1, 2).item())
with phi_sim.device_guard("toy", strict=True):
    phi_sim.add(1, 2)
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("venv"))
    environment.see(ROOT)
    environment.pip("install", ROOT / "examples/toy_backend")
    return environment.python


def test_it_runs_its_kernels_and_falls_back_unless_strict(python, tmp_path):
    done = run(python, "-c", SCRIPT, cwd=tmp_path, check=False, PHI_SIM_LOG="debug")
    assert done.stdout.splitlines() == [
        "[[1.0, 2.0, 1.0, 2.0], [1.0, 2.0, 1.0, 2.0]]",
        "[[1.0, 9.0], [2.0, 3.0]]",
        "3",
    ]
    assert "kernel tile (toy, any, float32)" in done.stderr
    assert "kernel to_padded_tensor (toy, any, float16)" in done.stderr
    assert "fallback to kernel add (cpu, any, int64)" in done.stderr
    assert "MissingImplementationError: add:" in done.stderr


def test_opgen_lists_and_checks_it(python, tmp_path):
    table = run(python, "-m", "generator", "kernels", cwd=tmp_path).stdout
    assert re.search(r"^tile +toy +int32 float16 float32$", table, re.MULTILINE)
    ops = ["--op", "tile", "--op", "to_padded_tensor"]
    done = run(python, "-m", "generator", "test", *ops, cwd=ROOT)
    assert done.stdout.endswith("2 of 2 ops passed\n")
