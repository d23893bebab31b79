from dataclasses import replace

import pytest

from generator.pipeline import analyse, analyse_for_output
from tests.support.comparing import compared
from tests.support.specs import MemoryFolder, config, marked, op, write

API = """\
- op : f
  name : [paddle.f, paddle.Tensor.f]
  args_alias :
    use_default_mapping : True
    weight : [alpha]
  pre_process :
    func : Check(x, weight)
- op : f_
  name : [paddle.f_]
  args_mapper :
    func : Mapper
"""
OPS = op(args="Tensor x, float weight = 1") + "  inplace : (x -> out)\n"


def files(old="", new="", ops=OPS):
    assert old in API
    return {"ops.yaml": ops, "python_api_info.yaml": API.replace(old, new, 1)}


def test_a_file_that_fits():
    assert analyse(config(), MemoryFolder(files())).findings == []
    assert compared(files(), files()).changes == ()


@pytest.mark.parametrize(
    ("old", "new", "code", "severity", "word"),
    [
        ("op : f_", "op : g", "unknown-op", "warning", "g"),
        ("weight :", "wieght :", "unknown-argument", "warning", "wieght"),
        ("x, weight)", "x, ratio)", "unknown-argument", "error", "ratio"),
        ("[alpha]", "[x]", "repeated-name", "warning", "x"),
        ("paddle.f_", "paddle.f", "repeated-name", "warning", "paddle.f"),
        ("True", "Ture", "wrong-shape", "error", "Ture"),
        ("args_alias", "arg_alias", "unknown-key", "error", "arg_alias"),
    ],
)
def test_a_mistake(old, new, code, severity, word):
    (only,) = analyse(config(), MemoryFolder(files(old, new))).findings
    assert (only.code, only.severity, marked(only.location)) == (code, severity, word)


def test_only_an_op_with_inplace_has_that_form():
    ops = op(args="Tensor x, float weight = 1")
    (only,) = analyse(config(), MemoryFolder(files(ops=ops))).findings
    assert (only.code, marked(only.location)) == ("unknown-op", "f_")


def test_generate_does_not_read_the_file(tmp_path):
    write(tmp_path, files("[alpha]", "[alpha"))
    assert analyse_for_output(replace(config(), spec=tmp_path)).findings == []


@pytest.mark.parametrize(
    ("old", "new", "forward", "backward", "word"),
    [
        (
            ", paddle.Tensor.f",
            "",
            "public-name-removed",
            "public-name-added",
            "Tensor.f",
        ),
        ("    weight : [alpha]\n", "", "alias-removed", "alias-added", "`alpha`"),
        ("True", "false", "alias-removed", "alias-added", "`input`"),
        ("True\n", "True\n    x : []\n", "alias-removed", "alias-added", "`input`"),
        ("Mapper", "Other", "other-key-changed", "other-key-changed", "Other"),
    ],
)
def test_a_change(old, new, forward, backward, word):
    (change,) = compared(files(), files(old, new)).changes
    assert (change.view, change.code) == ("eager", forward) and word in change.message
    assert [c.code for c in compared(files(old, new), files()).changes] == [backward]


def test_the_usual_alias_written_out_is_no_change():
    written = files("use_default_mapping : True", "x : [input]")
    assert compared(files(), written).changes == ()


def test_an_alias_that_moves_to_another_parameter_is_breaking():
    moved = files("weight : [alpha]", "x : [input, alpha]")
    (change,) = compared(files(), moved).changes
    assert change.verdict == "breaking" and "now means `x`" in change.message
