"""test_against_paddle.py holds the verdicts themselves to Paddle."""

import pytest
import yaml

from tests.support.comparing import X, codes, compared, having
from tests.support.specs import BLEND, edited, grad, op, spec

AS_INPUT = "- op : f\n  scalar : {a : {support_tensor : true}}"
TWO = "Tensor(out), Tensor(b)"


@pytest.mark.parametrize(
    ("old", "new", "forward", "backward"),
    [
        (spec(op() + op("g")), spec(op()), "op-removed", "op-added"),
        (
            spec(op()),
            spec(op("g", kernel="func : f"), "- op : g (f)"),
            "op-renamed",
            None,
        ),
        (having(X), having(f"{X}, int a = 1"), "attribute-added", "attribute-removed"),
        (having("int a"), having("int b"), "attribute-renamed", None),
        (having("int[] a"), having("int64_t[] a"), "attribute-type-changed", None),
        (
            having("float a"),
            having("Scalar a"),
            "attribute-became-scalar",
            "attribute-type-changed",
        ),
        (
            having("Scalar a"),
            having("Scalar a", AS_INPUT),
            "attribute-became-input",
            "input-became-attribute",
        ),
        (
            having(X),
            having(f"{X}, Scalar a = 1", AS_INPUT),
            "input-added",
            "input-removed",
        ),
        (
            having(X),
            having(f"{X}, Tensor y", more="optional : y"),
            "input-added",
            "input-removed",
        ),
        (
            having(X),
            having(X, output=TWO, more="intermediate : b"),
            "output-added",
            "output-removed",
        ),
        (having(X), having("Tensor[] x"), "duplicable-changed", None),
        (
            having(X),
            having(X, more="optional : x"),
            "became-optional",
            "became-required",
        ),
        (
            having(X),
            having(X, more="intermediate : out"),
            "became-optional",
            "output-became-required",
        ),
        (having(X), having("Tensor y"), "input-renamed", None),
        (having(X), having(X, output="Tensor(b)"), "output-renamed", None),
        (having("int a = 1"), having("int a = 2"), "default-changed", None),
        (
            having("Scalar a = 1", AS_INPUT),
            having("Scalar a = 2", AS_INPUT),
            "default-changed",
            None,
        ),
        (having(X), having(X, kernel="func : g"), "kernel-changed", None),
        (having(X), having(X, more="traits : T"), "other-key-changed", None),
    ],
)
def test_each_change_is_reported_once_in_each_direction(old, new, forward, backward):
    assert codes(old, new, "pir") == [forward]
    assert codes(new, old, "pir") == [backward or forward]


def test_reordered_outputs_break_and_reordered_attributes_do_not():
    swapped = having(X, output="Tensor(b), Tensor(out)")
    assert codes(having(X, output=TWO), swapped, "pir")[0] == "outputs-reordered"
    assert not compared(
        having("int a, bool b"), having("bool b, int a"), "pir"
    ).is_breaking


def test_legacy_names_do_not_matter():
    renamed = edited(
        "op_compat",
        "blend_v2",
        "mix",
        "op_compat",
        ": X",
        ": In",
        "op_compat",
        ": dim\n",
        ": d\n",
    )
    assert codes(BLEND, renamed, "pir") == []


def test_each_form_of_an_op_has_its_row():
    rows = compared(BLEND, edited("ops", "axis = -1", "axis = 0"), "pir").changes
    assert [row.op for row in rows] == ["pd_op.blend", "pd_op.blend_"]


def actions(old, new):
    (row,) = [c for c in compared(old, new, "pir").changes if c.code == "patch-needed"]
    (patch,) = yaml.safe_load(row.entry)["op_patches"]
    assert patch["op_name"] == row.op
    return patch["actions"]


def add(type, data):
    return {
        "action": "add_attr",
        "object": "a",
        "type": f"pir::{type}Attribute",
        "data": data,
    }


@pytest.mark.parametrize(
    ("declared", "action"),
    [
        ("int64_t a = -1", add("Int64", -1)),
        ("double a = 1e-5", add("Double", 1e-5)),
        ("bool a = false", add("Bool", False)),
        ('str a = "x, y}"', add("Str", "x, y}")),
        ("Scalar a = 2", add("Double", 2)),
        ("int[] a = {3}", add("Array", [{"type": "pir::Int32Attribute", "data": 3}])),
        ("Scalar a = true", add("Double", 1)),
        ("int a", {"action": "add_attr", "object": "a", "type": "pir::Int32Attribute"}),
    ],
)
def test_the_patch_for_a_new_attribute(declared, action):
    assert actions(having(X), having(f"{X}, {declared}")) == [action]


def test_one_patch_holds_all_of_an_ops_actions():
    old = having(f"{X}, Tensor y, Tensor z, float w, int k, str gone")
    new = having(f"{X}, double w, int count", output="Tensor(b), Tensor(out)")
    assert actions(old, new) == [
        {"action": "modify_attr", "object": "w", "type": "pir::DoubleAttribute"},
        {"action": "modify_attr_name", "object": "k", "data": "count"},
        {"action": "delete_attr", "object": "gone"},
        {
            "action": "add_output",
            "object": 0,
            "type": "pir::DenseTensorType",
            "data": ["pir::Float32Type", [-1], "NCHW", [], 0],
        },
        {"action": "delete_input", "object": 2},
        {"action": "delete_input", "object": 1},
    ]


def test_the_patch_for_a_renamed_op():
    new = spec(op("g", kernel="func : f"))
    assert actions(spec(op()), new) == [{"action": "modify_name", "data": "pd_op.g"}]


def test_no_patch_is_offered_for_what_none_can_repair():
    def patches(args):
        return [
            c.message
            for c in compared(having(X), having(args), "pir").changes
            if c.entry
        ]

    assert patches(f"{X}, Tensor y") == []
    (message,) = patches(f"{X}, Tensor y, int a = 1")
    assert "but it does not repair `input-added`" in message
    assert "If an earlier patch file names this op, Paddle drops this entry" in message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (having(X), having(X, output=TWO)),
        (having("int64_t a"), having("int a")),
        (having("double a"), having("int64_t a")),
        (having(f"{X}, Tensor y"), having(f"Tensor y, {X}, int a = 1")),
        (
            having(X, output=TWO),
            having(f"{X}, int a = 1", output="Tensor(b), Tensor(c)"),
        ),
    ],
    ids=["last output", "narrowed", "truncated", "reordered", "outputs shifted"],
)
def test_no_patch_is_printed_that_would_load_and_be_wrong(old, new):
    comparison = compared(old, new, "pir")
    assert comparison.is_breaking
    assert [change.entry for change in comparison.changes if change.entry] == []


def test_a_grad_op_that_reads_another_tensor_has_not_renamed_it():
    def reading(name):
        backward = grad(
            "f (Tensor x) -> Tensor(out)", f"Tensor {name}, Tensor out_grad"
        )
        return spec(op(more="backward : f_grad"), backward=backward)

    rows = compared(reading("out"), reading("x"), "pir").changes
    assert [(c.op, c.code) for c in rows if c.verdict == "breaking"] == [
        ("pd_op.f_grad", "input-removed"),
        ("pd_op.f_grad", "input-added"),
    ]


def test_a_patch_that_deletes_and_adds_asks_whether_it_is_a_rename():
    changes = compared(having("int a = 1"), having("int b = 2"), "pir").changes
    (entry,) = [row.entry for row in changes if row.entry]
    assert "data : 2}  # if it is a renamed, use modify_attr_name" in entry


@pytest.mark.parametrize("key", ["traits", "interfaces"])
def test_the_order_of_traits_and_interfaces_means_nothing(key):
    old, reordered, other = (
        having(X, more=f"{key} : {names}") for names in ("a::A, B", "[B, a::A]", "B")
    )
    assert codes(old, reordered, "pir") == []
    assert codes(old, other, "pir") == ["other-key-changed"]
