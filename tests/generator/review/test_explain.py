from generator.commands import main
from generator.review import explain_formats
from tests.support.specs import BLEND, ROOT, model

(CHAIN,) = model(BLEND).chains


def test_text_has_names_forms_wiring_and_places():
    lines = [
        " ".join(line.split()) for line in explain_formats.as_text(CHAIN).splitlines()
    ]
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
        "kernel blend(X, Mask, Dims | dims, WeightTensor | weight, dim) -> Out ops.yaml:8",
        "Out@GRAD <- gradient of output Out",
        "op blend_v2, invoked by blend_double_grad backward.yaml:14",
    } <= set(lines)


def test_mermaid_draws_the_chain():
    assert explain_formats.as_mermaid(CHAIN).splitlines() == [
        "flowchart LR",
        '    op0["blend_v2"]',
        '    op0 -->|"reads X, Mask, Out@GRAD<br>writes X@GRAD"| op1["blend_v2_grad"]',
        '    op1 -->|"reads X, Mask<br>writes Out"|'
        ' op2["blend_double_grad<br>invokes blend_v2"]',
    ]


def test_the_operator_reference_is_up_to_date(capsys):
    """To mend: opgen explain '*' --format markdown > docs/reference.md"""
    assert main(["explain", "*", str(ROOT), "--format", "markdown"]) == 0
    assert capsys.readouterr().out == (ROOT / "docs/reference.md").read_text("utf-8")
