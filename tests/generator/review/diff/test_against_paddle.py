"""Each PIR verdict and patch, compared with what Paddle does with an older model.

The new spec has ops as the installed Paddle does. A case gives one of them an older
form, and edits a saved model into what that older Paddle would have written.
"""

import copy
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from generator.evidence.saved_models import read_models
from tests.support.comparing import compared
from tests.support.specs import edited, op, spec, write

pytestmark = pytest.mark.skipif(
    not (importlib.util.find_spec("paddle") and shutil.which("g++")),
    reason="needs g++, and paddle from the peers extra",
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
    + op("pow", "Tensor x, Scalar y = 2")
    + op("flip", "Tensor x, int[] axis = {0, 1}")
    + op("argsort", "Tensor x, bool descending = true", "Tensor(out), Tensor(indices)")
    + op("softplus", "Tensor x, double beta, double threshold = INFINITY")
    + op("pool2d", 'Tensor x, int64_t[] strides, str pooling_type = "avg"'),
    "- op : scale\n  scalar : {scale : {tensor_name : ScaleTensor}}\n"
    "- op : kthvalue\n  attrs : {k : rank}\n",
)


def older(*edits):
    return edited(*edits, files=TODAY)


def attr(op, name):
    return next(stored for stored in op["A"] if stored["N"] == name)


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


def without(name):
    return lambda op: op["A"].remove(attr(op, name))


def strides_as_int32(op):
    for item in attr(op, "strides")["AT"]["D"]:
        item["#"] = "0.a_i32"


def without_first_output(op):
    op["O"].pop(0)
    for flags in op["OA"]:
        flags["AT"]["D"].pop(0)


def with_three_more_parts(op):
    op["I"] = [op["I"][1], *op["I"], op["I"][0]]
    op["A"].append(stored("axis", "0.a_i32", -1))


# Each kind of action that diff prints: the old spec, the op to edit, and the edit.
PATCHED = {
    "modify_name": CASES["op-renamed"][:3],
    "modify_attr_name": CASES["attribute-renamed"][:3],
    "modify_attr, float": CASES["attribute-type-changed, float"][:3],
    "modify_attr, int": CASES["attribute-type-changed, int"][:3],
    "modify_attr, int to double": (
        older("ops", "double beta", "int beta"),
        "softplus",
        lambda op: attr(op, "beta").update(stored("beta", "0.a_i32", 2)),
    ),
    "modify_attr, renamed too": (
        older("ops", "int64_t k", "int rank", "op_compat", "k : rank", "rank : rank"),
        "kthvalue",
        lambda op: attr(op, "k").update(stored("rank", "0.a_i32", 2)),
    ),
    "modify_attr, list": (
        older("ops", "int64_t[] strides", "int[] strides"),
        "pool2d",
        strides_as_int32,
    ),
    "add_attr, int": (older("ops", ", int axis = -1", ""), "kthvalue", without("axis")),
    "add_attr, infinity": (
        older("ops", ", double threshold = INFINITY", ""),
        "softplus",
        without("threshold"),
    ),
    "add_attr, bool": (
        older("ops", ", bool descending = true", ""),
        "argsort",
        without("descending"),
    ),
    "add_attr, str": (
        older("ops", ', str pooling_type = "avg"', ""),
        "pool2d",
        without("pooling_type"),
    ),
    "add_attr, list": (
        older("ops", ", int[] axis = {0, 1}", ""),
        "flip",
        without("axis"),
    ),
    "add_attr, Scalar": (older("ops", ", Scalar y = 2", ""), "pow", without("y")),
    "add_output": (
        older("ops", "true)\n  output : Tensor(out), ", "true)\n  output : "),
        "argsort",
        without_first_output,
    ),
    "delete_input, delete_attr": (
        older("ops", "x, Tensor y", "a, Tensor x, Tensor y, Tensor b, int axis"),
        "subtract",
        with_three_more_parts,
    ),
}
PATCHED["earlier file"] = PATCHED["add_attr, list"]
PATCHED["no default"] = (older("ops", ", double beta", ""), "softplus", without("beta"))
EARLIER = """\
op_patches:
  - {op_name : pd_op.flip, actions : [{action : delete_attr, object : unused}]}
"""


def printed_patch(old):
    (patch,) = [c.entry for c in compared(old, TODAY, "pir").changes if c.entry]
    return patch


def in_paddle(*words, **environment):
    runner = Path(__file__).with_name("paddle_runner.py")
    command = [sys.executable, runner, *words]
    subprocess.run(
        command, env=os.environ | environment, check=True, capture_output=True
    )


def edited_model(today, edited_op, edit):
    model = copy.deepcopy(today)
    ops = model["program"]["regions"][0]["blocks"][0]["ops"]
    edit(next(op for op in ops if op["#"] == f"1.{edited_op}"))
    return model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With each case's model, and its results if it ran."""
    folder = tmp_path_factory.mktemp("models")
    in_paddle("save", folder / "today")
    today = json.loads((folder / "today.json").read_text())
    for name, (_, edited_op, edit, _) in CASES.items():
        model = edited_model(today, edited_op, edit)
        (folder / f"{name}.json").write_text(json.dumps(model))
    for name, (old, edited_op, edit) in PATCHED.items():
        model = edited_model(today, edited_op, edit)
        model["base_code"]["version"] = 1  # so that it needs the patch files
        (folder / f"{name}.json").write_text(json.dumps(model))
        write(folder / name, {"2.yaml": printed_patch(old)})
    write(folder / "earlier file", {"1.yaml": EARLIER})
    source, library = Path(__file__).with_name("patch_folder.cc"), folder / "patch.so"
    subprocess.run(["g++", "-shared", "-fPIC", source, "-o", library], check=True)
    prefixes = (folder / name for name in ("today", *CASES, *PATCHED))
    in_paddle("run", *prefixes, LD_PRELOAD=str(library))
    return folder


def outcome_of(folder, name):
    right, results = (folder / "today.results").read_text(), folder / f"{name}.results"
    if not results.exists():
        return "fails"
    return "is right" if results.read_text() == right else "is wrong"


@pytest.mark.parametrize("name", list(PATCHED)[:-2])
def test_the_printed_patch_repairs_the_model(folder, name):
    assert f"action : {name.partition(',')[0]}," in printed_patch(PATCHED[name][0])
    assert outcome_of(folder, name) == "is right"


def test_paddle_drops_an_entry_whose_op_is_in_an_earlier_file(folder):
    assert outcome_of(folder, "earlier file") == "fails"


def test_paddle_rejects_an_entry_whose_value_was_not_filled_in(folder):
    assert outcome_of(folder, "no default") == "fails"


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_is_what_paddle_does(folder, name):
    old, *_, known = CASES[name]
    outcome = outcome_of(folder, name)
    assert outcome == known

    comparison = compared(old, TODAY, "pir")
    assert name.partition(",")[0] in [change.code for change in comparison.changes]
    assert comparison.is_breaking == (outcome != "is right")
    models = read_models([folder / f"{name}.json"]).models
    assert compared(old, TODAY, models=models).is_breaking == (outcome != "is right")


@pytest.mark.parametrize("name", [name for name in CASES if "reordered" not in name])
def test_a_model_from_after_the_change_does_not_break(folder, name):
    """The file cannot tell in which order it has its inputs."""
    models = read_models([folder / "today.json"]).models
    assert not compared(CASES[name][0], TODAY, models=models).is_breaking
