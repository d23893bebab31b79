import pytest

from generator.lowerings import pir
from generator.pipeline import analyse
from tests.support.specs import MemoryFolder, config, findings, grad, op, spec

ARGS = "Tensor x, Scalar(int) a, IntArray b, float[] c"


def ops(files):
    analysis = analyse(config(), MemoryFolder(files), ["pir"])
    assert analysis.errors == []
    return pir.ops(analysis.models["pir"])


def names(values):
    return [value.name for value in values]


def test_each_kernel_and_each_in_place_twin_is_an_op():
    kernels = "func : f {dense -> dense}, f_sr {selected_rows -> dense}"
    both = op(kernel=kernels, more="inplace : (x -> out)")
    files = spec(
        both + op("g_"), "- op : f (f_v2)", sparse_ops=op("g", more="view : (x -> out)")
    )
    assert {
        name.removeprefix("pd_op."): pir_op.kernel
        for name, pir_op in ops(files).items()
    } == {
        **{"f": "f", "f_": "f", "f_sr": "f_sr", "f_sr_": "f_sr"},
        **{"g_": "g_", "g_sp": "g", "g_sp_": "g"},
    }


def test_attribute_types_follow_from_the_yaml_type():
    (only,) = ops(spec(op(args=ARGS))).values()
    assert [attr.type for attr in only.attrs] == [
        "paddle::dialect::ScalarAttribute",
        "paddle::dialect::IntArrayAttribute",
        "pir::ArrayAttribute<pir::FloatAttribute>",
    ]


@pytest.mark.parametrize(
    ("more", "compat", "inputs"),
    [
        ("", "scalar : {a : {data_type : int}}", ["x"]),
        ("", "scalar : {a : {support_tensor : true}}", ["x", "a"]),
        ("", "int_array : {b : {tensors_name : B}}", ["x", "b"]),
        ("support_tensor : [b, a]", "", ["x", "a", "b"]),
        ("support_tensor : []", "scalar : {a : {tensor_name : A}}", ["x"]),
    ],
)
def test_an_attribute_that_a_tensor_may_give_is_an_input(more, compat, inputs):
    forward = op(args=ARGS, more=f"backward : f_grad\n{more}")
    backward = grad(f"f ({ARGS}) -> Tensor(out)", ARGS)
    found = ops(spec(forward + backward, f"- op : f\n  {compat}"))
    assert [names(pir_op.inputs) for pir_op in found.values()] == [inputs, inputs]


def test_which_outputs_are_optional():
    more = "optional : x, a\nintermediate : b\ninplace : (x -> c, y -> d)"
    outputs = "Tensor(a), Tensor(b), Tensor(c), Tensor(d)"
    found = ops(spec(op("f", "Tensor x, Tensor y", outputs, more)))["pd_op.f"]
    assert [output.is_optional for output in found.outputs] == [True, True, True, False]


def test_only_a_pir_op_may_be_no_more_than_its_signature():
    bare = "- op : feed\n  args : (str name)\n  output : Tensor(out)\n"
    files = {"ops.yaml": op(), "inconsistent/static_ops.yaml": bare}
    assert ops(files)["pd_op.feed"].kernel is None
    (found,) = findings({"ops.yaml": op(), "inconsistent/dygraph_ops.yaml": bare})
    assert found.code == "missing-key"
