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
        "ok     sine_wave: 2 samples, gradients to order 1\n1 of 1 op passed\n"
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
        ("my_ops/samples.py", "def ", "df ", "samples.py:11: SyntaxError"),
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
