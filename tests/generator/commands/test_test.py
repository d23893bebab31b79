import json
import os
import sys

import pytest

from generator.commands import main
from tests.support.fixtures import scratch_tables  # noqa: F401
from tests.support.projects import edit, opgen


@pytest.fixture
def project(tmp_path, scratch_tables):  # noqa: F811
    assert main(["init", str(tmp_path / "project")]) == 0
    return tmp_path / "project"


def test_a_project_passes_from_any_folder_until_a_kernel_is_wrong(project):
    assert opgen("test", "project", cwd=project.parent).stdout == (
        "ok     sine_wave: 3 samples, gradients to order 1\n1 of 1 op passed\n"
    )
    edit(project / "my_ops/kernels.py", "np.cos", "np.sin")
    done = opgen("test", "--op", "sine_wave_grad", cwd=project, check=False)
    assert done.returncode == 1
    assert done.stdout.startswith(
        "FAILED sine_wave: gradients\n  input:      x=float64"
    )
    assert "finite differences give" in done.stdout


@pytest.mark.parametrize("file", ["ops.yaml", "generated/sine_wave_op.py"])
def test_stale_code_is_never_tested(project, capsys, file):
    edit(project / file, "1.0", "2.0")
    capsys.readouterr()
    assert main(["test", str(project)]) == 1
    printed = capsys.readouterr()
    assert printed.out == "" and f"run `opgen generate {project}` first" in printed.err


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("pyproject.toml", '"my_ops.samples"', "", "UNTESTED sine_wave: no samples"),
        ("pyproject.toml", "my_ops.samples", "absent", "module 'absent'"),
        ("my_ops/kernels.py", "import numpy", "import nupy", "kernels.py:6: Module"),
        ("my_ops/kernels.py", "import numpy", "raise SystemExit#", "py:6: SystemExit"),
        ("my_ops/kernels.py", "return np.sin", "raise SystemExit(0)#", "SystemExit"),
        ("my_ops/samples.py", "def ", "df ", "samples.py:12: SyntaxError"),
    ],
)
def test_what_cannot_be_tested_fails_with_its_cause(
    project, capsys, file, old, new, message
):
    edit(project / file, old, new)
    assert main(["test", str(project)]) == 1
    assert message in "".join(capsys.readouterr())


def test_an_unknown_op_is_wrong_usage(project, capsys):
    assert main(["test", str(project), "--op", "sin_wave"]) == 2
    assert "did you mean 'sine_wave'" in capsys.readouterr().err


@pytest.mark.parametrize("words", [[], ["--op", "wave"]])
def test_an_op_that_invokes_another_is_reported(project, capsys, words):
    with (project / "ops.yaml").open("a", encoding="utf-8") as file:
        file.write(
            "- {op: wave, args: (Tensor x), output: Tensor, invoke: 'sine_wave(x, 2)'}"
        )
    assert main(["generate", str(project)]) == 0
    assert opgen("test", *words, cwd=project).stdout.splitlines()[1:] == [
        "via    wave: tested through sine_wave, which it invokes",
        "1 of 1 op passed",
    ]


VENDOR = """
import phi_sim
generic = phi_sim.get_kernel("tile", "int32")
phi_sim.register_kernel("tile", ["int32"], backend="npu")(
    lambda x, repeat_times: generic(x + {error}, repeat_times)
)
"""


def install_back_end(folder, module, code):
    info = folder / f"{module}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[phi_sim.backends]\nnpu = {module}\n")
    (folder / f"{module}.py").write_text(code)


@pytest.mark.parametrize(
    ("folder", "words"),
    [("project", ["--op", "tile"]), (".", ["--op", "tile"]), (".", [])],
)
@pytest.mark.parametrize(("error", "line"), [(0, "also on npu"), (1, "on npu: again")])
def test_a_vendor_tests_built_in_ops(project, folder, words, error, line):
    install_back_end(project.parent / folder, "vendor", VENDOR.format(error=error))
    done = opgen("test", *words, cwd=project.parent / folder, check=False)
    assert done.returncode == error and line in done.stdout


def test_a_folder_with_nothing_to_test_is_wrong_usage(tmp_path):
    done = opgen("test", cwd=tmp_path, check=False)
    assert done.returncode == 2 and "nothing to test" in done.stderr


def test_a_wrong_value_fails_with_the_seed_that_was_asked_for(project, capsys):
    edit(
        project / "my_ops/kernels.py",
        "np.sin(frequency * x)",
        "np.sin(frequency * x) + 1",
    )
    assert main(["test", str(project), "--seed", "5"]) == 1
    assert "FAILED sine_wave: reference" in (out := capsys.readouterr().out)
    assert "sample 1; seed 5" in out


def test_a_missing_kernel_gets_a_stub_and_the_nearest_name(project, capsys):
    edit(project / "my_ops/kernels.py", '"sine_wave_grad"', '"sine_wave_gard"')
    assert main(["test", str(project)]) == 1
    out = capsys.readouterr().out
    assert "The nearest registered name is 'sine_wave_gard'" in out
    assert "\ndef sine_wave_grad(x: Array, out_grad: Array, frequency: float)" in out
    assert "warn   no op uses kernel 'sine_wave_gard' (cpu); did you mean" in out


SPARSE = """
- op : {name}
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {{func : UnchangedInferMeta}}
  kernel : {{func : "coo_{name}{{sparse_coo -> sparse_coo}}"}}
"""


@pytest.mark.parametrize(
    ("sparse", "asked", "line"),
    [
        ("add", "add", "ok     add:"),
        ("sine_wave", "sine_wave", "ok     sine_wave:"),
        ("sine_wave", "sparse_sine_wave", "UNTESTED sparse_sine_wave"),
        ("thin", "thin", "UNTESTED sparse_thin"),
    ],
)
def test_a_bare_name_means_the_dense_op(project, capsys, sparse, asked, line):
    (project / "sparse_ops.yaml").write_text(SPARSE.format(name=sparse))
    assert main(["generate", str(project)]) == 0
    main(["test", str(project), "--op", asked])
    assert line in capsys.readouterr().out


@pytest.mark.parametrize("folder", ["project", "."])
def test_a_back_end_that_does_not_load_is_a_failure(project, folder):
    install_back_end(project.parent / folder, "broken", "import no_such_driver\n")
    done = opgen("test", cwd=project.parent / folder, check=False)
    assert done.returncode == 1 and done.stderr == ""
    assert "FAILED back end 'npu' did not load" in done.stdout
    assert "broken.py:1" in done.stdout


@pytest.mark.parametrize(("folder", "code"), [("project", 0), (".", 1)])
def test_a_back_end_without_kernels_is_warned_of(project, folder, code):
    install_back_end(project.parent / folder, "idle", "")
    done = opgen("test", cwd=project.parent / folder, check=False)
    assert done.returncode == code
    assert "warn   back end 'npu' has no kernels" in done.stdout


def test_a_reference_for_a_misspelled_op_is_warned_of(project):
    edit(
        project / "my_ops/samples.py", 'reference("sine_wave")', 'reference("sin_wave")'
    )
    assert (
        "warn   register_reference('sin_wave') names no forward op; did you mean"
        " 'sine_wave'?\n"
    ) in opgen("test", cwd=project).stdout


def add_second_op(project, kernel):
    """`early` is tested before sine_wave, on two samples."""
    with (project / "ops.yaml").open("a") as file:
        file.write(
            "- {op: early, args: (Tensor x), output: Tensor(out), kernel: {func: early},"
            " infer_meta: {func: UnchangedInferMeta}}"
        )
    with (project / "my_ops/samples.py").open("a") as file:
        file.write(
            "import ctypes, os, pathlib, phi_sim\n"
            "register_samples('early')(lambda: [{'x': np.ones(2)}, {'x': np.ones(3)}])\n"
            "@phi_sim.register_kernel('early', ['float64'])\n"
            f"def early(x):\n    {kernel}\n    return x + 1\n"
        )
    assert main(["generate", str(project)]) == 0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("sum(range(10**15))", "timed out"), ("ctypes.string_at(0)", "crashed")],
)
def test_a_hang_or_a_crash_names_the_sample_and_the_run_goes_on(project, fault, cause):
    record = "pathlib.Path('pid').write_text(str(os.getpid()))"
    add_second_op(project, f"if x.size == 3: {record}; {fault}")
    done = opgen("test", "--timeout", "3", "--jobs", "1", cwd=project, check=False)
    assert done.returncode == 1 and cause in done.stdout
    assert "FAILED early: runs" in done.stdout and "from:       sample 2" in done.stdout
    assert done.stdout.endswith("1 failed:\n     1  runs\n1 of 2 ops passed\n")
    with pytest.raises(ProcessLookupError):
        os.kill(int((project / "pid").read_text()), 0)


def test_a_crash_on_a_possibly_invalid_input_is_a_warning(project, capsys):
    add_second_op(project, "x.size or ctypes.string_at(0)")
    capsys.readouterr()
    assert main(["test", str(project), "--op", "early", "--format", "json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    (finding,) = row["findings"]
    assert (row["op"], row["status"]) == ("early", "ok")
    assert (finding["check"], finding["severity"]) == ("invalid-input", "warning")
    assert finding["input"] == "x=float64[0] []" and "crashed" in finding["message"]


ONLY_KNOWN = """\
known  sine_wave: gradients
0 of 1 op passed, 1 with known failures; no new failures
"""


@pytest.mark.parametrize(
    ("text", "code", "shown"),
    [
        ("\ufeffFAILED sine_wave: gradients # é\r\n", 0, ONLY_KNOWN),
        ("sine_wave: strides", 1, "known:1: `sine_wave: strides` no longer occurs"),
        ("\nsine_wave: gradient", 2, "known:2: expected `OP: CHECK`"),
    ],
)
def test_only_new_failures_fail(project, capsys, text, code, shown):
    edit(project / "my_ops/kernels.py", "np.cos", "np.sin")
    (known := project / "known").write_bytes(text.encode())
    assert main(["test", str(project), "--known-failures", str(known)]) == code
    assert shown in "".join(capsys.readouterr())


def test_a_terminal_shows_progress(project, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["test", str(project)]) == 0
    assert "] 0/1 sine_wave" in capsys.readouterr().err


def test_an_unknown_device_is_wrong_usage(project, capsys):
    assert main(["test", str(project), "--device", "npu"]) == 2
    assert "no kernel is for 'npu'" in capsys.readouterr().err
