"""Each PIR verdict, held to what Paddle does with a model from before the change.

The new spec has ops as the installed Paddle does. A case gives one of them an older
form, and edits a saved model into what that older Paddle would have written.
"""

import copy
import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest

from generator.evidence.saved_models import read_models
from tests.support.comparing import compared
from tests.support.specs import edited, op, spec

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("paddle"), reason="needs paddle, from the peers extra"
)

TODAY = spec(
    op("subtract", "Tensor x, Tensor y")
    + op("leaky_relu", "Tensor x, double negative_slope = 0.02")
    + op(
        "layer_norm",
        "Tensor x, Tensor scale, Tensor bias, float epsilon, int begin_norm_axis",
        "Tensor(out), Tensor(mean), Tensor(variance)",
        "optional : scale, bias",
    )
    + op(
        "kthvalue",
        "Tensor x, int64_t k = 1, int axis = -1, bool keepdim = false",
        "Tensor(out), Tensor(indices)",
    )
    + op("scale", "Tensor x, Scalar scale, Scalar bias, bool bias_after_scale")
    + op("pow", "Tensor x, Scalar y"),
    "- op : scale\n  scalar : {scale : {tensor_name : ScaleTensor}}\n",
)


def older(*edits):
    return edited(*edits, files=TODAY)


def attr(op, name):
    return next(each for each in op["A"] if each["N"] == name)


def stored(name, type, value):
    return {"N": name, "AT": {"#": type, "D": value}}


def scale_as_attribute(op):
    op["I"].pop()
    op["A"].append(stored("scale", "0.a_f32", 2.0))


def second_output(op):
    op["O"].append(op["O"][0] | {"%": 999})


def untouched(op):
    pass


# The old spec, the op to edit, the edit, and what Paddle is known to do.
CASES = {
    "op-removed": (
        older("ops", "", op("gone", "Tensor x, Tensor z")),
        "subtract",
        lambda op: op.update({"#": "1.gone"}),
        "fails",
    ),
    "op-renamed": (
        older("ops", "op : subtract", "op : minus"),
        "subtract",
        lambda op: op.update({"#": "1.minus"}),
        "fails",
    ),
    "attribute-added": (
        older("ops", ", double negative_slope = 0.02", ""),
        "leaky_relu",
        lambda op: op["A"].remove(attr(op, "negative_slope")),
        "fails",
    ),
    "attribute-renamed": (
        older("ops", "negative_slope", "alpha"),
        "leaky_relu",
        lambda op: attr(op, "negative_slope").update(N="alpha"),
        "fails",
    ),
    "attribute-type-changed, float": (
        older("ops", "double negative_slope", "float negative_slope"),
        "leaky_relu",
        lambda op: attr(op, "negative_slope")["AT"].update({"#": "0.a_f32"}),
        "fails",
    ),
    "attribute-type-changed, int": (
        older("ops", "int64_t k", "int k"),
        "kthvalue",
        lambda op: attr(op, "k")["AT"].update({"#": "0.a_i32"}),
        "fails",
    ),
    "input-added": (
        older("ops", "Tensor bias, ", "", "ops", "scale, bias\n", "scale\n"),
        "layer_norm",
        lambda op: op["I"].pop(),
        "fails",
    ),
    "input-removed": (
        older("ops", "Tensor x, Tensor y", "Tensor x, Tensor y, Tensor z"),
        "subtract",
        lambda op: op["I"].append(op["I"][0]),
        "fails",
    ),
    "output-added": (
        older("ops", ", Tensor(variance)", ""),
        "layer_norm",
        lambda op: op["O"].pop(),
        "fails",
    ),
    "output-removed": (
        older("ops", "Tensor(out)", "Tensor(out), Tensor(more)"),
        "subtract",
        second_output,
        "fails",
    ),
    "attribute-became-input": (
        older("op_compat", "tensor_name : ScaleTensor", "data_type : float"),
        "scale",
        scale_as_attribute,
        "fails",
    ),
    "input-became-attribute": (
        older(
            "ops",
            "Tensor x, double negative_slope = 0.02",
            "Tensor x, Tensor negative_slope",
        ),
        "leaky_relu",
        lambda op: op.update(A=[], I=op["I"] * 2),
        "fails",
    ),
    "became-required": (
        older("ops", "func : subtract\n", "func : subtract\n  optional : y\n"),
        "subtract",
        lambda op: op["I"][1].update({"%": 0}),
        "fails",
    ),
    "inputs-reordered": (
        older("ops", "Tensor x, Tensor y", "Tensor y, Tensor x"),
        "subtract",
        lambda op: op["I"].reverse(),
        "is wrong",
    ),
    "attribute-removed": (
        older("ops", "Tensor x, Tensor y", "Tensor x, Tensor y, int axis"),
        "subtract",
        lambda op: op["A"].append(stored("axis", "0.a_i32", -1)),
        "is right",
    ),
    "attribute-became-scalar": (
        older("ops", "Scalar y", "int y"),
        "pow",
        lambda op: attr(op, "y").update(stored("y", "0.a_i32", 2)),
        "is right",
    ),
    "default-changed": (
        older("ops", "0.02", "0.5"),
        "leaky_relu",
        untouched,
        "is right",
    ),
    "input-renamed": (
        older("ops", "Tensor y", "Tensor b"),
        "subtract",
        untouched,
        "is right",
    ),
    "output-renamed": (
        older("ops", "(out)", "(res)"),
        "subtract",
        untouched,
        "is right",
    ),
}


def in_paddle(*words):
    runner = Path(__file__).with_name("paddle_runner.py")
    subprocess.run([sys.executable, runner, *words], check=True, capture_output=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With each case's model, and its results if it ran."""
    folder = tmp_path_factory.mktemp("models")
    in_paddle("save", folder / "today")
    today = json.loads((folder / "today.json").read_text())
    for name, (_, edited_op, edit, _) in CASES.items():
        model = copy.deepcopy(today)
        ops = model["program"]["regions"][0]["blocks"][0]["ops"]
        edit(next(each for each in ops if each["#"] == f"1.{edited_op}"))
        (folder / f"{name}.json").write_text(json.dumps(model))
    in_paddle("run", *(folder / name for name in ("today", *CASES)))
    return folder


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_is_what_paddle_does(folder, name):
    old, *_, known = CASES[name]
    right, results = (folder / "today.results").read_text(), folder / f"{name}.results"
    outcome = "fails"
    if results.exists():
        outcome = "is right" if results.read_text() == right else "is wrong"
    assert outcome == known

    comparison = compared(old, TODAY, "pir")
    assert name.partition(",")[0] in [each.code for each in comparison.changes]
    assert comparison.is_breaking == (outcome != "is right")
    models = read_models([folder / f"{name}.json"])
    assert compared(old, TODAY, models=models).is_breaking == (outcome != "is right")


@pytest.mark.parametrize("name", [name for name in CASES if "reordered" not in name])
def test_a_model_from_after_the_change_does_not_break(folder, name):
    """The file cannot tell in which order it has its inputs."""
    models = read_models([folder / "today.json"])
    assert not compared(CASES[name][0], TODAY, models=models).is_breaking
