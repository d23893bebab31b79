import json

import jsonschema
import pytest
import yaml

from generator.commands import main
from tests.support.projects import python

MIXED = """
import phi_sim
from generated import sine_wave
from phi_sim import static

x = phi_sim.to_tensor([0.0], stop_gradient=False)
print(phi_sim.grad(sine_wave(phi_sim.tile(x, [3]), 2.0), x)[0].item())

with static.program_guard(static.Program()):
    block, x = static.default_main_program().global_block(), static.data("x", [1])
    block.append_op("sine_wave", {"X": phi_sim.tile(x, [3])}, {"Out": "y"})
    grads = static.gradients(sine_wave(block.var("y"), 2.0), x)
    print(static.Executor().run(feed={"x": [0.0]}, fetch_list=grads)[0].item())
"""


def test_the_project_is_clean_and_mixes_with_the_built_in_ops(tmp_path):
    folder = tmp_path / "my new" / "project"
    assert main(["init", str(folder)]) == 0
    assert main(["check", "--strict", str(folder)]) == 0
    assert main(["generate", "--check", str(folder)]) == 0
    python("-m", "black", "--check", ".", cwd=folder)
    assert python("-c", MIXED, cwd=folder).stdout == "6.0\n6.0\n"


@pytest.mark.parametrize("name", ["ops.yaml", "ops.yml", "pyproject.toml", "my_ops"])
def test_nothing_is_overwritten(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert f"already has {name}; nothing was written" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_other_files_may_be_there(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "README.md").read_text() == "mine"


@pytest.mark.parametrize("name", ["ops.yaml", "op_compat.yaml"])
def test_each_yaml_file_names_a_schema_that_it_meets(tmp_path, name):
    assert main(["init", str(tmp_path)]) == 0
    text = (tmp_path / name).read_text()
    file = text.splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    validator = jsonschema.Draft7Validator(json.loads((tmp_path / file).read_text()))
    assert validator.is_valid(yaml.safe_load(text))
    assert not validator.is_valid(yaml.safe_load(text.replace("backward :", "back :")))


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("My Ops-2", "my_ops_2"),
        ("3d", "ops_3d"),
        ("paddle", "ops_paddle"),
        ("算子", "ops"),
    ],
)
def test_an_extension_is_clean_and_named_after_its_folder(tmp_path, folder, name):
    project = tmp_path / folder
    assert main(["init", str(project), "--target", "extension"]) == 0
    assert main(["check", "--strict", str(project)]) == 0
    assert main(["generate", "--check", str(project)]) == 0
    assert (
        f"PD_BUILD_OP({name}_sine_wave)" in (project / "generated/ops.cc").read_text()
    )
