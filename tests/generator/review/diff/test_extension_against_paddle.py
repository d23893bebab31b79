"""Each extension verdict, compared with what Paddle does with an older model."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from generator.project import load
from tests.support.comparing import compared, saved
from tests.support.extensions import needs_paddle
from tests.support.specs import spec, write

pytestmark = needs_paddle


def entry(args, kernel="abs", param="x", more="", meta="Unchanged", output="out"):
    """An op `f` that runs one of Paddle's kernels."""
    outputs = ", ".join(f"Tensor({name})" for name in output.split())
    return (
        f"- op : f\n  args : ({args})\n  output : {outputs}\n"
        f"  infer_meta : {{func : {meta}InferMeta, param : [{param.split(',')[0]}]}}\n"
        f"  kernel : {{func : {kernel}, param : [{param}]}}\n  {more}\n"
    )


def leaky(attribute, name="a"):
    return entry(f"Tensor x, {attribute}", "leaky_relu", f"x, {name}")


PLAIN = entry("Tensor x")
REMOVED = PLAIN.replace(": f\n", ": other\n").replace("abs", "exp")
IN_PLACE = entry("Tensor x", more="inplace : (x -> out)")
WITH_INT = entry("Tensor x, int a = 1")
WITH_SCALAR = entry("Tensor x, Scalar a = 1")
WITH_Y = entry("Tensor x, Tensor y", more="optional : y")
X_AND_Y = entry("Tensor x, Tensor y")
SUBTRACT = entry("Tensor x, Tensor y", "subtract", "x, y")
LEAKY = leaky("double a = 0.5")
VALUES = entry("Tensor x", "eigvals", meta="Eigvals")
VALUES_AND_VECTORS = entry("Tensor x", "eig", meta="Eig", output="out vectors")

# The old entry, the tensors that the model passes, the new entry, and what Paddle does.
CASES = {
    "attribute-added": (PLAIN, "x", WITH_INT, "fails"),
    "attribute-removed": (WITH_INT, "x", PLAIN, "is right"),
    "attribute-renamed": (LEAKY, "x", leaky("double b = 0.5", "b"), "fails"),
    "attribute-type-changed, int": (
        WITH_INT,
        "x",
        entry("Tensor x, int64_t a = 1"),
        "fails",
    ),
    "attribute-type-changed, float": (
        entry("Tensor x, float a = 0.5"),
        "x",
        LEAKY,
        "fails",
    ),
    "attribute-type-changed, text": (
        entry('Tensor x, str a = "half"'),
        "x",
        LEAKY,
        "is wrong",
    ),
    "default-changed": (LEAKY, "x", leaky("double a = 0.1"), "is right"),
    "input-added": (PLAIN, "x", WITH_Y, "fails"),
    "input-added, Scalar": (entry("Tensor x, double a = 1"), "x", WITH_SCALAR, "fails"),
    "input-removed": (WITH_Y, "x y", PLAIN, "fails"),
    "input-removed, absent": (WITH_Y, "x None", PLAIN, "fails"),
    "input-removed, Scalar": (WITH_SCALAR, "x", PLAIN, "fails"),
    "input-renamed": (PLAIN, "x", entry("Tensor y", param="y"), "is right"),
    "inputs-reordered": (X_AND_Y, "x y", entry("Tensor y, Tensor x"), "is wrong"),
    "became-optional": (X_AND_Y, "x y", WITH_Y, "is right"),
    "became-required": (WITH_Y, "x None", SUBTRACT, "fails"),
    "duplicable-changed": (
        entry("Tensor x, Tensor[] y"),
        "x [x]",
        SUBTRACT,
        "is wrong",
    ),
    "output-added": (VALUES, "x", VALUES_AND_VECTORS, "fails"),
    "output-removed": (VALUES_AND_VECTORS, "x", VALUES, "fails"),
    "output-renamed": (PLAIN, "x", entry("Tensor x", output="result"), "is right"),
    "op-added": (PLAIN, "x", IN_PLACE, "is right"),
    "op-removed": (PLAIN, "x", REMOVED, "fails"),
}
ENTRIES = list(dict.fromkeys(form for case in CASES.values() for form in case[::2]))


def function_of(form):
    return f"f{ENTRIES.index(form)}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With each case's model, and its results before and after the change."""
    ops = "".join(form.replace(": f\n", f": {function_of(form)}\n") for form in ENTRIES)
    folder = write(tmp_path_factory.mktemp("extension"), spec(ops))
    load(folder, target="extension").generate().write()
    calls = {
        name: (function_of(old), tensors.split(), function_of(new))
        for name, (old, tensors, new, _) in CASES.items()
    }
    runner = Path(__file__).with_name("extension_runner.py")
    environment = {"PADDLE_EXTENSION_DIR": str(folder / "built"), **os.environ}
    subprocess.run(
        [sys.executable, runner, json.dumps(calls)],
        cwd=folder,
        env=environment | {"PYTHONPATH": str(folder)},
        check=True,
        capture_output=True,
    )
    return folder


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_is_what_paddle_does(folder, tmp_path, name):
    old, _, new, known = CASES[name]
    right, results = (folder / f"{name}.{side}.results" for side in ("old", "new"))
    outcome = "fails"
    if results.exists():
        outcome = "is right" if results.read_text() == right.read_text() else "is wrong"
    assert right.exists()
    assert outcome == known

    comparison = compared(spec(old), spec(new), "extension")
    assert name.partition(",")[0] in [change.code for change in comparison.changes]
    assert comparison.is_breaking == (outcome != "is right")
    model = (folder / f"{name}.old.json").read_text()
    models = saved(tmp_path, {"m.json": re.sub(r"opgen_f\d+", "opgen_f", model)})
    for_model = compared(spec(old), spec(new), target="extension", models=models)
    assert for_model.is_breaking == (outcome != "is right")
