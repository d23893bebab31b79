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
