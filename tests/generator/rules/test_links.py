from tests.support.specs import assert_one_finding, edited, grad, op, spec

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


def test_names_resolve_within_a_set():
    files = spec(invoking("f", "g"), static_ops=op("g"))
    assert_one_finding(files, "unknown-op", "g", "in the static set")


def test_a_cycle_of_grad_ops():
    claim = "backward : f_grad"
    ops = op(more=claim) + grad(LINE, "Tensor out_grad", more=claim)
    assert_one_finding(spec(ops), "cycle", "f_grad", "`f_grad` -> `f_grad`")


def test_a_cycle_of_invokes():
    files = spec(invoking("a", "b") + invoking("b", "a"))
    assert_one_finding(files, "cycle", "a", "`a` -> `b` -> `a`")
