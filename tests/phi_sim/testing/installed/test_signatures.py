import pytest

from phi_sim.testing.installed.signatures import difference, read_signatures
from phi_sim.testing.subject import Declaration, Parameter

HEADER = (
    "PADDLE_API std::tuple<Tensor, std::vector<Tensor>> blend(const Tensor& x,"
    " const paddle::optional<Tensor>& mask, const IntArray& dims = {1, 2},"
    ' double weight = 0.5, const std::string& mode = "a, b",'
    " paddle::optional<std::tuple<paddle::Tensor*, paddle::Tensor*>> predefined_out"
    " = paddle::none);\n"
)
X, MASK = Parameter("x", "Tensor"), Parameter("mask", "Tensor", None)
DIMS, MODE = Parameter("dims", "int[]"), Parameter("mode", "str")
WEIGHT = Parameter("weight", "Scalar")


@pytest.mark.parametrize(
    ("parameters", "outputs", "expected"),
    [
        ((X, MASK, DIMS, WEIGHT, MODE), "ab", None),  # only number types differ
        ((X, MASK, DIMS, WEIGHT), "ab", "has `str mode`"),
        ((X, MASK, WEIGHT, DIMS, MODE), "ab", "has the arguments in another order"),
        ((X, MASK, DIMS, WEIGHT, MODE), "a", "returns 2 outputs, not 1"),
        (
            (X, Parameter("mask", "Tensor"), DIMS, WEIGHT, MODE),
            "ab",
            "has `optional Tensor mask` and lacks `Tensor mask`",
        ),
        (
            (X, MASK, DIMS, Parameter("weight", "bool"), MODE),
            "ab",
            "has `number weight` and lacks `bool weight`",
        ),
    ],
)
def test_a_difference_is_named(parameters, outputs, expected):
    entry = Declaration("blend", parameters, tuple(outputs))
    assert difference(entry, read_signatures(HEADER)["blend"]) == expected
