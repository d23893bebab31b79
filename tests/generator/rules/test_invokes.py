import pytest

from tests.support.specs import assert_one_finding, findings, op, spec


def invoking(own, passed, slot):
    entry = f"- op : f\n  args : (Tensor x, {own})\n  output : Tensor\n"
    return spec(f"{entry}  invoke : g(x, {passed})\n" + op("g", f"Tensor x, {slot}"))


@pytest.mark.parametrize(
    ("own", "passed", "slot"),
    [
        ("float a", "a", "int n"),
        ("Scalar(float) a", "a", "int64_t n"),
        ("double[] a", "a", "IntArray n"),
        ("float a", "a", "bool n"),
        ("int a", "1.5", "int n"),
    ],
)
def test_a_float_cannot_be_handed_to_an_int(own, passed, slot):
    assert_one_finding(
        invoking(own, passed, slot), "invoke-mismatch", passed, "not fit"
    )


def test_a_whole_number_written_as_a_float_is_a_warning():
    files = invoking("int a", "2.0", "int n")
    assert_one_finding(files, "invoke-mismatch", "2.0", "is a float", "warning")


@pytest.mark.parametrize(("own", "slot"), [("int", "float"), ("Scalar", "Scalar(int)")])
def test_what_may_be_whole_is_handed_on(own, slot):
    assert findings(invoking(f"{own} a", "a", f"{slot} n")) == []
