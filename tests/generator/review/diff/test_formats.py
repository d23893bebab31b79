import json

import yaml

from generator.review.diff import formats
from tests.support.comparing import X, compared, having, saved
from tests.support.saved_models import pir, pir_op
from tests.support.specs import op, spec

EVERY_VIEW = ("program", "eager", "pir")
IN_PLACE = "inplace : (x -> out)"
LEGACY = "- op : f (f2)\n  attrs : {{{} : k}}"
OLD, NEW = (
    having(f"{X}, int {name}", LEGACY.format(name), more=IN_PLACE) for name in "ab"
)


def test_text_shows_one_change_once_with_its_verdicts_side_by_side():
    assert formats.as_text(compared(OLD, NEW, *EVERY_VIEW)) == ("""\
f (f2, pd_op.f, pd_op.f_)
  `a` is renamed to `b`
    program: review[python-parameters-changed]  eager: breaking[parameter-renamed]  pir: breaking[attribute-renamed]
    at ops.yaml:2:25
  older models need this in `serialize_deserialize/patch/N.yaml`. If an earlier \
patch file names this op, Paddle drops this entry for the models that need both; add \
these actions to the earlier entry too
    pir: review[patch-needed]
    at ops.yaml:1:8

    op_patches:
      - op_name : pd_op.f
        actions :
          - {action : modify_attr_name, object : a, data : b}
      - op_name : pd_op.f_
        actions :
          - {action : modify_attr_name, object : a, data : b}

1 breaking, 1 review, 0 compatible
Views compared: program (1 op), eager (2 ops), pir (2 ops).
""")


def test_no_change_still_says_what_was_compared():
    assert formats.as_text(compared(OLD, OLD)) == (
        "no changes\nViews compared: program (1 op), eager (2 ops).\n"
    )
    assert formats.as_markdown(compared(OLD, OLD)).endswith("eager (2 ops).\n")


def test_json_has_a_row_for_each_view():
    comparison = compared(
        having("int a = 1"), having("int a = 2"), "eager", "pir", allow=["f"]
    )
    shared = {
        "code": "default-changed",
        "reason": "calls that omit it change meaning",
        "path": "ops.yaml",
        "line": 2,
    }
    shared["message"] = "the default of `a` was `1`, and is `2`"
    eager, pir = json.loads(formats.as_json(comparison))
    assert eager == shared | {
        "op": "f",
        "view": "eager",
        "verdict": "breaking",
        "reason": "calls that omit it change meaning",
        "allowed": True,
    }
    assert pir == shared | {
        "op": "pd_op.f",
        "view": "pir",
        "verdict": "compatible",
        "reason": "a model stores every attribute",
        "allowed": False,
    }


def test_markdown():
    comparison = compared(having("int a = 1"), having("int a = 2"), "eager", "pir")
    assert formats.as_markdown(comparison).splitlines()[2:] == [
        "1 breaking, 0 review, 0 compatible.",
        "",
        "| op | eager | pir |",
        "| --- | --- | --- |",
        "| `f` | breaking | compatible |",
        "",
        "<details>",
        "<summary><code>f</code>: breaking</summary>",
        "",
        "As `pd_op.f`.",
        "",
        "- the default of `a` was `1`, and is `2` (`ops.yaml:2`)",
        "  - eager: **breaking** `default-changed`; pir: **compatible** `default-changed`",
        "",
        "</details>",
        "",
        "Views compared: eager (1 op), pir (1 op).",
    ]


def test_every_format_names_the_model_and_its_uses(tmp_path):
    ops = [pir_op(name, a="0.a_i32") for name in ("1.f", "1.f", "1.f_", "1.fetch")]
    (model,) = saved(tmp_path, {"m.json": pir(*ops)})
    comparison = compared(OLD, NEW, models=[model])
    text = formats.as_text(comparison)
    assert f"    in {model.path}: 3 uses\n" in text
    assert "ops that the spec does not cover: `pd_op.fetch` (1)" in text
    assert "3 uses in `" in formats.as_markdown(comparison)
    rows = json.loads(formats.as_json(comparison))
    assert [(row["model"], row["uses"]) for row in rows[:2]] == [
        (model.path, 2),
        (model.path, 1),
    ]
    assert yaml.safe_load(rows[2]["message"].partition(":\n")[2])["op_patches"]


def test_markdown_fits_a_comment():
    many = spec("".join(op(f"op{n}_{'x' * 50}", f"int a{n}") for n in range(900)))
    text = formats.as_markdown(compared(many, spec(op())))
    assert len(text) < 65_536
    assert "more ops" in text and "Views compared" in text


def test_a_specs_text_stays_text_in_markdown():
    old, new = having('str a = "a"'), having('str a = "`</details>[x](y)@z|"')
    text = formats.as_markdown(compared(old, new, "eager"))
    assert text.count("</details>") == 1
    assert "[x]" not in text and "@z" not in text
