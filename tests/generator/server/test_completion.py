import pytest

from tests.support.cpp import BLEND_CPP, registered
from tests.support.specs import BLEND, write

START = "- op : f\n  args : (Tensor a, int n)\n  output : Tensor(r)\n"
COMPAT = "- op : blend\n"
VERSION = "- op : blend\n  version :\n    - checkpoint : x\n      action :\n"


def offered(editor, folder, file, typed):
    path = folder / f"{file}.yaml"
    text = typed + "\n" + BLEND.get(path.name, "")
    editor.type(path, text.replace("|", ""))
    return {item["label"] for item in editor.ask("completion", path, text)}


@pytest.mark.parametrize(
    ("file", "typed", "some", "none"),
    [
        ("ops", "- |", "op", "func"),
        ("ops", START + "  ke|", "kernel infer_meta", "func forward"),
        ("backward", "- backward_op : g\n  |", "forward composite", "op"),
        ("ops", START + "  kernel :\n    func : f\n    |", "param data_type", "args"),
        ("ops", START + "  kernel :\n    func : f\n  |", "optional", "param"),
        ("ops", START + "  kernel : {func : f, param : [a, n], |", "data_type", "a"),
        ("ops", START + "  kernel : {func : f, param : [a, |", "a n", "r func x"),
        ("ops", START + "  kernel :\n    param : [a,\n      |", "a n", "r func"),
        ("ops", "- op : f\n  optional : |\n  args : (Tensor late)", "late", "x"),
        ("ops", START + "  inplace : (a -> |", "r", "x"),
        ("ops", START + "  invoke : |", "blend", "blend_grad a"),
        ("ops", START + "  invoke : blend(|", "a n", "blend"),
        ("ops", START + "  backward : bl|", "blend_grad", "blend"),
        ("ops", START + "  kernel :\n    func : |", "blend tile", "BlendInferMeta"),
        ("ops", START + "  infer_meta :\n    func : Bl|", "BlendInferMeta", "blend Bl"),
        ("ops", "- op : f\n  args : (Tensor x, |", "IntArray Tensor[]", "op"),
        ("op_compat", "- op : |", "blend", "blend_grad"),
        ("op_compat", COMPAT + "  inputs :\n    |", "x mask", "op"),
        ("op_compat", COMPAT + "  inputs : {x : X, |", "mask", "op"),
        (
            "op_compat",
            COMPAT + "  scalar :\n    weight :\n      |",
            "tensor_name",
            "datatype",
        ),
        ("op_compat", COMPAT + "  scalar : {weight : {data_type : |", "float", "x"),
        ("python_api_info", "- op : blend\n  |", "name args_alias", "args name_"),
        ("python_api_info", "- op : blend\n  args_alias :\n    |", "x weight", "op"),
        ("ops", START + "  optional : [|\n    a]", "a r", "x"),
        ("op_version", VERSION + "        - |", "add_attr comment", "op"),
    ],
)
def test_choices(editor, folder, file, typed, some, none):
    labels = offered(editor, folder, file, typed)
    assert labels >= {*some.split()}
    assert not labels & {*none.split()}


@pytest.mark.parametrize(
    "typed", ["  # a |", "  doc : a |", "  kernel : |", "  odd : |"]
)
def test_nothing_is_offered(editor, folder, typed):
    assert offered(editor, folder, "ops", START + typed) == set()


def test_kernels_of_the_sources(editor, folder):
    cpp = BLEND_CPP + registered("spare", "DenseTensor* out")
    write(folder, {"pyproject.toml": '[tool.opgen]\nsources = ["a.cc"]', "a.cc": cpp})
    typed = START + "  kernel :\n    func : |"
    editor.wait_until(lambda: "spare" in offered(editor, folder, "ops", typed))
