from dataclasses import replace

import pytest

from generator.evidence.wheel import Attribute, InstalledOp, Slot, Wheel
from generator.rules.installed import against_wheel, condensed
from tests.support.specs import BLEND, edited, marked, model, op, spec


def by_name(*items):
    return {item.name: item for item in items}


INSTALLED = InstalledOp(
    inputs=by_name(
        Slot("X", []),
        *(Slot(name, ["dispensable"]) for name in ("Mask", "Dims", "WeightTensor")),
    ),
    outputs=by_name(Slot("Out", [])),
    attrs=by_name(
        Attribute("dims", "INTS", False, False, True, []),
        Attribute("weight", "FLOAT", False, False, True, 0.5000000119),
        Attribute("dim", "INT", False, False, True, -1),
    ),
    extra_attrs={"use_fast": False},
    has_grad=True,
)
WHEEL = Wheel(
    "9.9",
    {"blend_v2": INSTALLED},
    {"blend_v2": "blend", "blend_v2_grad": "blend_grad"},
    frozenset({"blend", "blend_grad"}),
)


def found(files, wheel=WHEEL):
    outcomes = against_wheel(model(files), wheel)
    return condensed(f for outcome in outcomes for f in outcome.findings)


def test_an_equal_op_is_resolved():
    assert [one[1:3] for one in against_wheel(model(BLEND), WHEEL)] == [([], None)] * 2


@pytest.mark.parametrize(
    ("edit", "word", "message"),
    [
        (("ops", "axis = -1", "axis = 0"), "0", "defaults `dim` to -1, not 0"),
        (("ops", "  optional : mask\n", ""), "mask", "input `Mask` as optional"),
        (("ops", "  backward : blend_grad\n", ""), "blend", "has a grad op"),
        (("op_compat", "data_type : int", "data_type : int64_t"), "dims", "not LONGS"),
        (
            ("op_compat", "      tensor_name : Dims\n", ""),
            "blend",
            "input `Dims`, which",
        ),
        (
            ("op_compat", "out : Out", "out : Outs"),
            "out",
            "no output `Outs`, but `Out`",
        ),
        (("op_compat", "axis : dim", "axis : dm"), "axis", "no attribute `dm`"),
        (("op_compat", "= false", "= true"), "true", "`use_fast` to false, not true"),
        (("op_compat", "false]", "false, int a = 0]"), "a", "no extra attribute `a`"),
        (
            ("op_compat", "bool use_fast = false", ""),
            "blend",
            "extra attribute `use_fast`",
        ),
        (
            ("op_compat", "Dims\n", "Dims\n      support_tensor : true\n"),
            "dims",
            "not let",
        ),
    ],
)
def test_each_difference_is_marked(edit, word, message):
    marks = {marked(one.location): one for one in found(edited(*edit))}
    assert message in marks[word].message
    assert marks[word].code == "differs-from-paddle"


def test_an_attribute_that_is_missing():
    attrs = INSTALLED.attrs | by_name(Attribute("k", "INT", False, False, False, None))
    wheel = replace(WHEEL, ops={"blend_v2": INSTALLED._replace(attrs=attrs)})
    (only,) = found(BLEND, wheel)
    assert "has the attribute `k` (INT), which is missing here" in only.message


def test_a_kernel_that_is_not_registered():
    (only,) = found(edited("backward", "func : blend_grad", "func : blend_back"))
    assert (only.code, marked(only.location)) == ("unknown-kernel", "blend_back")


def test_a_wheel_without_the_op_s_device_leaves_it_unresolved():
    every = against_wheel(model(BLEND), replace(WHEEL, kernels=frozenset()))
    assert [(one.findings, "device" in one.gap) for one in every] == [([], True)] * 2


def test_an_op_that_paddle_lacks_is_a_note():
    (only,) = found(edited("op_compat", "(blend_v2)", "(blend_v3)"))
    assert only.code == "not-in-paddle" and "nearest is `blend_v2`" in only.message


@pytest.mark.parametrize(("ops", "findings"), [("abcd", 5), ("abcdefg", 2)])
def test_a_difference_that_many_ops_share_is_reported_once(ops, findings):
    slots = by_name(Slot("x", [])), by_name(Slot("out", []))
    shared = InstalledOp(*slots, {}, {"use_new": False}, False)
    installed = dict.fromkeys(ops, shared)
    installed["b"] = shared._replace(inputs=by_name(Slot("x", ["dispensable"])))
    wheel = Wheel("9.9", installed, dict.fromkeys(ops, "f"), frozenset({"f", *ops}))
    messages = [f.message for f in found(spec("".join(map(op, ops))), wheel)]
    assert len(messages) == findings
    assert "`b` of Paddle 9.9 has the input `x` as optional" in messages
    assert ("the same in 6 other ops: b, c, d, e, ..." in messages[0]) == (
        len(ops) == 7
    )
