import pytest

from tests.support.specs import assert_one_finding, edited, op, spec


@pytest.mark.parametrize(
    ("old", "new", "word", "message"),
    [
        ("mask : Mask", "mask : X", "X", "`x` and `mask`"),
        ("axis : dim", "axis : weight", "weight", "`weight` and `axis`"),
        ("out : Out", "out : Mask", "Mask", "`mask` and `out`"),
        ("tensor_name : Dims", "tensor_name : X", "X", "tensor input of `dims`"),
        ("mask : Mask", "mask : WeightTensor", "WeightTensor", "input of `weight`"),
        ("bool use_fast", "bool dim", "dim", "the extra attribute"),
    ],
)
def test_names_must_differ_after_renaming(old, new, word, message):
    files = edited("op_compat", old, new)
    found = assert_one_finding(files, "name-collision", word, message)
    assert found.location.path == "op_compat.yaml"


def test_two_ops_cannot_share_a_type():
    files = spec(op("a") + op("b"), "- op : a (b)\n")
    found = assert_one_finding(files, "duplicate-op", "b", "both registered as `b`")
    assert found.location.path == "op_compat.yaml"


def test_two_sets_cannot_share_a_name():
    files = spec(op("a"), static_ops=op("a"))
    assert_one_finding(files, "duplicate-op", "a", "(static set)")
