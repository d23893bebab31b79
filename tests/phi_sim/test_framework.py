import pytest

import phi_sim
from phi_sim.framework import OpRegistry
from tests.support.projects import edit, generate, load

OPS = """
- op : halve
  args : (Tensor x, int a = 1)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : halve}
"""


def test_each_load_is_fresh_and_has_its_own_registry(tmp_path):
    package = generate(tmp_path, OPS)
    first = phi_sim.load_ops(package)
    edit(package / "halve_op.py", "default=1", "default=2")
    second = phi_sim.load_ops(package)
    assert list(first) == list(second) == ["halve"]
    assert [r["halve"].proto.attrs["a"].default for r in (first, second)] == [1, 2]


def test_a_folder_that_is_no_package_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="not a generated package"):
        phi_sim.load_ops(tmp_path)


def test_an_unknown_op_suggests_a_near_one(tmp_path):
    with pytest.raises(KeyError, match="did you mean 'halve'"):
        load(tmp_path, OPS)["halv"]


def test_a_newer_format_is_refused():
    with pytest.raises(ImportError, match="upgrade opgen"):
        OpRegistry(format_version=99)


def test_two_projects_may_name_their_modules_alike(tmp_path, scratch_tables):
    functions = []
    for divisor in (2, 4):
        folder, op = tmp_path / str(divisor), f"over_{divisor}"
        folder.mkdir()
        (folder / "pyproject.toml").write_text('[tool.opgen]\nmodules = ["alike"]')
        (folder / "alike.py").write_text(
            "import phi_sim\n"
            f"phi_sim.register_kernel('{op}')(lambda x, a: x / {divisor})"
        )
        functions.append(getattr(load(folder, OPS.replace("halve", op)).package, op))
    assert [function(8.0).item() for function in functions] == [4, 2]
