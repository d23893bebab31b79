import math

import pytest

from tests.support.specs import assert_one_finding, model, op, spec


def with_default(declaration):
    return spec(op(args=f"Tensor x, {declaration}"))


@pytest.mark.parametrize(
    ("type", "text", "value"),
    [
        ("float", ".5f", 0.5),
        ("float", "2.", 2.0),
        ("float", "1", 1.0),
        ("float", "1.0f/4", 0.25),
        ("double", "-1e-5", -1e-5),
        ("float", "-std::numeric_limits<float>::infinity()", -math.inf),
        ("int", "(2 << 12) - 1", 8191),
        ("int", "1 + 2 * 3 - 4", 3),
        ("int", "-7 / 2", -3),
        ("int", "-7 % 2", -1),
        ("int", "0x1F | 010", 31),
        ("int64_t", "10000L", 10000),
        ("int64_t", "INT64_MAX", 2**63 - 1),
        ("bool", "!true", False),
        ("str", r'"a, (b) = {c} \"d\"\n"', 'a, (b) = {c} "d"\n'),
        ("str", r'"\303\251\u4e2d"', "é中"),
        ("int[]", "{1,-1}", (1, -1)),
        ("float[]", "{1, .5}", (1.0, 0.5)),
        ("str[]", '{"127.0.0.1:6164", "}"}', ("127.0.0.1:6164", "}")),
        ("IntArray", "-1", (-1,)),
        ("Scalar", '"1e-5"', 1e-5),
        ("DataType", "DataType::FLOAT32", 5),
        ("DataType", "phi::DataType::UNDEFINED", -1),
        ("Place", "CPUPlace()", 1),
        ("Place", "{}", 0),
        ("DataLayout", "DataLayout::NCHW", 2),
        ("int", "phi::GetLimit(1) * 2", None),
    ],
)
def test_defaults_are_evaluated_as_cpp_would(type, text, value):
    (attr,) = model(with_default(f"{type} a = {text}")).chains[0].head.attrs
    assert repr(attr.default.value) == repr(value)


@pytest.mark.parametrize(
    ("declaration", "word", "message"),
    [
        ('int a = "last"', '"last"', "does not fit `int a`"),
        ("int a = 1.5", "1.5", "not an integer"),
        ("int a = 1 << 31", "1 << 31", "out of range"),
        ("int a = 1 << 9999999999", "1 << 9999999999", "64 bits"),
        ("int a = 1 / 0", "1 / 0", "cannot be evaluated"),
        ("float a = 1e39", "1e39", "out of range"),
        ("float a = 1.0.0", "1.0.0", "not a valid"),
        ("bool a = True", "True", "did you mean `true`?"),
        ("bool a = 2", "2", "does not fit"),
        ("str a = NCHW", "NCHW", 'did you mean `"NCHW"`?'),
        (r'str a = "\xff"', r'"\xff"', "invalid escape"),
        ("int[] a = 1", "1", "`{1, 2}`"),
        ("int a = {1}", "{1}", "does not fit"),
        ("IntArray a = {0.5}", "{0.5}", "not an integer"),
        ('Scalar a = "x"', '"x"', "does not fit"),
        ("DataType a = DataType::FLOAT", "DataType::FLOAT", "did you mean `DataType::"),
        ("Tensor a = 0", "0", "`optional`"),
    ],
)
def test_a_default_that_does_not_fit_is_an_error(declaration, word, message):
    assert_one_finding(with_default(declaration), "bad-default", word, message)


@pytest.mark.parametrize("declaration", ["int a = true", "bool a = 1", "int a = 2.0"])
def test_a_default_that_needs_a_conversion_is_a_warning(declaration):
    word = declaration.split()[-1]
    files = with_default(declaration)
    assert_one_finding(files, "loose-default", word, "another type", "warning")


def test_a_deep_expression_is_refused():
    files = with_default("int a = " + "(" * 5000 + "1" + ")" * 5000)
    assert_one_finding(files, "limit-exceeded", "(", "nested")
