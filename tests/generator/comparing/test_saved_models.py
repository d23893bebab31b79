import itertools

import pytest

from generator.errors import UsageError
from tests.support.comparing import X, compared, having, saved
from tests.support.saved_models import FLOAT, INT, VAR, pir, pir_op, program, program_op
from tests.support.specs import op, spec

SUPPORTS = "- op : f\n  scalar : {a : {support_tensor : true}}"
OPTIONAL_Y = having(f"{X}, Tensor y", more="optional : y")


def f(inputs=None, **attrs):
    return program_op("f", {"x": 1} | (inputs or {}), {"out": 1}, **attrs)


@pytest.mark.parametrize(
    ("old", "new", "touched", "untouched"),
    [
        (having("int a = 1"), having("int a = 2"), f(), f(a=INT)),
        (having("Scalar a = 1"), having("Scalar a = 2"), f(), f({"ATensor": 1})),
        (having("int a = 1"), having("int a"), f(), f(a=INT)),
        (having("int a = 1"), having(""), f(a=INT), f()),
        (having(""), having("int a"), f(), f(a=INT)),
        (having("int a = 1"), having("float a = 1"), f(a=INT), f(a=FLOAT)),
        (OPTIONAL_Y, having(X), f({"y": 1}), f({"y": 0})),
        (OPTIONAL_Y, having(f"{X}, Tensor y"), f({"y": 0}), f({"y": 1})),
        (having("Scalar a", SUPPORTS), having("Scalar a"), f(a=VAR), f(a=FLOAT)),
        (spec(op() + op("g")), spec(op("g")), f(), program_op("g")),
        (having(X), having(f"{X}, int a = 1"), None, f()),
        (
            having("int a"),
            having("int a = 1, int b"),
            pir_op("1.f", a="0.a_i32"),
            pir_op("1.f", b="0.a_i32"),
        ),
        (
            having("float a"),
            having("double a"),
            pir_op("1.f", a="0.a_f32"),
            pir_op("1.f", a="0.a_f64"),
        ),
        (having("int[] a"), having("int64_t[] a"), None, pir_op("1.f", a="0.a_array")),
        (having(""), having("Scalar a"), pir_op("1.f"), pir_op("1.f", a="0.a_f32")),
        (having(X), OPTIONAL_Y, pir_op("1.f"), pir_op("1.f", (1, 0))),
        (
            OPTIONAL_Y,
            having(f"{X}, Tensor y"),
            pir_op("1.f", (1, 0)),
            pir_op("1.f", (1, 2)),
        ),
    ],
)
def test_a_change_breaks_only_the_uses_that_it_touches(
    tmp_path, old, new, touched, untouched
):
    def compared_for(*ops):
        files = (
            {"m.json": pir(*ops)} if "#" in untouched else {"m.pdmodel": program(ops)}
        )
        return compared(old, new, models=saved(tmp_path, files))

    assert not compared_for(untouched).is_breaking
    if touched:
        rows = compared_for(touched, untouched, touched).changes
        assert [row.uses for row in rows if row.verdict == "breaking"] == [2]


def test_each_model_gets_the_rows_of_its_own_view(tmp_path):
    files = {
        "a.pdmodel": program([f(a=INT), program_op("feed"), program_op("feed")]),
        "b.json": pir(
            pir_op("1.f", a="0.a_i32"), pir_op("0.combine"), pir_op("1.fetch")
        ),
        "c.json": pir(),
    }
    old, new, models = having(f"{X}, int a"), having(X), saved(tmp_path, files)
    comparison = compared(old, new, models=models)
    assert [(c.model, c.view, c.code) for c in comparison.changes] == [
        (models[0].path, "program", "attribute-removed"),
        (models[0].path, "program", "missing-checkpoint"),
        (models[1].path, "pir", "attribute-removed"),
    ]
    assert list(comparison.uncovered.values()) == [{"feed": 2}, {"pd_op.fetch": 1}, {}]
    assert not compared(old, new, models=models, allow=["f"]).is_breaking
    only_pir = compared(old, new, "pir", models=models)
    assert only_pir.notes == (
        f"{models[0].path} is skipped, because its view is program",
        f"{models[2].path} uses no op of either spec",
    )
    with pytest.raises(UsageError, match="which --view leaves out"):
        compared(old, new, "eager", models=models)


@pytest.mark.parametrize(
    ("content", "target", "misfit"),
    [
        (pir(pir_op("1.f", a="0.a_i32")), "", ""),
        (
            pir(pir_op("1.f", a="0.a_i64")),
            "",
            "`pd_op.f` (1 use) has `a` as ",
        ),
        (pir(pir_op("1.f", a="0.a_i32", b="0.a_i32")), "", "has the attribute `b`"),
        (pir(pir_op("1.g")), "", "`pd_op.g` has no entry there"),
        (pir(pir_op("3.opgen_f", attr_a="0.a_i32")), "extension", ""),
        (pir(pir_op("3.opgen_f")), "extension", "lacks the attribute `attr_a`"),
        (program([f(a=INT)]), "", ""),
        (program([f()]), "", "`f` (1 use) lacks the attribute `a`"),
    ],
    ids=itertools.count(),
)
def test_a_model_that_does_not_fit_the_old_spec_is_named(
    tmp_path, content, target, misfit
):
    old, new = having(f"{X}, int a"), spec(op(args=f"{X}, int64_t a") + op("g"))
    name = "m.json" if content[:1] in ("{", b"{") else "m.pdmodel"
    models = saved(tmp_path, {name: content})
    notes = compared(old, new, target=target, models=models).notes
    assert len(notes) == bool(misfit)
    assert all("does not fit the old spec" in n and misfit in n for n in notes)
