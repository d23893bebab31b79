"""test_extension_against_paddle.py checks the verdicts themselves."""

import json
import subprocess

import pytest

from generator import api
from generator.commands import main
from tests.support.comparing import X, codes, compared, having, saved
from tests.support.saved_models import pir, pir_op
from tests.support.specs import BLEND, edited, grad, op, spec, write

PROJECT = '[tool.opgen]\ntarget = "extension"\nextension-name = "{}"\n'


def rows(comparison):
    return [(c.op, c.code) for c in comparison.changes if c.view == "extension"]


def test_it_is_a_default_view_only_for_that_target():
    old, new = having(X), having(f"{X}, float phase = 0.0")
    assert not compared(old, new).is_breaking
    comparison = compared(old, new, target="extension")
    assert list(comparison.compared) == ["program", "eager", "extension"]
    assert rows(comparison) == [("custom_op.opgen_f", "attribute-added")]
    assert comparison.is_breaking
    for name in ("f", "custom_op.opgen_f"):
        assert not compared(old, new, target="extension", allow=[name]).is_breaking


def test_grad_ops_and_in_place_forms_have_their_own_rows():
    new = edited(
        "ops",
        "  inplace : (x -> out)\n",
        "",
        "backward",
        "Scalar weight)\n  output : Tensor(x_grad)",
        "Scalar weight, int axis)\n  output : Tensor(x_grad)",
        "backward",
        "grad_out, Scalar weight)",
        "grad_out, Scalar weight, int axis)",
    )
    assert [
        row
        for row in rows(compared(BLEND, new, "extension"))
        if "changed" not in row[1]
    ] == [
        ("custom_op.opgen_blend_InPlace_", "op-removed"),
        ("custom_op.opgen_blend_Grad", "attribute-added"),
    ]


def test_legacy_names_do_not_matter():
    assert codes(BLEND, BLEND | {"op_compat.yaml": "[]"}, "extension") == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("int[] a", "bool[] a", ["attribute-type-changed"]),
        ("Scalar a", "Scalar(int) a", []),
        ("Scalar a", "Scalar b", ["attribute-renamed", "input-renamed"]),
        ("int64_t[] a", "IntArray a", ["attribute-type-changed", "input-added"]),
        ("Scalar a, Scalar b", "Scalar b, Scalar a", ["inputs-reordered"]),
    ],
)
def test_attributes_as_a_custom_op_carries_them(old, new, expected):
    found = codes(having(f"{X}, {old}"), having(f"{X}, {new}"), "extension")
    assert [code for code in found if not code.startswith(("sig", "infer"))] == expected


def test_an_optional_input_gives_the_grad_op_a_flag():
    def with_grad(more):
        args = "Tensor x, Tensor y"
        backward = grad(
            f"f ({args}) -> Tensor(out)",
            "Tensor out_grad",
            "Tensor(x_grad), Tensor(y_grad)",
        )
        return spec(op(args=args, more=f"backward : f_grad\n{more}"), backward=backward)

    assert rows(compared(with_grad(""), with_grad("optional : y"), "extension")) == [
        ("custom_op.opgen_f", "kernel-key-changed"),
        ("custom_op.opgen_f", "became-optional"),
        ("custom_op.opgen_f_Grad", "attribute-added"),
    ]


def test_a_model_is_compared_by_its_custom_ops(tmp_path):
    old, new = having(X), having(f"{X}, int a = 1")
    ops = pir_op("3.opgen_f"), pir_op("3.other_f"), pir_op("1.f"), pir_op("1.fetch")
    models = saved(tmp_path, {"m.json": pir(*ops), "plain.json": pir(pir_op("1.f"))})
    comparison = compared(old, new, target="extension", models=models)
    assert [(c.op, c.uses) for c in comparison.changes] == [("custom_op.opgen_f", 1)]
    assert list(comparison.uncovered.values()) == [{"custom_op.other_f": 1}, {}]
    assert comparison.notes == (f"{models[1].path} uses no op of either spec",)
    # The target may be given only on the command line of `generate`.
    assert ("custom_op.opgen_f", "attribute-added") in rows(
        compared(old, new, models=models)
    )


def test_a_new_extension_name_renames_every_op(tmp_path, monkeypatch):
    def git(*words):
        author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *author, *words], check=True, capture_output=True)

    monkeypatch.chdir(
        write(tmp_path, having(X) | {"pyproject.toml": PROJECT.format("a")})
    )
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    assert api.diff("HEAD").changes == ()
    write(tmp_path, {"pyproject.toml": PROJECT.format("b")})
    (change,) = api.diff("HEAD").changes
    assert (change.verdict, change.code) == ("breaking", "op-renamed")
    assert change.message == "`custom_op.a_f` is renamed to `custom_op.b_f`"


def test_a_copy_of_the_yaml_has_the_projects_name(tmp_path):
    old = write(tmp_path / "old", having(X))
    new = write(tmp_path / "new", having(X) | {"pyproject.toml": PROJECT.format("a")})
    assert api.diff(old, new).changes == api.diff(new, old).changes == ()


@pytest.mark.parametrize("name", ["f", "a_f", "custom_op.a_f"])
def test_explain_shows_the_registered_op(tmp_path, capsys, name):
    files = having(f"{X}, Scalar s = 1") | {"pyproject.toml": PROJECT.format("a")}
    assert main(["explain", name, str(write(tmp_path, files)), "--format", "json"]) == 0
    *_, custom = json.loads(capsys.readouterr().out)
    assert (custom["view"], custom["op"]) == ("extension", "custom_op.a_f")
    assert [slot["name"] for slot in custom["inputs"]] == ["x", "s"]
    assert custom["attrs"] == [{"name": "attr_s", "type": "pir::StrAttribute"}]
