import pytest

from tests.support.specs import (
    assert_one_finding,
    edited,
    findings,
    grad,
    model,
    op,
    spec,
)

LINE = "f (Tensor x) -> Tensor(out)"


def invoking(name, target):
    return f"- op : {name}\n  args : (Tensor x)\n  output : Tensor\n  invoke : {target}(x)\n"


def test_a_misspelt_backward_is_one_finding():
    files = edited("ops", "backward : blend_grad", "backward : blend_gard")
    assert_one_finding(files, "unknown-op", "blend_gard", "mean `blend_grad`?")


def test_a_grad_op_that_no_op_claims_is_a_warning():
    files = edited("ops", "  backward : blend_grad\n", "")
    message = "add `backward : blend_grad` to `blend`"
    assert_one_finding(files, "unclaimed-grad", "blend_grad", message, "warning")


def test_two_ops_cannot_claim_one_grad_op():
    claim = "backward : f_grad"
    ops = op("g", more=claim) + op(more=claim) + grad(LINE, "Tensor out_grad")
    assert_one_finding(spec(ops), "duplicate-op", "f_grad", "not to `g`")


def test_a_grad_op_is_found_only_in_its_own_set():
    files = spec(
        "", static_ops=op(more="backward : f_grad"), backward=grad(LINE, "Tensor x")
    )
    (error,) = findings(files)
    assert (error.code, error.severity) == ("unknown-op", "error")
    assert "it is in the main set" in error.message


def test_the_grad_op_of_an_excluded_op_is_still_claimed():
    files = spec(op("g") + op(more="backward : f_grad"), ops_exclude="- f")
    assert findings(files | {"backward.yaml": grad(LINE, "Tensor out_grad")}) == []


def test_an_unclaimed_grad_op_names_the_set_of_its_forward_op():
    files = spec(op("g"), static_ops=op(), backward=grad(LINE, "Tensor out_grad"))
    (only,) = findings(files)
    assert only.message.endswith("its forward op `f` is in the static set")


def splitting(invoked):
    invoke = f"invoke : {invoked}(out_grad)"
    return op(more="backward : f_grad") + grad(
        LINE, "Tensor out_grad", more=invoke, kernel=False
    )


def test_an_invoke_finds_an_op_of_another_set():
    files = spec(op("g"), static_ops=splitting("g"))
    assert findings(files) == []
    assert model(files).chains[0].ops[1].wiring.type == "g"


@pytest.mark.parametrize(
    ("compat", "severity"), [("- op : glue", "warning"), ("[]", "error")]
)
def test_an_invoke_of_no_generated_op_says_that_the_gradient_is_lost(compat, severity):
    files = spec(op("other"), compat, static_ops=splitting("glue"))
    assert_one_finding(
        files, "unknown-op", "glue", "`f` will have no gradient", severity
    )


def test_only_an_eager_op_may_invoke_a_cpp_function():
    assert findings(spec(op(), legacy_ops=invoking("g", "g_impl"))) == []
    assert_one_finding(
        spec(invoking("g", "g_impl")), "unknown-op", "g_impl", "not generated"
    )


def test_a_cycle_of_grad_ops():
    claim = "backward : f_grad"
    ops = op(more=claim) + grad(LINE, "Tensor out_grad", more=claim)
    assert_one_finding(spec(ops), "cycle", "f_grad", "`f_grad` -> `f_grad`")


def test_a_cycle_of_invokes():
    files = spec(invoking("a", "b") + invoking("b", "a"))
    assert_one_finding(files, "cycle", "a", "`a` -> `b` -> `a`")
