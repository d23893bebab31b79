import pytest

from tests.support.specs import assert_one_finding, edited, findings, op, spec


def test_an_op_defined_twice_cites_both_places():
    files = edited("ops", "", op("blend_"))
    found = assert_one_finding(files, "duplicate-op", "blend_", "defined twice")
    assert (found.location.line, found.other.line) == (13, 1)


@pytest.mark.parametrize(
    ("ops", "code", "word", "message"),
    [
        (op(args="Tensor x, int x"), "duplicate-argument", "x", "two arguments"),
        (op(output="Tensor(x)"), "duplicate-argument", "x", "two arguments"),
        (op("g") + op(more="invoke : g(x)"), "conflicting-keys", "invoke", "keep one"),
        (op().split("  kernel")[0], "missing-key", "f", "`kernel`"),
        (op().replace("infer_meta", "traits"), "missing-key", "f", "`infer_meta`"),
    ],
)
def test_an_entry_must_be_whole_and_unambiguous(ops, code, word, message):
    assert_one_finding(spec(ops), code, word, message)


def test_a_rule_can_be_switched_off():
    files = edited("ops", "", "  colour : blue\n")
    assert [finding.code for finding in findings(files)] == ["unknown-key"]
    assert findings(files, ignore=("unknown-key",)) == []


def test_a_key_that_is_passed_over_does_not_stand_for_a_required_one():
    files = edited("ops", "func : blend", "fun : blend")
    assert_one_finding(
        files, "missing-key", "kernel", "`func`", ignore=("unknown-key",)
    )
