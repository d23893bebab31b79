"""One project with each registration macro, each build setting and a reused op."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from generator.commands import main
from tests.support import toy_device
from tests.support.extensions import UNOPTIMIZED, needs_paddle
from tests.support.projects import ROOT, python, run

pytestmark = needs_paddle

PROJECT = Path(__file__).with_name("authored")
OWN_VALUE = 234  # 200 from a flag, 30 from a header and 4 from a library
CALLS = """
import json, paddle, generated

def outcome(function, place, value):
    try:
        return function(paddle.to_tensor([value], place=place)).item()
    except Exception as error:
        return str(error)

print(json.dumps({
    f"{module.__name__}.{name} {place}": outcome(getattr(module, name), place, value)
    for module in (paddle, generated)
    for name in generated.__all__ if hasattr(module, name)
    for place in ("cpu", "toy:0")
    for value in [-2.0 if name == "leaky" else 0.25]
}))
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    root = tmp_path_factory.mktemp("authored")
    project = shutil.copytree(PROJECT, root / "project")
    library = project / "lib"
    library.mkdir()
    (library / "helper.c").write_text("int FromLibrary(void) { return 4; }")
    run("gcc", "-c", "-fPIC", "helper.c", cwd=library)
    run("ar", "rc", "libhelper.a", "helper.o", cwd=library)
    assert main(["generate", str(project)]) == 0
    variables = {"PADDLE_EXTENSION_DIR": str(root / "builds"), **UNOPTIMIZED}
    done = python("-c", CALLS, cwd=project, **variables, **toy_device.environment())
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        *((name, "cpu") for name in ("exp", "floor", "ceil", "abs", "sqrt", "sign")),
        ("square", "cpu"),
        *((name, "toy:0") for name in ("square", "sin", "tanh")),
    ],
)
def test_our_op_uses_our_kernel_and_paddles_op_keeps_its_own(outcomes, name, place):
    assert outcomes[f"generated.{name} {place}"] == OWN_VALUE
    expected = getattr(np, name)(0.25)
    assert outcomes[f"paddle.{name} {place}"] == pytest.approx(expected)


@pytest.mark.parametrize("op", ["only", "cos"])
def test_an_op_that_needs_cuda_fails_only_when_called(outcomes, op):
    message = f"`{op}` is defined in a .cu source, and this Paddle has no CUDA."
    assert message in outcomes[f"generated.{op} cpu"]


def test_an_existing_custom_op_is_reused_as_the_guide_shows(outcomes):
    assert outcomes["generated.leaky cpu"] == pytest.approx(-0.2)
    guide = (ROOT / "docs/guides/custom-ops.md").read_text()
    assert (PROJECT / "csrc/leaky.cc").read_text() in guide
