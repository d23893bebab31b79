"""What the Python and the C++ that we print say of each op's kernel is the same."""

import ast
import re

import pytest

import phi_sim
from generator.project import load
from tests.support.specs import SHARED, generated, needs_shared, op, spec, write


def from_cpp(files, info):
    """The inputs that may give the dtype, in order, and whether kinds are tested."""
    operator, signature = files["op"][info.type], files["sig"].get(info.type, "")
    named = re.findall(r'IndicateVarDataType\(\s*ctx,\s*"([^"]+)"', operator)
    if "GetExpectedKernelType" not in operator:
        # The base class keeps the dtype of the last input by name that is given.
        for name, slot in sorted(info.proto.inputs.items(), reverse=True):
            named.append(name)
            if not slot.dispensable:
                break
    return named, '"unregistered"' in signature


def from_python(info):
    inputs = [name for name, slot in info.proto.inputs.items() if not slot.carries]
    named = [name for name in info.kernel.data_type or inputs if name in inputs]
    return named, info.kernel.kinds != {}


def by_op(files):
    sections = {"op": {}, "sig": {}}
    for name, text in files.items():
        _, *parts = re.split(r"\n\n// (\w+)\n\n", text)
        kind = "sig" if "sig" in name else "op"
        sections[kind].update(zip(parts[::2], parts[1::2], strict=True))
    return sections


def choices(folder, tmp_path):
    generated = load(folder, output=tmp_path / "package", target="python").generate()
    generated.write()
    registry = phi_sim.load_ops(generated.folder)
    cpp = by_op(load(folder, target="cpp").generate().files)
    assert cpp["op"].keys() == set(registry)
    for resolved in generated.model.ops:
        # Their key is promoted or written by hand, or so is their signature.
        kernel = resolved.kernel
        if kernel and not (
            kernel.promote or kernel.key_function or kernel.manual_signature
        ):
            info = registry[resolved.type]
            yield resolved.type, from_python(info), from_cpp(cpp, info)


def test_on_the_cases_where_they_could_differ(tmp_path):
    files = spec(
        op("a", "Tensor like, Tensor x, Scalar s", kernel="func : a\nparam : [x, s]")
        + op("b", "Tensor x, Tensor like")
        + op("c", kernel="func : c {selected_rows -> dense}")
    )
    assert list(choices(write(tmp_path, files), tmp_path)) == [
        (name, (inputs, False), (inputs, False))
        for name, inputs in {"a": ["x"], "b": ["like"], "c": ["x"]}.items()
    ]


@needs_shared
@pytest.mark.parametrize("release", ["2.6.2", "3.0-dev"])
def test_on_every_op_of_paddle(release, tmp_path):
    found = list(choices(SHARED / "paddle" / release, tmp_path))
    assert len(found) > 600
    assert [row for row in found if row[1] != row[2]] == []


@pytest.mark.parametrize("target", ["python", "extension"])
@pytest.mark.parametrize("name", ["complex", "registry", "attributes"])
def test_a_function_has_the_same_name_in_every_target(target, name):
    index = generated(spec(op(name)), target=target)["__init__.py"]
    assert name in ast.literal_eval(index.partition("__all__ =")[2].strip())


def test_an_extension_keeps_the_released_name_of_complex():
    index = generated(spec(op("complex")), target="extension")["__init__.py"]
    assert 'complex = complex_\n__all__ = ["complex", "complex_"]\n' in index
