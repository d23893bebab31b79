import importlib.util
import re
from pathlib import Path

import pytest

import phi_sim
from generator.commands import main
from tests.support.extensions import needs_paddle
from tests.support.projects import ROOT, edit, python, run
from tests.support.specs import op, write

MIX = """
- op : mix
  args : (Tensor x, Tensor[] terms, Tensor mask, Scalar lambda = 1, IntArray default = {}, str mode = "a")
  output : Tensor(out), Tensor(count)
  infer_meta : {func : MixInferMeta, param : [x, mask, default, 3]}
  kernel : {func : mix, data_type : x}
  optional : mask
  backward : mix_grad

- backward_op : mix_grad
  forward : mix (Tensor x, Tensor[] terms, Tensor mask, Scalar lambda = 1, IntArray default = {}, str mode = "a") -> Tensor(out), Tensor(count)
  args : (Tensor x, Tensor out_grad, Scalar lambda = 1)
  output : Tensor(x_grad)
  infer_meta : {func : SineWaveInferMeta, param : [x, lambda]}
  kernel : {func : mix_grad}
"""
SPARSE = """
- op : pick
  args : (Tensor x, Tensor mask)
  output : Tensor(out)
  infer_meta : {func : sparse::PickInferMeta}
  kernel :
    func : pick_coo {sparse_coo, dense -> sparse_coo}, pick_csr {sparse_csr, dense -> dense}
"""


def project(folder, target):
    """The scaffold, with an entry that has not been generated yet."""
    assert main(["init", str(folder), "--target", target]) == 0
    with (folder / "ops.yaml").open("a") as spec:
        spec.write(MIX)
    return folder


@pytest.fixture
def stub(capsys):
    def stub(*words):
        capsys.readouterr()
        assert main(["stub", *map(str, words)]) == 0
        return capsys.readouterr()

    return stub


def functions(cpp):
    return re.findall(r"void (\w+)\(", cpp)


def compile_with_paddle(folder, *words):
    include = Path(importlib.util.find_spec("paddle").origin).with_name("include")
    flags = ["-std=c++17", "-fsyntax-only", "-DPADDLE_WITH_CUSTOM_KERNEL"]
    run("g++", *flags, f"-I{include}", *words, cwd=folder)


@pytest.mark.parametrize("is_appended", [False, True])
def test_numpy_stubs_import_and_are_called(tmp_path, stub, is_appended):
    folder = project(tmp_path, "python")
    printed = stub("mix", folder).out
    assert re.findall(r'register_\w+\("(\w+)', printed) == [
        "mix",
        "MixInferMeta",
        "mix_grad",
    ]
    with (folder / f"my_ops/{'kernels' if is_appended else 'mix'}.py").open(
        "a"
    ) as file:
        file.write(printed)
    if not is_appended:
        edit(folder / "pyproject.toml", "modules = [", 'modules = ["my_ops.mix", ')
    assert main(["generate", str(folder)]) == 0
    code = (
        "import generated, phi_sim; x = phi_sim.to_tensor([1.0]); generated.mix(x, [x])"
    )
    errors = python("-c", code, cwd=folder, check=False).stderr
    assert "in mix_meta\n    raise NotImplementedError" in errors


def test_numpy_stubs_of_a_bare_spec_use_the_global_decorators(tmp_path, stub):
    (tmp_path / "ops.yaml").write_text(MIX)
    names = {}
    with phi_sim.temporary_registrations():
        exec(stub("mix_grad", tmp_path).out, names)
        assert phi_sim.get_kernel("mix_grad", "float32") is names["mix_grad"]


@needs_paddle
def test_cpp_stubs_compile_beside_the_existing_source(tmp_path, stub):
    folder = project(tmp_path, "extension")
    printed = stub("mix", folder).out
    assert functions(printed) == ["MixInferMeta", "MixKernel", "MixGradKernel"]
    with (folder / "csrc/sine_wave.cc").open("a") as source:
        source.write(printed)
    assert main(["generate", str(folder)]) == 0
    # ops.h makes a kernel that differs from its declaration a compile error.
    compile_with_paddle(folder, "-include", "generated/ops.h", "csrc/sine_wave.cc")
    declared = re.sub(r"\s+", " ", (folder / "generated/ops.h").read_text())
    infer_meta = re.search(r"void MixInferMeta\(.*?\)", re.sub(r"\s+", " ", printed))
    assert infer_meta[0] in declared


@needs_paddle
def test_the_cpp_target_has_a_kernel_for_each_kind_of_tensor(tmp_path, stub):
    (tmp_path / "ops.yaml").write_text("[]")
    (tmp_path / "sparse_ops.yaml").write_text(SPARSE)
    printed = stub("pick", tmp_path, "--target", "cpp").out
    assert functions(printed) == ["PickInferMeta", "PickCooKernel", "PickCsrKernel"]
    assert re.findall(r"(\w+)[&*] (?:x|mask|out)\b", printed)[3:] == [
        *("SparseCooTensor", "DenseTensor", "SparseCooTensor"),
        *("SparseCsrTensor", "DenseTensor", "DenseTensor"),
    ]
    (tmp_path / "pick.cc").write_text(printed)
    compile_with_paddle(tmp_path, "pick.cc")


@needs_paddle
@pytest.mark.parametrize("target", ["python", "extension"])
def test_a_complete_op_is_printed_with_a_note(tmp_path, stub, target):
    printed = stub("sine_wave", project(tmp_path, target))
    assert printed.err.startswith("note: `sine_wave` already has all")
    assert "SineWaveInferMeta" in printed.out and "sine_wave_grad" in printed.out
    assert "Unchanged" not in printed.out  # Paddle and phi_sim have it


def test_a_built_in_op_is_printed_too(stub):
    printed = stub("tile", ROOT).out
    assert '"TileInferMeta"' in printed and '"tile_grad"' in printed


def test_an_unknown_op_is_wrong_usage(tmp_path, capsys):
    assert main(["stub", "mixx", str(project(tmp_path, "python"))]) == 2
    assert "did you mean `mix`" in capsys.readouterr().err


def test_cpp_stubs_pass_check_with_the_functions_of_the_interfaces(tmp_path, stub):
    interfaces = "interfaces : InferSymbolicShapeInterface, ParseKernelKeyInterface"
    write(tmp_path, {"ops.yaml": op(more=f"inplace : (x -> out)\n{interfaces}")})
    printed = stub("f", tmp_path, "--target", "cpp").out
    assert re.findall(r"(\w+) (\w+)\(\s*pir::Operation", printed) == [
        ("bool", "FOpInferSymbolicShape"),
        ("bool", "F_OpInferSymbolicShape"),
        ("KernelKeyTuple", "FOpParseKernelKey"),
        ("KernelKeyTuple", "F_OpParseKernelKey"),
    ]
    write(tmp_path, {"phi/f.cc": printed})
    assert main(["check", str(tmp_path), "--sources", str(tmp_path), "--strict"]) == 0


@pytest.mark.parametrize("file", ["dygraph_ops", "static_ops"])
def test_cpp_stubs_of_an_op_that_only_one_view_has(tmp_path, stub, file):
    write(tmp_path, {"ops.yaml": op(), f"inconsistent/{file}.yaml": op("g")})
    assert "GKernel" in functions(stub("g", tmp_path, "--target", "cpp").out)
