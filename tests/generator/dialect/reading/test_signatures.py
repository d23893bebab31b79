import pytest

from tests.support.specs import assert_one_finding, edited, grad, model, op, spec


def test_printing_a_signature_gives_its_input():
    args = 'Tensor[] x, Scalar(int) k = 1, str s = "a, b", int[] p = {1, 2}'
    output = "Tensor(out), Tensor[](rest){k<0 ? x[0].dims()[k]:2}"
    line = f"f ({args}) -> {output}"
    ops = op("f", args, output, "backward : f_grad")
    ops += grad(line, "Tensor out_grad", "Tensor[](x_grad)")
    assert str(model(spec(ops)).chains[0].ops[1].forward) == line


@pytest.mark.parametrize(
    ("old", "new", "code", "word", "message"),
    [
        ("0.5, int", "0.5 int", "malformed-value", "int", "expected `,` or `)`"),
        ("= -1)", "= -1", "malformed-value", "1", "found the end"),
        ("Tensor mask", "mask", "malformed-value", "mask", "needs a type"),
        ("{}", "[]", "malformed-value", "[", "the default of `dims`"),
        ("int axis", "int32 axis", "unknown-type", "int32", "did you mean `int`?"),
        ("Tensor x", "tensor x", "unknown-type", "tensor", "did you mean `Tensor`?"),
        ("int axis", "Qux axis", "unknown-type", "Qux", "the types are"),
        ("Tensor(out)", "int(out)", "unknown-type", "int", "an output is"),
        ("Tensor(out)", "Tensor(out){2}", "malformed-value", "2", "no size"),
        ("Tensor(out)", "Tensor[](out){1;2}", "malformed-value", ";", "C++"),
        ("int axis", "int \u8f74", "invalid-name", "\u8f74", "ASCII"),
        ("op : blend", "op : ../blend", "malformed-value", ".", "expected a name"),
        ("(x -> out)", "(x, out)", "malformed-value", ",", "expected `->`"),
        ("x, Tensor", "x\uff0cTensor", "full-width-punctuation", "\uff0c", "`,`"),
        ("Tensor x", "Tensor\u00a0x", "full-width-punctuation", "\u00a0", "a space"),
    ],
)
def test_a_malformed_value_is_reported_once(old, new, code, word, message):
    found = assert_one_finding(edited("ops", old, new), code, word, message)
    assert found.location.path == "ops.yaml"


def test_a_word_is_located_in_a_quoted_value_over_several_lines():
    text = "'(Tensor x,\n      str s = \"it''s\", innt n)'"
    files = spec(op().replace("(Tensor x)", text))
    found = assert_one_finding(files, "unknown-type", "innt", "`int`")
    assert (found.location.line, found.location.column) == (3, 24)
