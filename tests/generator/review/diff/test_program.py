import pytest
import yaml

from tests.support.comparing import X, codes, compared, having
from tests.support.specs import BLEND, edited, op, spec

SUPPORTS = "- op : f\n  scalar : {a : {support_tensor : true, tensor_name : ATensor}}"


def changes(old, new):
    return compared(old, new, "program").changes


@pytest.mark.parametrize(
    ("old", "new", "forward", "backward"),
    [
        (spec(op() + op("g")), spec(op()), "op-removed", "op-added"),
        (having(X), having(X, "- op : f (g)"), "op-renamed", "op-renamed"),
        (having(f"{X}, Tensor y"), having(X), "input-removed", "required-input-added"),
        (
            having(f"{X}, Tensor y", more="optional : y"),
            having(X),
            "input-removed",
            "optional-input-added",
        ),
        (
            having(X, output="Tensor(out), Tensor(b)"),
            having(X),
            "output-removed",
            "required-output-added",
        ),
        (
            having(f"{X}, int a"),
            having(X),
            "attribute-removed",
            "required-attribute-added",
        ),
        (
            having(f"{X}, int a = 1"),
            having(X, "- op : f\n  extra : {attrs : int a = 1}"),
            "attribute-moved-to-extra",
            "attribute-added",
        ),
        (having(X), having(X, "- op : f\n  inputs : {x : X}"), "input-renamed", None),
        (
            having(X),
            having(X, "- op : f\n  outputs : {out : O}"),
            "output-renamed",
            None,
        ),
        (
            having("int a"),
            having("int a", "- op : f\n  attrs : {a : b}"),
            "attribute-renamed",
            None,
        ),
        (having("int a = 1"), having("int64_t a = 1"), "attribute-type-changed", None),
        (having("int a = 1"), having("int a = 2"), "default-changed", None),
        (having("int a = 1"), having("int a"), "default-removed", "default-added"),
        (
            having(X, more="optional : x"),
            having(X),
            "became-required",
            "became-optional",
        ),
        (having(X), having("Tensor[] x"), "duplicable-changed", None),
        (
            having("Scalar a", SUPPORTS),
            having("Scalar a"),
            "support-tensor-removed",
            "support-tensor-added",
        ),
        (having(X), having(X, kernel="func : g"), "kernel-changed", None),
        (
            having(X),
            having(X, kernel="func : f\nparam : []"),
            "signature-changed",
            None,
        ),
        (
            having(X),
            having(X, "- op : f\n  manual_signature : f"),
            "signature-changed",
            None,
        ),
        (
            having(X),
            having(X, kernel="func : f\ndata_type : x"),
            "kernel-key-changed",
            None,
        ),
        (having(X), having(X, more="inplace : (x -> out)"), "inplace-changed", None),
        (having(X), having(X, more="view : (x -> out)"), "view-changed", None),
        (
            having(X),
            having(X, more="no_need_buffer : x"),
            "no-need-buffer-changed",
            None,
        ),
        (
            having(X),
            having(X, "- op : f\n  extra : {attrs : int a = 1}"),
            "extra-changed",
            None,
        ),
        (BLEND, edited("ops", "BlendInferMeta", "Other"), "infer-meta-changed", None),
        (
            BLEND,
            edited("backward", "weight, 0)", "weight, 1)"),
            "grad-wiring-changed",
            None,
        ),
        (
            BLEND,
            edited("backward", "func : blend_grad", "func : g"),
            "kernel-changed",
            None,
        ),
        (
            having(X),
            having("Tensor y", "- op : f\n  inputs : {y : x}"),
            "python-parameters-changed",
            None,
        ),
        (
            spec(op()),
            spec(op("g", kernel="func : f"), "- op : g (f)"),
            "python-function-renamed",
            None,
        ),
        (
            having(X, kernel="func : f {dense -> dense}"),
            having(X, kernel="func : f {dense -> selected_rows}"),
            "kernel-changed",
            None,
        ),
        (
            having(X, output="Tensor[](out){2}"),
            having(X, output="Tensor[](out){3}"),
            "output-size-changed",
            None,
        ),
        (
            having(X),
            having(X, more="infer_var_type : {out : {like : x}}"),
            "var-type-changed",
            None,
        ),
        (having(X), having(X, more="doc : Words."), "code-changed", None),
        (
            having("float a = 0.1"),
            having("float a = 0.10000000149f"),
            "code-changed",
            None,
        ),
    ],
)
def test_each_change_is_reported_once_in_each_direction(old, new, forward, backward):
    assert codes(old, new, "program") == [forward]
    assert codes(new, old, "program") == [backward or forward]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (spec(op() + op("g")), spec(op("g") + op())),
        (spec(op() + op("g")), spec(op("g"), static_ops=op())),
        (having("float a = 0.5"), having("float  a=.5f")),
        (having("double a = NAN"), having("double a = NAN")),
        (having(X), having(X, kernel="func : f {dense -> dense}\nparam : x")),
    ],
)
def test_what_means_the_same_is_no_change(old, new):
    assert changes(old, new) == ()


@pytest.mark.parametrize(
    "history", ["", "- op : f\n  version :\n    - {checkpoint : a, action : []}\n"]
)
def test_the_printed_checkpoint_mends_the_reminder(history):
    old = spec(op(), op_version=history)
    new = spec(op(args=f'{X}, str[] s = {{"a"}}'), op_version=history)
    reminder, added = changes(old, new)
    assert (reminder.code, added.code) == ("missing-checkpoint", "attribute-added")
    mended = edited("op_version", "", reminder.entry, files=new)
    assert changes(old, mended) == (added,)
    (action,) = yaml.safe_load(mended["op_version.yaml"])[0]["version"][-1]["action"]
    assert (action["add_attr"], action["default"]) == (
        "s",
        'std::vector<std::string>{"a"}',
    )


def test_swapped_legacy_names_are_breaking():
    args = "Tensor x, Tensor y"
    swapped = having(args, "- op : f\n  inputs : {x : y, y : x}")
    assert codes(having(args), swapped, "program")[:2] == [
        "input-renamed",
        "input-renamed",
    ]


def test_a_lost_checkpoint_is_for_review():
    history = "- {op : f, version : [{checkpoint : a, action : []}]}"
    assert codes(spec(op(), op_version=history), spec(op()), "program") == [
        "checkpoint-changed"
    ]


def test_a_long_fact_shows_the_part_that_differs_at_its_line():
    (change,) = changes(BLEND, edited("backward", "weight, 0)", "weight, 1)"))
    assert change.location[:2] == ("backward.yaml", 19)
    assert change.message == (
        "`backward` was `..., x=x_grad_grad, axis=0, dims=[], ...`,"
        " and is `..., x=x_grad_grad, axis=1, dims=[], ...`"
    )


def test_an_optional_output_turns_the_result_into_a_tuple():
    new = having(X, output="Tensor(out), Tensor(b)", more="optional : b")
    assert codes(having(X), new, "program") == [
        "python-results-changed",
        "optional-output-added",
    ]
    (row,) = [c for c in changes(having(X), new) if c.code == "python-results-changed"]
    assert row.message == "the results were `out`, and are the tuple `(out, b)`"


def test_an_output_that_becomes_intermediate_is_not_returned():
    assert codes(having(X), having(X, more="intermediate : out"), "program") == [
        "intermediate-changed",
        "python-results-changed",
    ]


def test_a_compat_backward_that_goes():
    new = edited("op_compat", "  backward : blend_grad (blend_v2_grad)\n", "")
    assert [row.message for row in changes(BLEND, new)] == [
        "the registered type of `blend_grad` was `blend_v2_grad`, and is `blend_grad`",
        "the extra attributes of `blend_grad` was `the forward op's`, and is none",
    ]


def test_a_move_between_sets_shows_only_if_it_changes_the_kernels_dtype():
    entry = op(args="Tensor y, Tensor x")
    (row,) = changes(spec(op("g") + entry), spec(op("g"), static_ops=entry))
    assert row.message.endswith("implied data_type was `x`, and is `y`")
    assert (
        changes(spec(op("g") + op()), spec(op("g"), static_ops=op(more="traits : T")))
        == ()
    )


def test_an_op_whose_gradient_invokes_a_changed_op_has_a_row():
    backward = """\
- backward_op : f_grad
  forward : f (Tensor x) -> Tensor(out)
  args : (Tensor out_grad)
  output : Tensor(x_grad)
  invoke : g(out_grad)
"""
    ops = op(more="backward : f_grad") + op("g")
    legacy = "- op : g\n  inputs : {x : X}"
    old, new = (spec(ops, compat, backward=backward) for compat in ("[]", legacy))
    rows = [(c.op, c.code) for c in compared(old, new, "program").changes]
    assert rows[:2] == [("f", "code-changed"), ("g", "input-renamed")]
