import pytest

from generator.project import load
from tests.support.paddle_tree import TREE, tree
from tests.support.specs import op, write

BAD, DUPLICATE = "bad-registration", "duplicate-kernel"
WRONG, UNCOMPARED = "wrong-kernel", "uncompared-kernel"
DEFINITION, REGISTRATION = TREE["src/gpu.cu"].splitlines(keepends=True)
SHARPEN = TREE["src/gpu.cu"].replace("soften", "sharpen").replace("Soften", "Sharpen")


def check(folder, old="", new=""):
    return load(tree(folder, "src/gpu.cu", old, new)).check(sources=folder / "src")


def branches(first, second):
    return f"\n#ifdef HIP\n{first}\n#else\n{second}\n#endif\n"


@pytest.mark.parametrize(
    ("old", "new", "code", "message"),
    [
        ("GPU", "GUP", BAD, "unknown device; did you mean `GPU`?"),
        ("_KERNEL", "_KERNAL", BAD, "did you mean `PD_REGISTER_KERNEL`?"),
        ("float)", "flaot)", BAD, "unknown dtype `flaot`; did you mean `float`?"),
        ("ALL_LAYOUT", "ALL_LAYOUTS", BAD, "did you mean `ALL_LAYOUT`?"),
        ("ALL_LAYOUT,", "", BAD, "has `SoftenKernel` as its layout; add `ALL_LAYOUT`"),
        ("float) {", "float) {k->OutputAt(1).SetDataType(A);", BAD, "but has 1 output"),
        ("const Context& ctx, ", "", BAD, "does not take the device context"),
        ("GPU", "CPU", DUPLICATE, "`soften` is registered twice for CPU"),
        (REGISTRATION, REGISTRATION * 2, DUPLICATE, "twice for GPU"),
        (
            "SoftenKernel, float) {}",
            "SharpenKernel, float) {}\n" + SHARPEN,
            WRONG,
            "runs `SharpenKernel`; did you mean `SoftenKernel`?",
        ),
        ("int axis", "Axis axis", UNCOMPARED, "the type of `Axis axis` is unknown"),
        ("int axis,", branches("int axis,", "bool axis,"), UNCOMPARED, "several"),
        (
            DEFINITION,
            branches(DEFINITION, DEFINITION.replace("int", "bool")),
            UNCOMPARED,
            "several parameter lists",
        ),
        ("int axis", "long axis", "kernel-signature", "on GPU takes `long axis`"),
        ("int axis,", branches("bool axis,", "bool a,"), "kernel-signature", "`bool"),
    ],
)
def test_a_mistake(tmp_path, old, new, code, message):
    (only,) = check(tmp_path, old, new).findings
    assert only.code == code and message in only.message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("GPU, ALL_LAYOUT", "CPU, STRIDED"),
        ("GPU", "npu"),
        ("float)", "half_t)"),
        (REGISTRATION, branches(REGISTRATION, REGISTRATION)),
        ("int axis,", branches("int axis,", "const int axis,")),
        ("int axis,", "\n#if 0\nbool a,\n#else\nint axis,\n#endif\n"),
        (REGISTRATION, REGISTRATION + "PD_DECLARE_KERNEL(soften, CPU, ALL_LAYOUT);"),
    ],
)
def test_what_is_right(tmp_path, old, new):
    report = check(tmp_path, old, new)
    assert report.findings == [] and report.summary[0].startswith("2 of 2")


def test_one_back_end_that_is_not_compared_leaves_the_entry_unresolved(tmp_path):
    assert check(tmp_path, "int axis", "Axis axis").summary[0].startswith("1 of 2")


def test_a_file_in_utf_16(tmp_path):
    write(tree(tmp_path), {"src/wide.cu": SHARPEN.encode("utf-16")})
    (only,) = check(tmp_path).findings
    assert only.location.path.endswith("wide.cu") and "UTF-16" in only.message


def test_an_entry_that_runs_another_op_s_kernel_while_its_own_is_unused(tmp_path):
    sharpen = op("sharpen", "Tensor x, int axis", kernel="func : soften")
    sharpen = sharpen.replace("FInferMeta", "SoftenInferMeta")
    write(tree(tmp_path), {"static_ops.yaml": sharpen})
    assert check(tmp_path).findings == []
    write(tmp_path, {"src/sharpen.cu": SHARPEN})
    (only,) = check(tmp_path).findings
    assert only.code == WRONG and only.message.endswith("did you mean `sharpen`?")
