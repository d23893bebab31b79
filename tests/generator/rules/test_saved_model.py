import json
import sys
from importlib.util import find_spec

import pytest

from generator.commands import main
from generator.project import load
from tests.support.cpp import registered
from tests.support.saved_models import FLOAT, INT, VAR, pir, pir_op, program, program_op
from tests.support.specs import ROOT, SHARED, grad, marked, needs_shared, op, write

F = op(args="Tensor x, Tensor mask, int k, float a = 1", more="optional : mask")
SPEC = {
    "ops.yaml": F + op("broken", more="optional : z"),
    "legacy/static_ops.yaml": "[]",
}
ATTRS = {"k": "0.a_i32", "a": "0.a_f32"}
ERROR, WARNING = ("model-mismatch", "error"), ("model-argument-ignored", "warning")


def check(folder, name, content, **options):
    write(folder, SPEC | {name: content})
    return load(folder).check(models=folder / name, **options)


def in_program(inputs=None, outputs=None, **attrs):
    return program_op("f", inputs or {"x": 1}, outputs or {"out": 1}, **attrs)


def test_a_model_that_fits_has_no_findings_whatever_the_spec_has(tmp_path):
    model = pir(
        pir_op("1.f", (1, 0), struct_name="0.a_str", **ATTRS), pir_op("1.fetch")
    )
    report = check(tmp_path, "m.json", model)
    assert report.findings == []
    assert report.summary[0].endswith("m.json: 1 of 2 ops compared with the spec")
    assert report.summary[1].endswith("hand-written or unknown): pd_op.fetch")
    assert (
        check(tmp_path, "m.pdmodel", program([in_program(k=INT, a=INT)])).findings == []
    )


@pytest.mark.parametrize(
    ("use", "kind", "message", "word"),
    [
        (pir_op("1.f", (1, 0), k="0.a_i32"), ERROR, "lacks the attribute `a`", "a"),
        (
            pir_op("1.f", (1, 0), k="0.a_i64", a="0.a_f32"),
            ERROR,
            "`k` as `int64_t`, but the entry needs `int`",
            "k",
        ),
        (
            pir_op("1.f", (1,), **ATTRS),
            ERROR,
            "1 input, but the entry has (x, mask)",
            "args",
        ),
        (pir_op("1.f", (0, 1), **ATTRS), ERROR, "lacks the required input `x`", "x"),
        (pir_op("1.f", (1, 0), **ATTRS) | {"O": []}, ERROR, "has 0 outputs", "output"),
        (pir_op("1.f", (1, 0), new="0.a_i32", **ATTRS), WARNING, "`new`", "f"),
    ],
)
def test_a_pir_op_that_contradicts_its_entry(tmp_path, use, kind, message, word):
    model = pir(use, pir_op("1.f", (1, 1), **ATTRS), use)
    (only,) = check(tmp_path, "m.json", model).findings
    assert (only.code, only.severity) == kind and marked(only.other) == word
    assert only.message.startswith("`pd_op.f` (2 uses)") and message in only.message


@pytest.mark.parametrize(
    ("use", "kind", "message"),
    [
        (in_program(), ERROR, "lacks the attribute `k`"),
        (in_program(k=FLOAT), ERROR, "has `k` as FLOAT, but the entry needs INT"),
        (in_program(k=VAR), ERROR, "has `k` as VAR"),
        (in_program({"mask": 1}, k=INT), ERROR, "lacks the required input `x`"),
        (in_program({"x": 2}, k=INT), ERROR, "has a list as the input `x`"),
        (in_program(None, {"out": 0}, k=INT), ERROR, "lacks the required output `out`"),
        (in_program({"x": 1, "y": 1}, k=INT), WARNING, "has the input `y`"),
    ],
)
def test_a_program_op_that_contradicts_its_entry(tmp_path, use, kind, message):
    (only,) = check(tmp_path, "m.pdmodel", program([use])).findings
    assert (only.code, only.severity) == kind and message in only.message


def test_a_model_with_no_op_of_the_spec_does_not_pass(tmp_path):
    (only,) = check(tmp_path, "m.json", pir(pir_op("1.other"))).findings
    assert (only.code, only.severity) == ("nothing-compared", "error")


def test_a_pir_model_against_a_spec_without_paddle_3_s_layout(tmp_path):
    write(tmp_path, {"ops.yaml": F, "m.json": pir(pir_op("1.f"))})
    (only,) = load(tmp_path).check(models=tmp_path / "m.json").findings
    assert only.code == "model-mismatch"


def test_a_grad_op_has_only_the_gradients_that_are_needed(tmp_path):
    backward = grad(
        "f (Tensor x, Tensor y, int k) -> Tensor(out)",
        "Tensor out_grad",
        "Tensor(x_grad), Tensor(y_grad)",
    )
    use = program_op("f_grad", {"out@GRAD": 1}, {"y@GRAD": 1}, k=INT)
    forward = op(args="Tensor x, Tensor y, int k", more="backward : f_grad")
    files = {
        "ops.yaml": forward,
        "backward.yaml": backward,
        "m.pdmodel": program([use]),
    }
    report = load(write(tmp_path, files)).check(models=tmp_path)
    assert report.findings == [] and "1 of 1 op compared" in report.summary[0]


@pytest.mark.parametrize(("patch", "errors"), [("0", 0), ("1", 1), ("2", 0)])
def test_an_op_that_a_later_patch_file_converts(tmp_path, patch, errors):
    spec = write(tmp_path / "paddle/phi/ops/yaml", {"ops.yaml": F + op("g")})
    patches = tmp_path / "paddle/fluid/pir/serialize_deserialize/patch"
    write(patches, {f"{patch}.yaml": "op_patches:\n  - op_name : pd_op.f\n"})
    write(tmp_path, {"m.json": pir(pir_op("1.f"), pir_op("1.g"))})
    report = load(spec).check(models=tmp_path / "m.json")
    assert len(report.findings) == errors
    assert report.summary[-1].endswith("converts it): pd_op.f") == (not errors)


@pytest.mark.parametrize("has_patches", [False, True])
def test_a_mismatch_names_the_patch_files_if_they_are_unknown(tmp_path, has_patches):
    spec = write(tmp_path / "paddle/phi/ops/yaml", {"ops.yaml": F + op("data")})
    if has_patches:
        write(tmp_path / "paddle/fluid/pir/serialize_deserialize/patch", {"1.yaml": ""})
    write(tmp_path, {"m.json": pir(pir_op("1.f"))})
    (only,) = load(spec).check(models=tmp_path / "m.json").findings
    assert ("patch file may convert it" in only.message) != has_patches


def test_an_attribute_that_paddle_converts_on_loading(tmp_path):
    model = program([in_program(k=INT, fp64_values=FLOAT)])
    assert check(tmp_path, "m.pdmodel", model).findings == []


def test_a_pir_op_that_paddle_s_spec_lacks(tmp_path):
    model = pir(*(pir_op(f"1.{name}") for name in ("data", "while", "median")))
    write(tmp_path, {"ops.yaml": op("data"), "m.json": model})
    (only,) = load(tmp_path).check(models=tmp_path).findings
    assert (only.code, only.severity) == ("model-op-missing", "warning")
    assert only.message == "`pd_op.median` (1 use) is not in the spec"


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("", "", []),
        ("bias_after_scale", "after", ["model-argument-ignored", "model-mismatch"]),
        ("op : tile", "op : repeat", ["model-op-missing"]),
    ],
)
def test_a_model_with_an_extension_s_ops(tmp_path, old, new, found):
    """It also has Paddle's `concat`, which the extension's `concat` does not declare."""
    project = ROOT / "tests/release/extension_1"
    files = {
        n: (project / n).read_text("utf-8") for n in ("ops.yaml", "pyproject.toml")
    }
    write(tmp_path, {name: text.replace(old, new) for name, text in files.items()})
    report = load(tmp_path).check(models=project / "saved")
    assert [finding.code for finding in report.findings] == found
    assert "4 of 13 ops" in report.summary[0]


def test_only_and_since_narrow_the_findings(tmp_path):
    def ops(**options):
        report = load(tmp_path / "new").check(models=tmp_path / "models", **options)
        return [finding.op for finding in report.findings]

    write(tmp_path / "models", {f"{n}.json": pir(pir_op(f"1.{n}")) for n in "fg"})
    write(tmp_path / "old", {"ops.yaml": F + op("g")})
    write(tmp_path / "new", {"ops.yaml": F + op("g", "Tensor x, int k")})
    assert ops() == ["pd_op.f", "pd_op.g"]
    assert ops(only="f") == ["pd_op.f"]
    assert ops(since=str(tmp_path / "old")) == ["pd_op.g"]


def test_each_op_and_dtype_that_falls_back_to_the_cpu(tmp_path):
    def value(number, dtype):
        tensor = {"#": "0.t_dtensor", "D": [{"#": dtype}, [2]]}
        return pir_op("1.data", ()) | {"O": [{"%": number, "TT": tensor}]}

    parameters = "const DenseTensor& x, DenseTensor* out"
    ops = [value(1, "0.t_f32"), value(2, "0.t_i64"), pir_op("1.g")]
    ops += [pir_op("1.f", (number,)) for number in (1, 2, 2)]
    plugin = registered("f", parameters, "npu") + registered("unused", "int a", "npu")
    plugin += registered("g", parameters, "nup")
    files = {
        "ops.yaml": op() + op("g") + op("unused"),
        "m.json": pir(*ops),
        "a.cc": plugin,
    }
    write(tmp_path, SPEC | files)
    findings = (
        load(tmp_path).check(models=tmp_path / "m.json", plugin=tmp_path).findings
    )
    assert [
        finding.message.replace(" falls back to the CPU", "") for finding in findings
    ] == [
        "the nup kernel `g` is for an unknown device; did you mean `npu`?",
        "`pd_op.f` (2 uses): the plug-in has no `f` kernel for int64",
        "`pd_op.g` (1 use): the plug-in has no `g` kernel for float32",
    ]


@needs_shared
def test_the_models_that_paddle_saved_fit_its_spec():
    report = load(SHARED / "paddle/3.0-dev").check(models=SHARED / "models")
    assert report.findings == [] and report.summary[0].startswith("6 models: ")


@needs_shared
@pytest.mark.skipif(not find_spec("paddle"), reason="Paddle is not installed")
def test_the_ops_that_the_installed_paddle_lacks(tmp_path, capsys):
    write(
        tmp_path, {"m.json": pir(*(pir_op(f"1.{n}") for n in ("if", "while", "nope")))}
    )
    words = ["--model", SHARED / "cases/model-against-spec", "--model", tmp_path]
    words += [SHARED / "paddle/3.0-dev", "--paddle", sys.executable, "--format", "json"]
    assert main(["check", *map(str, words)]) == 1
    rows = json.loads(capsys.readouterr().out)
    assert sorted((row["code"], row["message"].split("`")[1]) for row in rows) == [
        ("model-mismatch", "pd_op.pool2d"),
        ("model-op-missing", "fill_zeros_like"),
        ("model-op-missing", "pd_op.nope"),
    ]
