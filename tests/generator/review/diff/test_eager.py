import pytest

from tests.support.comparing import X, codes, compared, having
from tests.support.specs import BLEND, edited, grad, op, spec

TWO = "Tensor(out), Tensor(b)"


@pytest.mark.parametrize(
    ("old", "new", "forward", "backward"),
    [
        (spec(op() + op("g")), spec(op()), "op-removed", "op-added"),
        (spec(op()), spec(op("g", kernel="func : f")), "op-renamed", "op-renamed"),
        (
            having(f"{X}, int a"),
            having(X),
            "parameter-removed",
            "required-parameter-added",
        ),
        (having(f"{X}, int a = 1"), having(X), "parameter-removed", "parameter-added"),
        (
            having('int a = 1, str s = ""'),
            having('str s = ""'),
            "parameter-removed",
            "parameters-reordered",
        ),
        (having(X), having("Tensor y"), "parameter-renamed", None),
        (
            having(X),
            having("Tensor y", "- op : f\n  inputs : {y : x}"),
            "parameter-renamed",
            None,
        ),
        (having("int a = 1"), having("int a"), "became-required", "became-optional"),
        (
            having(X, more="optional : x"),
            having(X),
            "became-required",
            "became-optional",
        ),
        (having("int a = 1"), having("int a = 2"), "default-changed", None),
        (
            having("double a"),
            having("int a"),
            "parameter-type-changed",
            "parameter-type-widened",
        ),
        (
            having("Scalar a"),
            having("float a"),
            "parameter-type-changed",
            "parameter-type-widened",
        ),
        (
            having("IntArray a"),
            having("int[] a"),
            "parameter-type-changed",
            "parameter-type-widened",
        ),
        (having("double a"), having("float a"), "parameter-type-widened", None),
        (
            having("Scalar a"),
            having("Scalar(double) a"),
            "parameter-type-widened",
            None,
        ),
        (having(X), having("Tensor[] x"), "parameter-type-changed", None),
        (
            having(X),
            having(X, output=TWO, more="optional : b"),
            "results-changed",
            None,
        ),
        (
            having(X, output=TWO),
            having(X, output="Tensor(b), Tensor(out)", kernel="func : f"),
            "results-changed",
            None,
        ),
        (having(X), having(X, more="intermediate : out"), "results-changed", None),
        (having(X), having(X, kernel="func : g"), "kernel-changed", None),
        (
            having(X),
            having(X, more="python_api : {name : g}"),
            "other-key-changed",
            None,
        ),
    ],
)
def test_each_change_in_each_direction(old, new, forward, backward):
    found = [
        [c for c in codes(*sides, "eager") if c != "signature-changed"]
        for sides in ((old, new), (new, old))
    ]
    assert found == [[forward], [backward or forward]]


def test_reordered_parameters_are_named():
    old, new = having(f"{X}, int a, bool b"), having(f"{X}, bool b, int a")
    row = compared(old, new, "eager").changes[0]
    assert (row.verdict, row.message) == (
        "breaking",
        "the arguments `a, b` are reordered to `b, a`",
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (having(X), having(X, output="Tensor(result)")),
        (having(X), having(X, output=TWO, more="intermediate : b")),
        (BLEND, BLEND | {"op_compat.yaml": "[]"}),
    ],
)
def test_what_no_caller_notices(old, new):
    assert codes(old, new, "eager") == codes(new, old, "eager") == []


def test_the_in_place_function_goes_with_its_key():
    rows = compared(
        BLEND, edited("ops", "  inplace : (x -> out)\n", ""), "eager"
    ).changes
    assert [(c.op, c.code) for c in rows] == [
        ("blend_", "op-removed"),
        ("blend", "inplace-changed"),
    ]


def test_an_op_that_is_not_generated_is_compared():
    def having_excluded(args):
        return spec(op("g") + op(args=args), **{"legacy/ops_exclude": "- f"})

    rows = compared(having_excluded("int a"), having_excluded("")).changes
    assert [(c.view, c.op, c.code) for c in rows] == [
        ("eager", "f", "parameter-removed"),
        ("pir", "pd_op.f", "attribute-removed"),
    ]


def fused(args, key=""):
    return spec(op("g"), fused_ops=op(args=args, more=key))


@pytest.mark.parametrize("key", ["", "support_dygraph_mode : false"])
def test_a_fused_op_has_a_function_only_if_its_entry_asks(key):
    with_function = fused(X, "support_dygraph_mode : true")
    (row,) = compared(with_function, fused(X, key), "eager").changes
    assert (row.code, row.verdict) == ("op-removed", "breaking")
    assert "support_dygraph_mode" in row.message
    assert codes(fused(X, key), with_function, "eager") == ["op-added"]
    assert codes(fused(X, key), fused("Tensor y", key), "eager") == []


FORWARD = "f (Tensor x) -> Tensor(out)"
DOUBLE = grad(
    "f_grad (Tensor grad_out) -> Tensor(grad_x)",
    "Tensor grad_x_grad",
    "Tensor(grad_out_grad)",
    name="f_double_grad",
)


def differentiable(more="", double=""):
    first = grad(FORWARD, "Tensor out_grad", more=more)
    return spec(op(more="backward : f_grad"), backward=first + double)


@pytest.mark.parametrize(
    ("new", "rows"),
    [
        (spec(op()), {("f", "breaking")}),
        (differentiable(), {("f_grad", "breaking")}),
        (
            differentiable("composite : f_grad(out_grad, x_grad)"),
            {("f", "review"), ("f_grad", "review")},
        ),
    ],
)
def test_losing_a_gradient_breaks_training(new, rows):
    old = differentiable("backward : f_double_grad", DOUBLE)
    assert {(c.op, c.verdict) for c in compared(old, new, "eager").changes} == rows
    assert not compared(new, old, "eager").is_breaking


@pytest.mark.parametrize("name", ["y", "renamed"])
def test_one_input_can_lose_its_gradient(name):
    def having_gradients(name, outputs):
        args = f"Tensor x, Tensor {name}"
        backward = grad(f"f ({args}) -> Tensor(out)", "Tensor out_grad", outputs)
        return spec(op(args=args, more="backward : f_grad"), backward=backward)

    old = having_gradients("y", "Tensor(x_grad), Tensor(y_grad)")
    new = having_gradients(name, "Tensor(x_grad)")
    rows = [c for c in compared(old, new, "eager").changes if "gradient" in c.code]
    assert [row.message for row in rows] == [f"`{name}` no longer gets a gradient"]
    assert "gradient-removed" not in codes(new, old, "eager")
