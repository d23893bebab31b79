import json

import pytest
import yaml

from generator.review import diff_formats
from generator.review.change import RULES
from generator.review.diff import diff
from tests.support.specs import BLEND, ROOT, edited, model, op, spec

X = "Tensor x"
SUPPORTS = "- op : f\n  scalar : {a : {support_tensor : true, tensor_name : ATensor}}"


def changes(old, new):
    return diff(model(old), model(new))


def codes(old, new):
    """Less the reminder that every change of a proto gets."""
    return [c.code for c in changes(old, new) if c.code != "missing-checkpoint"]


def having(args, compat="", **entry):
    return spec(op(args=args, **entry), compat)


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
        (having(X), having(X, more="intermediate : out"), "intermediate-changed", None),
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
    ],
)
def test_each_change_is_reported_once_in_each_direction(old, new, forward, backward):
    assert codes(old, new) == [forward]
    assert codes(new, old) == [backward or forward]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (spec(op() + op("g")), spec(op("g") + op())),
        (spec(op() + op("g")), spec(op("g"), static_ops=op())),
        (spec(op()), spec(op("g", kernel="func : f"), "- op : g (f)")),
        (having("float a = 0.1"), having("float  a=0.10000000149f")),
        (having("double a = NAN"), having("double a = NAN")),
        (having(X), having(X, kernel="func : f {dense -> dense}\nparam : x")),
    ],
)
def test_what_means_the_same_is_no_change(old, new):
    assert changes(old, new) == []


@pytest.mark.parametrize(
    "history", ["", "- op : f\n  version :\n    - {checkpoint : a, action : []}\n"]
)
def test_the_printed_checkpoint_mends_the_reminder(history):
    old = spec(op(), op_version=history)
    new = spec(op(args=f'{X}, str[] s = {{"a"}}'), op_version=history)
    reminder, added = changes(old, new)
    assert (reminder.code, added.code) == ("missing-checkpoint", "attribute-added")
    mended = edited("op_version", "", reminder.entry, files=new)
    assert changes(old, mended) == [added]
    (action,) = yaml.safe_load(mended["op_version.yaml"])[0]["version"][-1]["action"]
    assert (action["add_attr"], action["default"]) == (
        "s",
        'std::vector<std::string>{"a"}',
    )


def test_swapped_legacy_names_are_breaking():
    args = "Tensor x, Tensor y"
    swapped = having(args, "- op : f\n  inputs : {x : y, y : x}")
    assert codes(having(args), swapped)[:2] == ["input-renamed", "input-renamed"]


def test_a_lost_checkpoint_is_for_review():
    history = "- {op : f, version : [{checkpoint : a, action : []}]}"
    assert codes(spec(op(), op_version=history), spec(op())) == ["checkpoint-changed"]


def test_a_long_fact_shows_the_part_that_differs_at_its_line():
    (change,) = changes(BLEND, edited("backward", "weight, 0)", "weight, 1)"))
    assert change.location[:2] == ("backward.yaml", 19)
    assert change.message == (
        "the grad op: was `..., X = gradient of output X@GRAD, dim = 0, dims = [], ...`,"
        " and is `..., X = gradient of output X@GRAD, dim = 1, dims = [], ...`"
    )


def test_the_formats():
    found = changes(having("int a = 1"), having("int a = 2"))[:1]
    message = "the default of `a` was `1`, and is `2`"
    assert diff_formats.as_text(found, ()) == (
        f"f\n  breaking[default-changed]: {message}\n    at ops.yaml:2:15\n\n"
        "1 breaking, 0 review, 0 compatible\n"
    )
    assert json.loads(diff_formats.as_json(found, {"f"})) == [
        {
            "op": "f",
            "verdict": "breaking",
            "code": "default-changed",
            "message": message,
        }
        | {"path": "ops.yaml", "line": 2, "allowed": True}
    ]
    assert diff_formats.as_markdown(found, ()).splitlines()[4:] == [
        "| op | breaking | review | compatible |",
        "| --- | ---: | ---: | ---: |",
        "| `f` | 1 |  |  |",
        "",
        "<details>",
        "<summary><code>f</code>: breaking</summary>",
        "",
        f"- **breaking** `default-changed`: {message} (`ops.yaml:2`)",
        "",
        "</details>",
    ]


def test_a_specs_text_stays_text_in_markdown():
    found = changes(having('str a = "a"'), having('str a = "`</details>[x](y)@z|"'))
    text = diff_formats.as_markdown(found[:1], ())
    assert text.count("</details>") == 1
    assert not {"[x]", "@z"} & {
        text[n : n + k] for n in range(len(text)) for k in (2, 3)
    }


def test_the_review_page_has_every_rule_under_its_verdict():
    rows = (ROOT / "docs/review.md").read_text("utf-8").splitlines()
    for code, verdict in RULES.items():
        assert any(
            row.startswith(f"| {verdict} ") and f"`{code}`" in row for row in rows
        )
