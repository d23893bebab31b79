import json

import pytest

from generator.commands import main
from generator.errors import SpecError, UsageError
from generator.explaining import find_subjects
from generator.review import explain
from tests.support.paddle_tree import tree
from tests.support.specs import (
    BLEND,
    SHARED,
    MemoryFolder,
    config,
    needs_shared,
    op,
    spec,
)


def subjects(files, pattern, *views):
    return find_subjects(config(), pattern, views, MemoryFolder(files))


def text_lines(found):
    return [" ".join(line.split()) for line in explain.as_text(found).splitlines()]


THREE_WAYS = {
    "ops.yaml": op("f"),
    "legacy/ops_exclude.yaml": "- f",
    "legacy/static_ops.yaml": op("f", "Tensor x, int old = 1"),
    "inconsistent/dygraph_ops.yaml": op("g", "Tensor x, Scalar s = 2"),
    "sparse_ops.yaml": op("g"),
}


def test_text_has_names_forms_wiring_and_places():
    lines = text_lines(subjects(BLEND, "blend"))
    assert (
        lines[0]
        == "blend, registered as blend_v2 (main set; ops.yaml:1 op_compat.yaml:1)"
    )
    start = lines.index("Attributes") + 1
    assert lines[start : start + 3] == [
        "dims IntArray dims, stored as INTS, default [] ops.yaml:2",
        "1. input Dims (one tensor)",
        "2. the attribute, holding a value",
    ]
    assert {
        "Mask Tensor mask, dispensable ops.yaml:2 op_compat.yaml:3",
        "kernel blend ops.yaml:7",
        "kernel signature (X, Mask, Dims | dims, WeightTensor | weight, dim) -> (Out)"
        " ops.yaml:7",
        "data_type X ops.yaml:7",
        "Out@GRAD <- gradient of output Out",
        "op blend_v2, invoked by blend_double_grad backward.yaml:14",
    } <= set(lines)


def test_mermaid_draws_the_chain():
    assert explain.as_mermaid(subjects(BLEND, "blend_v2")).splitlines() == [
        "flowchart LR",
        '    op0["blend_v2"]',
        '    op0 -->|"reads X, Mask, Out@GRAD<br>writes X@GRAD"| op1["blend_v2_grad"]',
        '    op1 -->|"reads X, Mask<br>writes Out"|'
        ' op2["blend_double_grad<br>invokes blend_v2"]',
    ]


def test_each_definition_is_shown_with_its_views():
    lines = text_lines(subjects(THREE_WAYS, "f"))
    assert [line for line in lines if line.startswith(("f (", "views", "pd_op"))] == [
        "f (static set; legacy/static_ops.yaml:1)",
        "views: program",
        "f (main set; ops.yaml:1)",
        "views: eager, pir",
        "f (Tensor x) -> Tensor out ops.yaml:1",
        "pd_op.f kernel f ops.yaml:1",
    ]


@pytest.mark.parametrize(
    ("name", "sets"),
    [("g", ["dygraph"]), ("sparse_g", ["sparse"]), ("pd_op.g_sp", ["sparse"])],
)
def test_a_dense_name_never_means_the_sparse_op(name, sets):
    assert [found.chain.head.set for found in subjects(THREE_WAYS, name)] == sets


def test_an_op_that_the_chosen_view_lacks_is_wrong_usage():
    with pytest.raises(UsageError, match="no op in the pir view is named `h`"):
        subjects(spec(op(), static_ops=op("h")), "h", "pir")


def test_a_fused_op_is_eager_only_if_its_entry_asks():
    files = spec(op(), fused_ops=op("g") + op("h", more="support_dygraph_mode : true"))
    assert ["eager" in s.views for s in subjects(files, "[gh]")] == [False, True]
    with pytest.raises(UsageError, match="only with `support_dygraph_mode : true`"):
        subjects(files, "g", "eager")


def test_only_errors_in_the_op_itself_stop_it():
    files = spec(op("good") + op("bad", more="optional : nothing"))
    assert len(subjects(files, "good")) == 1
    for pattern in ("bad", "*"):
        with pytest.raises(SpecError, match="1 error"):
            subjects(files, pattern)


def test_json_names_the_view_of_each_op():
    files = spec(op("f", "Tensor x, float top = INFINITY"))
    program, eager = json.loads(explain.as_json(subjects(files, "f"), True))
    assert (program["view"], program["kernels"]) == ("program", ["f"])
    assert program["attrs"] == [{"name": "top", "type": "FLOAT", "default": "inf"}]
    assert eager["view"] == "eager"
    assert eager["results"] == [{"name": "out", "type": "Tensor", "optional": False}]


@needs_shared
def test_the_pir_view_is_what_paddle_has(capsys):
    folder = str(SHARED / "paddle/3.0-dev")
    assert main(["explain", "*", folder, "--view", "pir", "--format", "json"]) == 0
    ours = {row["op"]: row for row in json.loads(capsys.readouterr().out)}
    lines = (SHARED / "paddle/3.0-pir-facts.jsonl").read_text("utf-8").splitlines()
    assert len(lines) == 970
    assert [f["op"] for f in map(json.loads, lines) if ours.get(f["op"]) != f] == []


def test_markdown_of_several_ops_is_one_reference_page():
    page = explain.as_markdown(
        subjects(spec(op(more="doc : Adds <1>.") + op("g")), "*")
    )
    lines = page.splitlines()
    assert [line for line in lines if line.startswith("#")] == [
        "# Operator reference",
        "## `f`",
        "## `g`",
    ]
    assert {"Adds &#60;1&#62;.", "| Inputs | `x` | `Tensor x` |"} <= set(lines)


@pytest.mark.parametrize("format", ["text", "markdown", "mermaid"])
def test_every_format_lists_the_cpp(tmp_path, monkeypatch, capsys, format):
    monkeypatch.chdir(tree(tmp_path, "src/spmd.h", "Soften", "Other"))
    (tmp_path / "src/spmd.cc").unlink()
    assert main(["explain", "soften", "--sources", "src", "--format", format]) == 0
    printed = capsys.readouterr().out
    for words in (
        "soften on CPU: float32, float64",
        "soften on GPU: float32",
        "SoftenInferSpmd, not in the sources",
        "Soften_OpInferSymbolicShape",
        "composite rule",
    ):
        assert words in printed
    assert ("src/gpu.cu" in printed) == (format != "mermaid")


def test_json_has_the_cpp_of_an_op_and_its_grad_ops(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tree(tmp_path))
    assert main(["explain", "soften", "--sources", "src", "--format", "json"]) == 0
    kernel, *_, composite = json.loads(capsys.readouterr().out)[0]["cpp"]
    assert (composite["op"], composite["kind"]) == ("soften_grad", "composite rule")
    assert kernel["places"][2] == {
        "name": "soften",
        "role": "registration",
        "path": "src/gpu.cu",
        "line": 2,
        "backend": "GPU",
        "dtypes": ["float32"],
    }
