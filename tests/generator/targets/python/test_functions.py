import ast
import inspect
import json

import black
import pytest

from tests.support.projects import load, python
from tests.support.specs import (
    generated,
    op,
    spec,
)

AWKWARD = [
    *("class", "None", "list", "float", "str", "registry", "Tensor", "REQUIRED"),
    *("abs", "Abs", "ABS", "conv_2d", "conv2d", "grad", "__all__", "_registry", "_1"),
    *("a", "a_op", "a_signature", "dtype_of", "Constant", "AOpMaker", "__debug__"),
]


def test_awkward_op_names_give_distinct_modules_and_functions(tmp_path):
    args, more = "Tensor x, float[] k = {INFINITY}", "inplace : (x -> out)"
    registry = load(tmp_path, "".join(op(name, args, more=more) for name in AWKWARD))
    package = registry.package
    modules = {path.name.lower() for path in (tmp_path / "generated").glob("*.py")}
    assert len(registry) == len(modules) - 2 == len(AWKWARD)
    functions = {getattr(package, name) for name in package.__all__}
    assert len(functions) == 2 * len(AWKWARD)
    assert all(map(inspect.isfunction, functions))
    python("-m", "ruff", "check", "--select", "F", "generated", cwd=tmp_path)


def test_awkward_arguments_give_valid_parameters(tmp_path):
    args = (
        "Tensor in, Tensor in_, Tensor outputs, Tensor F, Tensor Tensor,"
        " DataType lambda = DataType::INT64, int[] float = {1}, bool __debug__"
    )
    signature = inspect.signature(load(tmp_path, op(args=args)).package.f)
    assert {name: repr(p.default) for name, p in signature.parameters.items()} == {
        **dict.fromkeys(
            ["in__", "in_", "outputs", "F_", "Tensor_"], repr(signature.empty)
        ),
        **{"lambda_": "'int64'", "float_": "(1,)", "op__debug__": "REQUIRED"},
    }


@pytest.mark.parametrize(
    "text",
    ['"""; raise SystemExit #', "\\", "a\nb\r\x1b", "{{ x }} Constant", "\u4e2d" * 99],
)
def test_a_specs_text_stays_text(tmp_path, text):
    args = f"(Tensor x, str s = {json.dumps(text)})"
    ops = op(more=f"doc : {json.dumps(text)}").replace("(Tensor x)", json.dumps(args))
    registry = load(tmp_path, ops)
    assert registry["f"].proto.attrs["s"].default == text
    assert "Args:" in registry.package.f.__doc__
    python("-m", "ruff", "check", "--select", "F", "generated", cwd=tmp_path)


@pytest.mark.parametrize(
    "doc",
    ['"Quoted" first', 'Say "hi"', 'Three """ quotes', 'a \\" b', 'long "a-b" ' * 30],
)
def test_a_doc_keeps_its_words(doc):
    text = generated(spec(op(more=f"doc : {json.dumps(doc)}")))["f_op.py"]
    summary = ast.get_docstring(ast.parse(text).body[-1]).partition("\n\n")[0]
    assert summary.split() == doc.split()
    assert black.format_str(text, mode=black.Mode()) == text
