from generator.commands import main
from tests.support.projects import edit, opgen


def test_the_table_has_the_projects_ops_and_then_the_built_in_ones(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    edit(tmp_path / "my_ops/kernels.py", '"sine_wave_grad"', '"other"')
    rows = [line.split() for line in opgen("kernels", cwd=tmp_path).stdout.splitlines()]
    assert rows[:3] == [
        ["op", "backend", "dtypes"],
        ["sine_wave", "cpu", "float32", "float64"],
        ["sine_wave_grad", "-", "no", "kernel"],
    ]
    assert ["tile", "cpu", "bool"] in [row[:3] for row in rows]


def test_an_extension_project_lists_its_numpy_kernels(tmp_path):
    assert main(["init", str(tmp_path), "--target", "extension"]) == 0
    row = opgen("kernels", cwd=tmp_path).stdout.splitlines()[1]
    assert row.split() == ["sine_wave", "cpu", "float32", "float64"]


def test_an_error_in_a_module_is_reported_with_its_line(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    edit(tmp_path / "my_ops/kernels.py", "import numpy", "import nupy")
    done = opgen("kernels", cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert "kernels.py:6: ModuleNotFoundError" in done.stderr
