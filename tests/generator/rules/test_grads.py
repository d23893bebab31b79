import pytest

from tests.support.specs import assert_one_finding, edited, grad, op, spec

MISMATCH, READS, CALL = "forward-mismatch", "unknown-grad-input", "invoke-mismatch"


@pytest.mark.parametrize(
    ("old", "new", "code", "word", "message"),
    [
        ("forward : blend (", "forward : mix (", MISMATCH, "mix", "grad op of `blend`"),
        ("int axis", "int64_t axis", MISMATCH, "axis", "is `int axis` in `blend`"),
        (
            "(Tensor x, Tensor mask, I",
            "(Tensor mask, Tensor x, I",
            MISMATCH,
            "mask",
            "`x`",
        ),
        ("IntArray dims, ", "", MISMATCH, "blend", "`dims`"),
        ("Tensor out_grad", "Tensor output_grad", READS, "output_grad", "`out_grad`?"),
        ("Tensor(x_grad)", "Tensor(z_grad)", "unknown-grad-output", "z_grad", "writes"),
        ("Tensor(grad_out_grad)", "Tensor(x)", "unknown-grad-output", "x", "writes"),
        ("blend(grad_x", "blent(grad_x", "unknown-op", "blent", "mean `blend`?"),
        ("blend(grad_x", "blend_grad(grad_x", "unknown-op", "blend_grad", "forward op"),
        ("{}, weight", "{}, wait", "unknown-argument", "wait", "`invoke`"),
        ("{}, weight", "weight, weight", CALL, "weight", "`IntArray dims`"),
        ("weight, 0)", 'weight, "a")', CALL, '"a"', "`int axis`"),
        ("weight, 0)", "weight, 0, 1)", CALL, "1", "an extra argument"),
        ("(grad_x_grad, mask, {}, weight, 0)", "()", CALL, "blend", "needs `x`"),
    ],
)
def test_a_grad_op_must_fit_its_forward_op(old, new, code, word, message):
    assert_one_finding(edited("backward", old, new), code, word, message)


@pytest.mark.parametrize(
    ("old", "new", "code", "word", "message"),
    [
        ("int axis", "int axes", MISMATCH, "axes", "has `axis`"),
        ("int axis", "int axis = 0", MISMATCH, "axis", "defaults to `0`"),
        ("  optional : mask\n", "", "optional-mismatch", "mask", "`optional`"),
    ],
)
def test_a_harmless_disagreement_is_a_warning(old, new, code, word, message):
    found = assert_one_finding(
        edited("backward", old, new), code, word, message, "warning"
    )
    assert found.other.path == "ops.yaml"


def test_a_misspelt_attribute_with_a_default_is_a_warning():
    files = edited(
        "backward", "out_grad, Scalar weight", "out_grad, Scalar weight, int axsi = 0"
    )
    files = edited(
        "backward",
        "weight) -> Tensor(grad_x)",
        "weight, int axsi) -> Tensor(grad_x)",
        files=files,
    )
    assert_one_finding(files, MISMATCH, "axsi", "did you mean `axis`?", "warning")


def test_an_attribute_of_the_grad_op_alone_needs_a_default():
    ops = op(more="backward : f_grad")
    ops += grad("f (Tensor x) -> Tensor(out)", "Tensor out_grad, int k")
    assert_one_finding(spec(ops), READS, "k", "has no default")
