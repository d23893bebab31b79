import ast
import re

import black
import pytest

from generator.project import load
from tests.support.projects import ROOT, python
from tests.support.specs import BLEND, generated, grad, op, spec


def files(spec_files):
    return generated(spec_files, target="extension", extension_name="mine")


def test_the_python_is_clean_and_imports_nothing_of_ours(project):
    package = load(project).generate()
    python(
        "-m",
        "ruff",
        "check",
        "--config",
        ROOT / "pyproject.toml",
        ".",
        cwd=package.folder,
    )
    for name, text in package.files.items():
        assert str(project) not in text
        if name.endswith(".py"):
            assert not re.search(r"(?m)^\s*(from|import) (generator|phi_sim)", text)
        if (
            name.endswith(".py") and "/" not in name
        ):  # CI formats the rest at its source
            assert black.format_str(text, mode=black.Mode()) == text
    assert "\nFORMAT_VERSION = 1\n" in package.files["_library.py"]
    assert package.changes() == []


def test_the_header_declares_what_the_author_defines():
    header = " ".join(files(BLEND)["ops.h"].split())
    for declaration in (
        "void BlendInferMeta(const MetaTensor& x, const IntArray& dims, MetaTensor* out);",
        "template <typename T, typename Context> void BlendGradKernel("
        " const Context& dev_ctx, const DenseTensor& x,"
        " const paddle::optional<DenseTensor>& mask, const DenseTensor& out_grad,"
        " const Scalar& weight, DenseTensor* x_grad);",
    ):
        assert declaration in header


def test_an_invoke_passes_its_literals_and_the_forward_attributes():
    module = ast.parse(files(BLEND)["_ops.py"])
    rule = next(
        n for n in module.body if getattr(n, "name", "") == "_blend_double_grad"
    )
    assert ast.unparse(rule.body).splitlines() == [
        "grads = _BLEND.call([use.output_grad('x_grad'), use.input('mask')],"
        " [(), use.attr('weight'), 0])",
        "return {'out_grad': grads[0]}",
    ]


@pytest.mark.parametrize(
    ("data_type", "printed"),
    [("", "DtypeOf(y, x)"), ("data_type : x", "DtypeOf(x)")],
)
def test_the_kernels_dtype_is_the_models_choice(data_type, printed):
    entry = op(
        args="Tensor x, Tensor y", more="optional : y", kernel=f"func : f\n{data_type}"
    )
    assert f"opgen::{printed}" in files(spec(entry))["ops.cc"]


def test_a_grad_op_does_not_take_its_dtype_from_an_input_without_a_gradient():
    forward = op(args="Tensor x, Tensor y", more="backward : f_grad")
    entries = forward + grad(
        "f (Tensor x, Tensor y) -> Tensor(out)", "Tensor y, Tensor out_grad"
    )
    assert "opgen::DtypeOf(out_grad)" in files(spec(entries))["ops.cc"]


def test_names_that_a_language_keeps_are_dodged():
    args = "Tensor class, Tensor call, int lambda, int new"
    printed = files(spec(op("list", args, more="doc : 'Ends in \"a quote\"'")))
    assert (
        "const DenseTensor& class_arg,\n    const DenseTensor& call_arg,"
        in printed["ops.h"]
    )
    function = next(n for n in ast.parse(printed["_ops.py"]).body if hasattr(n, "args"))
    assert function.name == "list_"
    assert [arg.arg for arg in function.args.args] == [
        "class_",
        "call",
        "lambda_",
        "new",
    ]
    assert ast.get_docstring(function).strip() == 'Ends in "a quote"'


def test_only_an_op_with_one_order_leaves_its_gradient_to_paddle():
    once = op(more="backward : f_grad") + grad(
        "f (Tensor x) -> Tensor(out)", "Tensor out_grad"
    )
    assert "PD_BUILD_DOUBLE_GRAD_OP(mine_f)" in files(spec(once))["ops.cc"]
    assert "has_grad_op=True" in files(spec(once))["_ops.py"]
    assert "has_grad_op" not in files(BLEND)["_ops.py"]
