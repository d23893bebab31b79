import pytest

from generator.project import load
from tests.support.cpp import registered
from tests.support.paddle_tree import TREE, tree
from tests.support.specs import marked, write

UNKNOWN, SIGNATURE = "unknown-cpp-name", "rule-signature"
INCOMPLETE, READ = "incomplete-function", "unknown-attribute-read"
SHAPE = "paddle::dialect::InferSymbolicShapeInterface"
SOURCES = [name for name in TREE if name.startswith("src/")]
AXIS = 'op->attribute<pir::Int32Attribute>("axis")'


def check(folder, sources=("src",)):
    return load(folder).check(sources=[folder / name for name in sources])


def test_a_tree_that_fits(tmp_path):
    report = check(tree(tmp_path))
    assert report.findings == []
    assert report.summary == ["2 of 2 entries resolved in 12 C++ files"]


@pytest.mark.parametrize(
    ("file", "old", "new", "code", "word", "message"),
    [
        (
            "ops.yaml",
            "SoftenInferSpmd",
            "SofenInferSpmd",
            UNKNOWN,
            "SofenInferSpmd",
            "mean `SoftenInferSpmd`",
        ),
        (
            "ops.yaml",
            "SoftenInferSpmd",
            "Other",
            UNKNOWN,
            "Other",
            "no SPMD rule `Other`",
        ),
        ("src/spmd.h", "int axis", "float axis", SIGNATURE, "axis", "`float axis`"),
        ("src/spmd.h", " = false", "", SIGNATURE, "SoftenInferSpmd", "also has `fast`"),
        ("src/spmd.cc", "Soften", "Soft", INCOMPLETE, "SoftenInferSpmd", "not defined"),
        ("src/prim.h", "soften_", "soft_", UNKNOWN, "soften_grad", "no composite rule"),
        ("src/prim.h", "int axis, ", "", SIGNATURE, "axis", "has no `axis`"),
        (
            "backward.yaml",
            "(out_grad, axis,",
            "(out_grad,",
            SIGNATURE,
            "soften_grad",
            "also has `axis`",
        ),
        (
            "ops.yaml",
            "SideEffect",
            "SideEfect",
            UNKNOWN,
            "pir::SideEfectTrait",
            "mean `pir::SideEffectTrait`",
        ),
        (
            "ops.yaml",
            "pir::Side",
            "paddle::dialect::Side",
            UNKNOWN,
            "paddle::dialect::SideEffectTrait",
            "no trait",
        ),
        (
            "ops.yaml",
            ",paddle::",
            ",padle::",
            UNKNOWN,
            SHAPE.replace("dd", "d"),
            f"mean `{SHAPE}`",
        ),
        (
            "op_compat.yaml",
            "GetSoften",
            "GetSoft",
            UNKNOWN,
            "GetSoftExpectedKernelType",
            "key function",
        ),
        (
            "src/shape.cc",
            "Soften_Op",
            "OtherOp",
            INCOMPLETE,
            SHAPE,
            "`Soften_OpInferSymbolicShape` is declared, but",
        ),
        (
            "src/shape.h",
            "(Soften)",
            "(Other)",
            INCOMPLETE,
            SHAPE,
            "not declared in a header",
        ),
        ("src/shape.cc", "Int32", "Float", READ, SHAPE, "`int axis` as `pir::Float"),
        (
            "src/shape.cc",
            AXIS,
            'attributes.at("axis").dyn_cast<pir::Int64Attribute>()',
            READ,
            SHAPE,
            "as `pir::Int64Attribute`",
        ),
        ("src/shape.cc", '"axis"', '"axes"', READ, SHAPE, "`Reduced` reads `axes`"),
        (
            "src/shape.cc",
            AXIS,
            'op->attributes().at("dim")',
            READ,
            SHAPE,
            "reads `dim`",
        ),
        (
            "src/shape.cc",
            AXIS,
            'GetVectorAttr<int>(op, "dim")',
            READ,
            SHAPE,
            "reads `dim`",
        ),
        (
            "src/unary.cc",
            "Soften",
            "Soft",
            INCOMPLETE,
            "SoftenInferMeta",
            "not defined",
        ),
        ("src/unary.cc", "phi", "other", INCOMPLETE, "SoftenInferMeta", "not defined"),
        (
            "src/gpu.cu",
            "(soften,",
            "(softenn,",
            "misspelt-kernel",
            "softenn",
            "mean `soften`",
        ),
    ],
)
def test_a_mistake(tmp_path, file, old, new, code, word, message):
    (only,) = check(tree(tmp_path, file, old, new)).findings
    assert (only.code, marked(only.location)) == (code, word)
    assert message in only.message


@pytest.mark.parametrize(
    ("included", "codes"),
    [("soften.h", []), ("unary.h", []), ("other.h", [INCOMPLETE])],
)
def test_rules_h_must_reach_the_header_of_an_spmd_rule(tmp_path, included, codes):
    (tree(tmp_path) / "src/spmd.h").unlink()
    headers = {
        "soften.h": TREE["src/spmd.h"],
        "unary.h": '#include "spmd_rules/soften.h"\n',
        "rules.h": f'#include "spmd_rules/{included}"\n',
    }
    write(tmp_path / "src/spmd_rules", headers)
    assert [found.code for found in check(tmp_path).findings] == codes


def test_an_interface_without_its_function(tmp_path):
    write(tree(tmp_path, "src/shape.cc", "Soften", "Other"), {"src/shape.h": ""})
    (only,) = check(tmp_path).findings
    assert (only.code, only.severity) == (UNKNOWN, "error")
    assert "`SoftenOpInferSymbolicShape`" in only.message


def test_a_similar_kernel_with_the_same_back_end_is_another_kernel(tmp_path):
    other = "".join(registered("soften2", "DenseTensor* a", b) for b in ("CPU", "XPU"))
    assert check(write(tree(tmp_path), {"src/other.cc": other})).findings == []


def test_a_kernel_without_a_definition_in_a_tree_as_large_as_paddle(tmp_path):
    others = "".join(registered(f"k{n}", "DenseTensor* out") for n in range(200))
    tree(tmp_path, "src/gpu.cu", "void SoftenKernel", "void SoftKernel")
    assert check(tmp_path).findings == []
    (only,) = check(write(tmp_path, {"src/others.cc": others})).findings
    assert only.code == INCOMPLETE and "the GPU kernel `soften`" in only.message


@pytest.mark.parametrize("left_out", sorted({name.split(".")[0] for name in SOURCES}))
def test_part_of_a_tree_gives_no_finding(tmp_path, left_out):
    chosen = [name for name in SOURCES if not name.startswith(left_out)]
    assert check(tree(tmp_path), chosen).findings == []


def test_what_the_sources_lack_is_in_the_summary(tmp_path):
    tree(tmp_path)
    summary = check(tmp_path, ["src/cpu.cc", "src/unary.h"]).summary
    lines = [line.strip() for line in summary if "partly checked" in line]
    assert len(lines) == 5
    assert "1 partly checked (the SPMD rule is not in the sources): soften" in lines


def test_a_header_whose_other_functions_are_defined_elsewhere(tmp_path):
    other = "void OtherInferMeta(MetaTensor* out)"
    (tree(tmp_path) / "src/unary.cc").unlink()
    write(tmp_path, {"src/unary.h": f"{TREE['src/unary.h']}{other};"})
    assert check(tmp_path).findings == []
    (only,) = check(write(tmp_path, {"src/lib/all.cpp": other + " {}"})).findings
    assert "`SoftenInferMeta` is declared, but not defined" in only.message


def test_a_project_s_own_infer_meta_function_needs_no_header(tmp_path):
    assert check(tree(tmp_path, "src/unary.h", "Soften", "Other")).findings == []
