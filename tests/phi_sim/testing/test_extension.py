"""C++ ops with planted faults and right ones, on the CPU and on a plug-in device."""

import json
import os
import shutil
from pathlib import Path

import pytest

from generator.commands import main
from tests.support import toy_device
from tests.support.extensions import UNOPTIMIZED, needs_paddle
from tests.support.projects import opgen, python

pytestmark = needs_paddle

PROJECT = Path(__file__).with_name("project")
FAULTY = {
    "reverse": ("in-place", "in place, out has 4 at [3], where 1 is expected"),
    "twice_unknown": (
        "infer-meta",
        "given x float64[-1], infer-meta gives float64[-2]",
    ),
    "twice_in_int": ("infer-meta", "A size may be held in a 32-bit integer"),
    "head_ignores_tensor": (
        "forms",
        "with count as a tensor, infer-meta gives float64[0] for out",
    ),
    "endless": ("runs", "timed out: a call did not return within 3 s"),
    "overrun": ("runs", "the process crashed"),
}
RIGHT = ["segment_max", "write_at"]
FAULTY_ON_DEVICE = {
    "cos": ("cos", "sample 1", "on toy: against float64 on the CPU, out has"),
    "sin": ("sin_grad", "sample 1", "the gradient of order 1 for x has"),
    "exp": ("exp", "shrunk", "on toy: against float32 on the CPU, out has 0"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(PROJECT, tmp_path_factory.mktemp("faulty") / "project")
    assert main(["generate", str(folder)]) == 0
    with pytest.MonkeyPatch.context() as patch:
        builds = os.environ.get("PADDLE_EXTENSION_DIR", str(folder.parent))
        for name, value in (UNOPTIMIZED | {"PADDLE_EXTENSION_DIR": builds}).items():
            patch.setenv(name, value)
        yield folder


def rows_of(project, ops, *words, **variables):
    words = *words, "--jobs=1", "--format=json", *(f"--op={op}" for op in ops)
    done = opgen("test", *words, cwd=project, check=False, **variables)
    assert done.returncode == 1 and done.stdout, done.stderr
    assert "Executor is Running" not in done.stderr
    return {row["op"]: row for row in json.loads(done.stdout)}


@pytest.fixture(scope="module")
def rows(project):
    return rows_of(project, [*FAULTY, *RIGHT], "--timeout=3")


@pytest.fixture(scope="module")
def device(project):
    return toy_device.environment(PROJECT / "toy_kernels.cc")


@pytest.fixture(scope="module")
def device_rows(project, device):
    ops = [*FAULTY_ON_DEVICE, "tanh", "reverse"]
    return rows_of(project, ops, "--device=toy", **device)


@pytest.mark.parametrize("op", FAULTY)
def test_a_planted_fault_is_caught(rows, op):
    (finding,), (check, message) = rows[op]["findings"], FAULTY[op]
    assert (rows[op]["status"], finding["check"]) == ("failed", check)
    assert message in finding["message"] and "recur" not in finding["message"]
    assert finding["sample"] == ("sample 2" if op == "endless" else "sample 1")
    assert f"ops.{op}" in finding["reproducer"]


def test_a_crash_beside_indices_is_a_warning_that_shows_the_input(rows):
    (finding,) = rows["segment_max"]["findings"]
    assert (rows["segment_max"]["status"], finding["severity"]) == ("ok", "warning")
    assert finding["check"] == "invalid-input" and "ids=int64" in finding["input"]


def test_an_index_keeps_its_dtype(rows):
    assert (rows["write_at"]["status"], rows["write_at"]["findings"]) == ("ok", [])


def test_a_random_op_passes_from_pytest(project):
    code = """
from phi_sim.testing import assert_op, load_project
assert_op(load_project("generated", samples=["samples"])["jitter"])
"""
    python("-c", code, cwd=project)


@pytest.mark.parametrize("op", FAULTY_ON_DEVICE)
def test_a_wrong_kernel_on_a_device_is_caught(device_rows, op):
    finding, (name, origin, message) = (
        device_rows[op]["findings"][0],
        FAULTY_ON_DEVICE[op],
    )
    assert (finding["op"], finding["check"]) == (name, "backends")
    assert finding["sample"].endswith(origin) and message in finding["message"]


def test_a_right_kernel_passes_and_a_fallback_does_not(device_rows):
    assert (device_rows["tanh"]["status"], device_rows["tanh"]["order"]) == ("ok", 1)
    assert device_rows["reverse"]["status"] == "untested"
    assert "no kernel on toy" in device_rows["reverse"]["findings"][0]["message"]


def test_a_reproducer_runs_on_the_device(device_rows, device, tmp_path):
    script = device_rows["exp"]["findings"][0]["reproducer"]
    done = python("-c", script, cwd=tmp_path, check=False, **device)
    assert "AssertionError" in done.stderr and len(script) < 1000
