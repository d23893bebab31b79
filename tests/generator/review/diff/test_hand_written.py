import pytest

from tests.support.comparing import codes, compared
from tests.support.specs import edited, op, spec

ENTRY = """\
- op : chop (chop2)
  inputs : {x : X}
  attrs : {k : count}
  int_array :
    cuts : {data_type : int, tensor_name : Cuts}
  extra : {attrs : bool fast = false}
"""
BY_HAND = spec(op(), ENTRY)
IN_YAML = spec(op() + op("chop", "Tensor x, IntArray cuts, int k"), ENTRY)


def test_a_changed_entry_of_a_hand_written_op_is_for_review():
    new = edited("op_compat", ": X", ": In", "op_compat", "Cuts", "At", files=BY_HAND)
    assert [(c.op, c.verdict, c.message) for c in compared(BY_HAND, new).changes] == [
        ("chop2", "review", "the legacy name of `x` was `X`, and is `In`"),
        ("chop2", "review", "`tensor_name` of `cuts` was `Cuts`, and is `At`"),
    ]


def test_an_entry_that_comes_or_goes():
    assert codes(BY_HAND, spec(op()), "program") == ["compat-changed"]
    assert codes(spec(op()), BY_HAND, "program") == ["compat-changed"]


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        ((), None),
        (("op_compat", " (chop2)", ""), "op-renamed"),
        (("op_compat", "x : X", "x : In"), "input-renamed"),
        (("op_compat", "  attrs : {k : count}\n", ""), "attribute-renamed"),
        (("op_compat", "Cuts", "At"), "input-renamed"),
        (("op_compat", ", tensor_name : Cuts", ""), "input-removed"),
        (("op_compat", "int,", "int64_t,"), "attribute-type-changed"),
        (
            ("ops", ", int k", "", "op_compat", "  attrs : {k : count}\n", ""),
            "attribute-removed",
        ),
        (("op_compat", "false", "true"), "compat-changed"),
    ],
)
def test_an_op_that_moves_into_the_yaml_is_held_to_its_entry(edit, code):
    found = codes(BY_HAND, edited(*edit, files=IN_YAML), "program")
    assert sorted(found) == sorted(filter(None, [code, "op-moved-to-yaml"]))


def test_a_move_may_take_new_yaml_names_under_the_old_legacy_ones():
    entry = ENTRY.replace("chop (", "cut (").replace("x : X", "source : X")
    new = spec(op() + op("cut", "Tensor source, IntArray cuts, int k"), entry)
    assert codes(BY_HAND, new, "program") == ["op-moved-to-yaml"]


def test_an_op_that_leaves_the_yaml_has_one_row():
    (row,) = compared(IN_YAML, BY_HAND, "program").changes
    assert (row.code, row.op) == ("op-removed", "chop2")
    assert "may now be written by hand" in row.message
