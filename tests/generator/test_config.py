from pathlib import Path

import pytest

from generator.config import black_settings, load_config
from generator.errors import UsageError
from generator.project import load
from tests.support.specs import op, write


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text: write(tmp_path, {"pyproject.toml": f"[tool.opgen]\n{text}"})


def test_without_settings_the_output_lies_in_the_spec(tmp_path):
    assert load_config(tmp_path).output == tmp_path / "generated"


def test_paths_are_relative_to_the_pyproject(project, monkeypatch):
    root = project('spec = "yaml"\noutput = "pkg/ops"\nstrict = true\n')
    assert load_config().spec == Path("yaml")
    assert load_config("yaml").output == Path("pkg/ops")
    (root / "docs").mkdir()
    monkeypatch.chdir("docs")
    assert (load_config().spec, load_config().strict) == (root / "yaml", True)


def test_the_spec_setting_wins_over_yaml_beside_it(project):
    (project('spec = "nope"\n') / "ops.yaml").touch()
    assert (load_config().spec, load_config(".").spec) == (Path("nope"), Path())


def test_another_spec_in_the_project_shares_its_rules_but_not_its_files(project):
    project('output = "ops"\nmodules = ["k"]\nignore = ["near-miss-op"]\n')
    other = load_config("other")
    assert (other.output, other.modules) == (Path("other/generated"), ())
    assert other.ignore == ("near-miss-op",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ignor = []", "did you mean `ignore`"),
        ('ignore = ["near-mis-op"]', "did you mean `near-miss-op`"),
        ('ignore = ["yaml-syntax"]', "must stay an error"),
        ('rules.near-mis-op = "note"', "no rule is named"),
        ('rules.near-miss-op = "loud"', "'note' or 'off'"),
        ('rules.yaml-syntax = "warning"', "must stay an error"),
        ('modules = "k"', "a list of module names"),
        ("target = 3", "the name of a target"),
        ('versions = ["a", "a"]', "twice"),
        ('cpp.includes = ["a\\"b"]', "header paths"),
        ("strict =", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(project, text, message):
    project(text)
    with pytest.raises(UsageError, match=message):
        load()


def test_black_settings_stop_at_the_repositorys_root(project):
    root = project("[tool.black]\nline-length = 80\n")
    (root / "inner/.git").mkdir(parents=True)
    assert black_settings(root / "out") == {"line_length": 80}
    assert black_settings(root / "inner/out") == {}


@pytest.mark.parametrize("key", ["sources", "plugin"])
def test_check_says_that_it_leaves_out_the_cpp_of_another_spec(project, key):
    root = project(f'{key} = ["phi"]\n')
    write(root, {"yaml/ops.yaml": op(), "phi/f.cc": ""})
    assert load("yaml").check().summary == [
        f"not compared: `{key}` in pyproject.toml is for the spec in `.`, not `yaml`;"
        f" set `spec` there, or pass --{key}"
    ]
    assert "pyproject" not in "".join(load("yaml").check(**{key: "phi"}).summary)


@pytest.mark.parametrize("inner", ["paddle/phi/ops/yaml", "paddle/phi/api/yaml"])
def test_a_paddle_checkout_means_its_spec(project, inner):
    root = project('sources = ["paddle"]\n')
    write(root, {f"{inner}/ops.yaml": op()})
    for given in (None, ".", inner):
        config = load_config(given)
        assert (config.spec, config.sources) == (Path(inner), (Path("paddle"),))
    (root / "pyproject.toml").unlink()
    assert load_config().spec == Path(inner)
