import pytest

from tests.support.specs import assert_one_finding, edited, findings, model, op, spec

UNUSED = "unused-compat"


@pytest.mark.parametrize(
    ("old", "new", "code", "word", "message"),
    [
        ("out : Out", "output : Out", UNUSED, "output", "not an output of `blend`"),
        ("axis : dim", "mask : Mask", UNUSED, "mask", "is an input"),
        ("    dims :", "    dimz :", UNUSED, "dimz", "mean `dims`?"),
        ("    dims :", "    axis :", UNUSED, "axis", "takes an IntArray"),
        ("", "    outputs : [rest]\n", UNUSED, "rest", "`extra.outputs`"),
        ("", "  drop_empty_grad : [y_grad]\n", UNUSED, "y_grad", "`x_grad`"),
        ("", "  complex_promote : [X, Y]\n", UNUSED, "Y", "not an input"),
        ("op : blend ", "op : blnd ", "near-miss-op", "blnd", "mean `blend`?"),
        (
            "blend (blend_v2)",
            "blend_v2 (blend)",
            "near-miss-op",
            "blend_v2",
            "`blend`?",
        ),
        ("blend (blend_v2)", "mix", "near-miss-op", "mix", "`blend`?"),
        ("", "- op : blend_v2\n", "ignored-value", "blend_v2", "write `blend`"),
        ("", "- op : blend_grad\n", "ignored-value", "blend_grad", "forward op's"),
        ("", "- op : blend\n  inputs : {x : X}\n", "repeated-entry", "blend", "agree"),
    ],
)
def test_what_has_no_effect_is_a_warning(old, new, code, word, message):
    assert_one_finding(edited("op_compat", old, new), code, word, message, "warning")


@pytest.mark.parametrize(
    ("new", "code", "word", "message"),
    [
        ("  manual_signature : [blnd]\n", "unknown-op", "blnd", "mean `blend`?"),
        ("  get_expected_kernel_type : {z : F}\n", "unknown-op", "z", "chain"),
        ("  complex_promote : [X]\n", "wrong-shape", "X", "two inputs"),
        ("  scalar : {weight : {data_type : int}}\n", "bad-default", "int", "`0.5`"),
        ("- op : blend\n  inputs : {x : In}\n", "conflicting-entries", "In", "`X`"),
        ("- op : blend (other)\n", "conflicting-entries", "other", "`blend_v2`"),
    ],
)
def test_what_would_be_wrong_is_an_error(new, code, word, message):
    assert_one_finding(edited("op_compat", "", new), code, word, message)


def test_a_misspelt_grad_op_is_an_error():
    files = edited("op_compat", "blend_grad (", "blend_gard (")
    assert_one_finding(files, "unknown-op", "blend_gard", "mean `blend_grad`?")


def test_entries_that_agree_are_merged():
    compat = "- op : f\n  inputs : {x : X}\n- op : f (g)\n  outputs : {out : Out}\n"
    head = model(spec(op(), compat)).chains[0].head
    assert (head.type, head.inputs[0].name, head.outputs[0].name) == ("g", "X", "Out")


def test_among_many_hand_written_ops_a_sibling_is_no_near_miss():
    others = "".join(f"- op : {n}\n" for n in ["conv3d", "max", "a", "b", "c", "d"])
    files = spec(op("conv2d") + op("fmax") + op("matmul"), others)
    assert findings(files) == []
    files = edited("op_compat", "", "- op : matmull\n", files=files)
    assert_one_finding(files, "near-miss-op", "matmull", "`matmul`", "warning")


def test_a_version_entry_needs_an_op_and_an_action():
    entry = "- op : {}\n  version :\n  - checkpoint : a\n    action : [{{{}}}]\n"
    files = edited("op_version", "", entry.format("blent", "fix_bug : a, comment : b"))
    assert_one_finding(files, "near-miss-op", "blent", "`blend`", "warning")
    files = edited("op_version", "", entry.format("blend", "comment : b"))
    assert_one_finding(files, "missing-key", "comment", "add_attr")


def test_a_scalars_default_must_fit_the_float_that_it_is_stored_as():
    ops = op(args="Tensor x, Scalar a = 1e39")
    assert_one_finding(spec(ops), "bad-default", "1e39", "stored as `float`")
    assert findings(spec(ops, "- op : f\n  scalar : {a : {data_type : double}}")) == []
