import re
from pathlib import Path

import pytest

from generator import api
from generator.errors import OpgenError, UsageError
from generator.review.rules import Common, Eager, Pir, Program
from tests.support.comparing import X, codes, compared, having
from tests.support.specs import BLEND, ROOT, edited, marked, op, spec, write

PADDLE_3 = {"legacy/ops_exclude.yaml": "[]"}
EVERY_VIEW = ("program", "eager", "pir")


def test_pir_is_compared_by_default_only_in_paddle_3s_layout():
    assert compared(BLEND, BLEND).compared == {"program": 2, "eager": 2}
    assert tuple(compared(BLEND | PADDLE_3, BLEND).compared) == EVERY_VIEW
    (note,) = compared(BLEND, BLEND | PADDLE_3).notes
    assert note.endswith("so its PIR view is not compared")
    with pytest.raises(UsageError, match="did you mean `eager`"):
        compared(BLEND, BLEND, "eagre")


@pytest.mark.parametrize("name", ["blend", "blend_", "blend_v2", "pd_op.blend"])
def test_any_name_of_an_op_allows_it_in_every_view(name):
    new = spec(op("other"))
    assert compared(BLEND, new, *EVERY_VIEW, allow=["blend_grad", "other"]).is_breaking
    comparison = compared(BLEND, new, *EVERY_VIEW, allow=[name])
    assert not comparison.is_breaking
    assert comparison.notes == ()


def test_allow_tells_one_ops_type_from_anothers_name():
    compat = "- op : f (f_v2)\n- op : old_f (f)"
    old = spec(op() + op("old_f", "int a") + op("g"), compat)
    rows = compared(old, spec(op("g")), allow=["f", "none"])
    assert [(c.view, c.op) for c in rows.changes if c.allowed] == [
        ("eager", "f"),
        ("program", "f"),
    ]
    assert rows.notes == ("--allow names `none`, which neither spec has",)


@pytest.mark.parametrize(
    "broken",
    [
        op(args="Tensor x,, int a"),
        op(args=f'{X}, int a = "text"'),
        op(more="optional : [x"),
    ],
)
def test_an_error_in_the_old_spec_hides_only_its_own_op(broken):
    old = spec(op("g", "int k = 1") + broken)
    new = spec(op("g", "int k = 2") + op(args=f"{X}, int a = 1"))
    comparison = compared(old, new, "eager")
    assert [(c.op, c.code) for c in comparison.changes] == [
        ("f", "not-compared"),
        ("g", "default-changed"),
    ]
    assert len(comparison.old_errors) == 1
    assert comparison.notes[0].startswith("the old spec has 1 error")
    with pytest.raises(OpgenError, match="1 error"):
        compared(new, old)


def test_the_fix_of_a_compat_entry_is_no_break():
    old, new = (
        having(X, f"- op : f\n  inputs : {names}") for names in ("X", "{x : X}")
    )
    assert "not-compared" in codes(old, new, "program")
    assert not compared(old, new).is_breaking


def test_an_old_file_that_cannot_be_read_makes_no_op_new():
    comparison = compared({"ops.yaml": b"\xff\xff\xff"}, edited(), "program")
    assert [change.code for change in comparison.changes] == ["not-compared"]


def test_the_review_page_has_every_rule_under_its_view_and_verdict():
    page = (ROOT / "docs/review.md").read_text("utf-8")
    tables = {part.partition("\n")[0]: part for part in page.split("\n### ")}
    for heading, rules in (
        ("In every view", Common),
        ("Program", Program),
        ("Eager", Eager),
        ("PIR and extension", Pir),
    ):
        rows = re.findall(r"(?m)^\| (\w+) \|.*\| (`.*`) \|$", tables[heading])
        listed = {(v, code) for v, codes in rows for code in codes.split(", ")}
        assert listed == {(rule.verdict, f"`{rule.code}`") for rule in rules}


def test_an_inherited_error_outside_the_program_view_does_not_stop_the_diff():
    def having_broken(args):
        return spec(op(args=args), **{"inconsistent/static_ops": op("g", "Tensr x")})

    comparison = compared(having_broken("int a = 1"), having_broken("int a = 2"))
    assert comparison.is_breaking
    assert "the new spec has 1 error" in comparison.notes
    with pytest.raises(OpgenError, match="1 error"):
        compared(having("int a = 1") | PADDLE_3, having_broken("int a = 1"))


def test_a_file_of_no_view_is_named_if_it_differs():
    old, new = (BLEND | {"strings_ops.yaml": op(name)} for name in "fg")
    assert compared(old, old).notes == ()
    (note,) = compared(old, new).notes
    assert note.startswith("`strings_ops.yaml` differs, but belongs to no view")


def test_deleting_an_entry_that_could_not_be_read_is_a_break():
    old = spec(op("g") + op(more="optional : [x"))
    comparison = compared(old, spec(op("g")), "eager", "pir")
    assert [(c.op, c.code) for c in comparison.changes] == [
        ("f", "op-removed"),
        ("pd_op.f", "op-removed"),
    ]
    assert marked(comparison.changes[0].location).startswith("f")


def test_a_renamed_attribute_is_renamed_in_every_view():
    comparison = compared(having("int a = 1"), having("int b = 1"), *EVERY_VIEW)
    breaks = [c.code for c in comparison.changes if c.verdict == "breaking"]
    assert breaks == ["attribute-renamed", "parameter-renamed", "attribute-renamed"]


def test_a_shared_entry_is_cited_on_the_side_that_has_the_thing(tmp_path):
    compat = "- op : f\n  inputs : {y : Y}\n"
    tensor = "- op : h\n  scalar : {s : {support_tensor : true}}\n"
    kept = op("g") + op("h", "Scalar s")
    old = spec(op(args="Tensor x, Tensor y") + kept, compat + tensor) | PADDLE_3
    new = spec("# One.\n# Two.\n" + op() + kept, "- op : first\n" + compat)
    new["legacy/ops_exclude.yaml"] = "- g"
    comparison = api.diff(write(tmp_path / "old", old), write(tmp_path / "new", new))
    places = {
        (c.op, c.code): (Path(c.location.path).parent.name, c.location.line)
        for c in comparison.changes
    }
    entry_lines = op().count("\n")
    assert places["g", "op-removed"] == ("old", entry_lines + 1)
    assert places["f", "input-removed"] == ("old", 2)
    assert places["h", "support-tensor-removed"] == ("new", 2 * entry_lines + 4)
    assert places["pd_op.h", "input-became-attribute"] == ("old", 2 * entry_lines + 2)


def test_an_error_in_a_shared_entry_is_cited_on_each_side(tmp_path):
    broken = op("g", "Tensr x") + op("h") + op("h", "int a")
    old = write(tmp_path / "old", spec(broken))
    new = write(tmp_path / "new", spec("# One.\n" + op() + broken))
    with pytest.raises(api.SpecError) as raised:
        api.diff(old, new)
    fresh = list(api.load(new).check().findings)
    assert len(fresh) == 2
    assert list(raised.value.findings) == fresh

    old = write(old, spec(op("k"), **{"inconsistent/static_ops": broken}))
    new = write(
        new, spec(op("k"), **{"inconsistent/static_ops": "# One.\n" + op() + broken})
    )
    fresh = list(api.load(old).check().findings)
    assert list(api.diff(old, new).old_errors) == fresh
