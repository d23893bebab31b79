"""Building and loading the scaffold, as its author would, in processes of their own."""

import json
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from generator.commands import main
from tests.support.extensions import UNOPTIMIZED, needs_paddle
from tests.support.projects import edit, opgen, python

pytestmark = needs_paddle

FIRST_CALL = "import paddle, generated; print(generated.sine_wave(paddle.ones([2])))"


class Scaffold:
    def __init__(self, folder, builds):
        self.folder, self.builds = folder, builds
        self.source = folder / "csrc" / "sine_wave.cc"
        self.options = {
            "cwd": folder,
            "PADDLE_EXTENSION_DIR": str(builds),
            **UNOPTIMIZED,
        }

    def python(self, *words, **more):
        return python(*words, **self.options | more)

    def failure(self, code="import generated", **more):
        """The message of the exception, past its traceback."""
        errors = self.python("-c", code, check=False, **more).stderr
        return errors.partition("Error: ")[2]

    def test(self, *words):
        return opgen("test", *words, check=False, **self.options)


@pytest.fixture(scope="module")
def first_imports(tmp_path_factory):
    """A new project, and what two processes printed that imported it at once."""
    root = tmp_path_factory.mktemp("scaffold")
    project = Scaffold(root / "Bob's ops", root / "my builds")
    assert main(["init", str(project.folder), "--target", "extension"]) == 0
    with ThreadPoolExecutor() as pool:
        return project, list(pool.map(project.python, ["-c"] * 2, [FIRST_CALL] * 2))


@pytest.fixture
def scaffold(first_imports, tmp_path):
    """A copy of that project, which finds its build."""
    built, _ = first_imports
    return Scaffold(shutil.copytree(built.folder, tmp_path / "copy"), built.builds)


def test_one_of_two_processes_builds_and_says_so(first_imports):
    project, runs = first_imports
    assert all("[0.84147096, 0.84147096]" in run.stdout for run in runs)
    assert sum("Building bob_s_ops for Paddle 3." in run.stderr for run in runs) == 1
    assert not [
        path for path in project.folder.rglob("*") if path.suffix in (".so", ".o")
    ]


def test_the_scaffold_passes_without_another_build(scaffold):
    done = scaffold.test()
    assert done.stdout.startswith("ok     sine_wave: 3 samples, gradients to order 1\n")
    assert (done.returncode, "Building" in done.stderr) == (0, False)


def test_an_edit_is_rebuilt_and_each_fault_found(scaffold):
    edit(scaffold.source, "* rate * std::cos", "* std::cos")
    edit(
        scaffold.source,
        "out->set_dtype(x.dtype())",
        "out->set_dtype(DataType::FLOAT32)",
    )
    edit(scaffold.source, "SineWaveGradKernel, float,", "SineWaveGradKernel,")
    edit(scaffold.folder / "my_ops/kernels.py", "np.sin(", "np.sinh(")
    done = scaffold.test()
    assert (done.returncode, "Building" in done.stderr) == (1, True)
    for check in ("infer-meta", "numpy-kernel", "gradients"):
        assert f"FAILED sine_wave: {check}\n" in done.stdout
    assert "gives float32[2, 3] for out, but the kernel returns float64" in done.stdout
    assert "FAILED sine_wave_grad: runs\n" in done.stdout
    assert "it has no kernel for float32, which sine_wave has\n" in done.stdout


def test_an_op_on_paddles_kernels_takes_the_built_in_samples(project, builds):
    words = ["test", "--op", "tile_grad", "--op", "sign", "--format", "json"]
    done = opgen(*words, cwd=project, check=False, PADDLE_EXTENSION_DIR=builds)
    rows = {row["op"]: row for row in json.loads(done.stdout)}
    assert {op: row["status"] for op, row in rows.items()} == {
        "tile": "ok",
        "sign": "untested",
    }
    assert {found["check"] for found in rows["tile"]["findings"]} <= {"grad-dtypes"}
    assert done.returncode == 1


def test_a_crash_fails_its_op(scaffold):
    edit(
        scaffold.folder / "my_ops/kernels.py",
        "return np.sin(",
        "__import__('ctypes').string_at(0); return np.sin(",
    )
    done = scaffold.test()
    assert "FAILED sine_wave: runs" in done.stdout.splitlines()
    assert "the process crashed" in done.stdout and done.returncode == 1


def test_a_stale_package_is_not_tested(scaffold):
    edit(scaffold.folder / "ops.yaml", "The sine", "A sine")
    assert "run `opgen generate` first" in scaffold.test().stderr


def test_a_kernel_that_differs_from_the_header_does_not_compile(scaffold):
    edit(scaffold.source, "out_grad,\n", "out_grad, int extra,\n")
    after_building = scaffold.test().stderr.partition(" ...\n")[2]
    first, error, note, *_, last, verdict = after_building.splitlines()
    assert verdict == "opgen: error: the ops did not load, so none was tested"
    assert first == "bob_s_ops did not build:"
    assert error.startswith(f"{scaffold.source}:")
    assert "SineWaveGradKernel must have the parameters that ops.h declares" in error
    assert note.startswith(f"{scaffold.folder}/ops.yaml:22: note: ")
    assert os.path.isfile(last.removeprefix("The full log is "))


def test_a_function_that_is_missing_or_differs_is_reported_in_the_yaml(scaffold):
    scaffold.source.write_text("namespace phi { void SineWaveInferMeta(int) {} }")
    spec = scaffold.folder / "ops.yaml"
    edit(spec, "func : sine_wave_grad", "func : exp_grad")
    assert main(["generate", str(scaffold.folder)]) == 0
    edit(spec, "- backward_op", "# A line that moves the entry.\n- backward_op")
    assert main(["generate", str(scaffold.folder), "--check"]) == 0
    assert scaffold.failure().splitlines()[1:4] == [
        f"{spec}:9: error: sine_wave: neither the sources nor Paddle define"
        " phi::SineWaveInferMeta with the parameters that ops.h declares",
        f"{spec}:11: error: sine_wave: neither the sources nor Paddle register a kernel"
        " `sine_wave`",
        f"{spec}:23: error: sine_wave_grad: the kernel `exp_grad` takes (Tensor, Tensor,"
        " output Tensor), but the YAML gives it (Tensor, Tensor, Scalar, output Tensor)",
    ]


def test_what_makes_a_build_necessary_or_impossible(scaffold):
    """In one process that finds no compiler, so a build that is due fails at once."""
    code = """
import os, pathlib, sys, paddle
os.environ["PATH"] = ""
def attempt():
    for name in [name for name in sys.modules if name.startswith("generated")]:
        del sys.modules[name]
    try:
        import generated
        print("loaded")
    except ImportError as error:
        print(error)
def attempt_with(name, old, new):
    file = pathlib.Path(name)
    text = file.read_text()
    file.write_text(text.replace(old, new))
    attempt()
    file.write_text(text)
attempt()
commit, paddle.version.commit = paddle.version.commit, "another"
attempt()
paddle.version.commit = commit
attempt_with("generated/_support/call.h", "#pragma once", "")
attempt_with("generated/_library.py", "sources=", "cxx_flags=['-DA'], sources=")
attempt_with("generated/_library.py", "sources=", "libraries=['m'], sources=")
os.environ["CPPFLAGS"] = "-DA"
attempt()
del os.environ["CPPFLAGS"]
attempt()
os.remove("csrc/sine_wave.cc")
attempt()
paddle.__version__ = "2.6.2"
attempt()
"""
    lines = scaffold.python("-B", "-c", code).stdout.splitlines()
    starts = ["loaded", *["there is no C++ compiler: `"] * 5, "loaded"]
    starts += [f"{scaffold.source}: no such file.", "Paddle 2.6.2 is not supported"]
    assert [
        line[: len(start)] for line, start in zip(lines, starts, strict=True)
    ] == starts


def test_a_wheel_runs_with_no_compiler_sources_or_opgen(scaffold, tmp_path):
    scaffold.python("-m", "generated", "wheel", "--version", "1.2")
    (wheel,) = (scaffold.folder / "dist").iterdir()
    assert wheel.name.startswith("bob_s_ops-1.2-py3-none-linux_")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        assert b"paddlepaddle==3." in archive.read("bob_s_ops-1.2.dist-info/METADATA")
    code = f"""
import os, sys, paddle
os.environ["PATH"] = ""
sys.modules.update(generator=None, phi_sim=None)
{FIRST_CALL.replace("generated", "bob_s_ops")}
sys.path.insert(0, {str(scaffold.folder)!r})
import generated
"""
    done = scaffold.python("-c", code, cwd=tmp_path / "site", check=False)
    assert "[0.84147096, 0.84147096]" in done.stdout
    assert "Paddle already has an op `bob_s_ops_sine_wave`" in done.stderr
