import os
import re

import pytest

from generator.commands import main
from tests.support.projects import edit, opgen, python
from tests.support.specs import BLEND, ROOT, edited, generated, op, write


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, edited("ops", "", op("other"))))
    assert main(["generate"]) == 0
    return tmp_path


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("drift", "line"),
    [
        (lambda p: edit(p / "ops.yaml", "0.5", "0.6"), "blend_op.py: stale or edited"),
        (lambda p: edit(p / "generated/other_op.py", "x", "y"), "other_op.py: stale"),
        (lambda p: (p / "generated/other_op.py").unlink(), "other_op.py: missing"),
        (lambda p: write(p, BLEND), "other_op.py: left over"),
    ],
)
def test_check_names_the_drift_and_the_command_and_writes_nothing(
    project, capsys, drift, line
):
    assert main(["generate", "--check"]) == 0
    drift(project)
    before = contents(project / "generated")
    assert main(["generate", "--check"]) == 1
    printed = capsys.readouterr().err
    assert line in printed and "Run `opgen generate` to fix this." in printed
    assert contents(project / "generated") == before
    assert (main(["generate"]), main(["generate", "--check"])) == (0, 0)


def test_the_mending_command_repeats_the_flags(project, capsys):
    flags = ["-o", "a b", "--target", "cpp", "--only", "other"]
    assert main(["generate", "--check", *flags]) == 1
    assert (
        "`opgen generate -o 'a b' --target cpp --only other`" in capsys.readouterr().err
    )
    assert not (project / "a b").exists()


def test_diff_prints_what_would_change(project, capsys):
    edit(project / "ops.yaml", "axis = -1", "axis = 7")
    assert main(["generate", "--diff"]) == 0
    printed = capsys.readouterr().out
    assert "--- a/generated/blend_op.py\n+++ b/generated/blend_op.py\n" in printed
    assert "\n-    axis: int = -1,\n+    axis: int = 7,\n" in printed
    assert main(["generate", "--diff", "--check"]) == 1


def test_only(project, capsys):
    assert main(["generate", "--only", "blend_v2", "-o", "part"]) == 0
    assert contents(project / "part") == generated(BLEND)
    assert main(["generate", "--only", "othre"]) == 2
    assert "did you mean `other`?" in capsys.readouterr().err


def test_an_error_writes_nothing_and_a_warning_only_under_strict(project):
    before = contents(project / "generated")
    edit(project / "op_compat.yaml", "x : X", "z : X")
    assert main(["generate", "--strict"]) == 1
    edit(project / "ops.yaml", "optional", "optinal")
    assert main(["generate"]) == 1
    assert contents(project / "generated") == before
    edit(project / "ops.yaml", "optinal", "optional")
    assert main(["generate"]) == 0
    assert contents(project / "generated") != before


def test_two_targets_share_a_folder(project):
    assert main(["generate", "--target", "cpp"]) == 0
    assert main(["generate", "--check"]) == 0


@pytest.mark.parametrize(
    ("words", "code"),
    [(["-o", "ops.yaml/out"], 1), (["nowhere"], 2), (["ops.yaml"], 2)],
)
def test_a_bad_folder_is_a_one_line_error(project, capsys, words, code):
    assert main(["generate", *words]) == code
    assert re.fullmatch(
        r"opgen: error: .*(ops\.yaml|nowhere).*\n", capsys.readouterr().err
    )


def test_any_path_locale_and_hash_seed_gives_the_same_bytes(tmp_path):
    files = edited("ops", "", "# \u5e73\u94fa\n")
    folder = write(tmp_path / "my \u00e9 spec", files)
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    opgen("generate", folder, cwd=tmp_path, PYTHONHASHSEED="1", **ascii_only)
    assert contents(folder / "generated") == generated(BLEND)


def test_the_generator_loads_no_runtime_and_the_runtime_no_generator(tmp_path):
    def loaded(code):
        script = f"import sys; {code}; print(*sys.modules)"
        return set(python("-c", script, cwd=write(tmp_path)).stdout.split())

    generating = loaded("from generator.commands import main; main(['generate'])")
    assert "jinja2" in generating
    assert generating.isdisjoint({"phi_sim", "generated", "numpy", "black"})
    assert loaded("import phi_sim").isdisjoint({"generator", "yaml", "jinja2", "black"})


def test_the_committed_package_is_up_to_date():
    assert main(["generate", os.fspath(ROOT), "--check", "--strict"]) == 0
