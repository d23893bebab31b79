"""A missing function's error holds a stub that can be pasted, and the nearest name."""

import re

import black
import numpy as np
import pytest

from phi_sim import Library, MissingImplementationError, load_ops, register_kernel
from phi_sim.registry.stubs import module_stub
from tests.support.projects import generate, load

pytestmark = pytest.mark.usefixtures("scratch_tables")

OPS = """
- op : blend
  args : (Tensor[] x, Tensor weight, Scalar lambda, IntArray axes, str mode,
          float[] gains, DataType dtype)
  output : Tensor(out), Tensor[](parts){x.size()}
  infer_meta : {func : BlendInferMeta, param : [x, axes, true]}
  kernel : {func : blend, data_type : x}
  optional : weight

- op : shrink
  args : (Tensor x, int count = 1)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : shrink}
  backward : shrink_grad
- backward_op : shrink_grad
  forward : shrink (Tensor x, int count = 1) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : shrink_grad}
  no_need_buffer : x
"""
STUB = re.compile(r"^from phi_sim .*?raise NotImplementedError[^\n]*", re.S | re.M)


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    return load(tmp_path_factory.mktemp("spec"), OPS)


def message(info):
    with pytest.raises(MissingImplementationError) as caught:
        info.require_implementation(kernel=True)
    return str(caught.value)


def test_stubs_have_the_types_of_the_arguments(registry):
    kernel, infer_meta = STUB.findall(message(registry["blend"]))
    assert "    weight: Array | None,\n    lambda_: float,\n" in kernel
    assert "    dtype: DType,\n) -> tuple[Array, list[Array]]:" in kernel
    assert "    axes: tuple[int, ...],\n    constant: bool,\n" in infer_meta
    for stub in kernel, infer_meta:
        assert black.format_str(stub, mode=black.Mode()) == stub + "\n"


def test_a_module_of_stubs_is_all_that_was_missing(tmp_path):
    library = Library("mine")
    registry = load_ops(generate(tmp_path, OPS), library=library)
    module = module_stub(registry.values(), registry.library, registry.library)
    assert black.format_str(module, mode=black.Mode()) == module
    assert module.count("@library.") == 4
    exec(module.replace("from . import library", ""), {"library": library})
    for info in registry.values():
        info.require_implementation(kernel=True)
    assert module_stub(registry.values(), registry.library, registry.library) == ""


def test_without_a_library_the_stubs_of_the_errors_can_be_pasted_anywhere(registry):
    for info in registry.values():
        for stub in STUB.findall(message(info)):
            exec(stub, {})
    for info in registry.values():
        info.require_implementation(kernel=True)


def test_a_call_shows_the_stub_and_the_misspelled_name(registry):
    register_kernel("shrnik")(np.copy)
    with pytest.raises(MissingImplementationError) as caught:
        registry.package.shrink(np.ones(2))
    assert "The nearest registered name is 'shrnik'" in str(caught.value)
    assert "def shrink(x: Array, count: int) -> Array:" in str(caught.value)


def test_a_name_that_no_op_uses_is_nearer_than_one_in_use(registry):
    register_kernel("shrink")(np.copy)
    assert "name is 'shrink'." in message(registry["shrink_grad"])
    register_kernel("shrink_backward")(np.copy)
    assert "name is 'shrink_backward'." in message(registry["shrink_grad"])


def test_an_input_without_its_buffer_is_a_meta(registry):
    assert "(x: TensorMeta, out_grad: Array)" in message(registry["shrink_grad"])
