import json
import shutil

import pytest

from generator.commands import main
from tests.support.projects import edit, run
from tests.support.specs import BLEND, edited, op, write

BROKEN = edited("ops", "axis = -1", "axis = 0")


def commit(folder):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "-A"], ["commit", "--no-gpg-sign", "-m", "Spec"]):
        run(*git, *words, cwd=folder)


@pytest.fixture
def breaking(capsys):
    def ops(*words):
        code = main(["diff", *map(str, words), "--format", "json"])
        found = json.loads(capsys.readouterr().out)
        return code, [each["op"] for each in found if each["verdict"] == "breaking"]

    return ops


def test_two_folders_and_allow(tmp_path, breaking):
    old, new = write(tmp_path / "old", BLEND), write(tmp_path / "new", BROKEN)
    assert breaking(old, old) == (0, [])
    assert breaking(old, new) == (1, ["blend_v2"])
    assert breaking(old, new, "--allow", "blend") == (0, ["blend_v2"])
    assert breaking(old, new, "--allow", "a,blend_v2") == (0, ["blend_v2"])
    assert breaking(old, new, "--allow", "a") == (1, ["blend_v2"])


@pytest.mark.parametrize("inside", [".", "my ops/yaml"])
def test_a_revision_against_the_working_tree(tmp_path, monkeypatch, breaking, inside):
    folder = write(tmp_path / inside, BLEND)
    commit(tmp_path)
    monkeypatch.chdir(folder)
    edit(folder / "ops.yaml", "axis = -1", "axis = 0")
    assert breaking("HEAD") == (1, ["blend_v2"])
    assert run("git", "status", "--short", cwd=folder).stdout == " M ops.yaml\n"
    commit(tmp_path)
    assert breaking("HEAD") == (0, [])
    assert breaking("HEAD~1", "HEAD") == (1, ["blend_v2"])
    monkeypatch.chdir(tmp_path)
    assert (
        breaking("HEAD~1", inside)
        == breaking(f"HEAD~1:{inside}", inside)
        == (1, ["blend_v2"])
    )


def test_a_paddle_checkout_across_its_change_of_layout(tmp_path, monkeypatch, breaking):
    write(tmp_path / "paddle/phi/api/yaml", BLEND)
    commit(tmp_path)
    shutil.rmtree(tmp_path / "paddle")
    moved = {"ops.yaml": "", "op_compat.yaml": BLEND["op_compat.yaml"]}
    moved |= {
        f"legacy/static_{name}": BROKEN[name] for name in ("ops.yaml", "backward.yaml")
    }
    write(tmp_path / "paddle/phi/ops/yaml", moved)
    monkeypatch.chdir(tmp_path)
    assert breaking("HEAD") == (1, ["blend_v2"])
    commit(tmp_path)
    assert breaking("HEAD") == (0, [])


def test_three_dots_start_at_the_merge_base(tmp_path, monkeypatch, breaking):
    commit(write(tmp_path, BLEND))
    monkeypatch.chdir(tmp_path)
    run("git", "checkout", "-b", "ahead", cwd=tmp_path)
    commit(write(tmp_path, edited("ops", "", op("later"))))
    run("git", "checkout", "-", cwd=tmp_path)
    assert breaking("ahead") == breaking("ahead..HEAD") == (1, ["later"])
    assert breaking("ahead...") == breaking("ahead...HEAD") == (0, [])


def test_a_spec_that_is_new_or_has_moved(tmp_path, monkeypatch, breaking):
    def settle_in(folder, files):
        write(tmp_path, {"pyproject.toml": f'[tool.opgen]\nspec = "{folder}"'})
        return write(tmp_path / folder, files)

    commit(write(tmp_path, {"README.md": ""}))
    monkeypatch.chdir(tmp_path)
    first = settle_in("first", BLEND)
    assert breaking("HEAD") == (0, [])
    commit(tmp_path)
    shutil.rmtree(first)
    settle_in("second", BROKEN)
    assert breaking("HEAD") == breaking("HEAD", ".") == (1, ["blend_v2"])


def test_every_shared_framework_version_is_compared(tmp_path, monkeypatch, capsys):
    def save(versions, default):
        ops = op("g") + op(
            args=f"int k = {default}", more=f"versions : [{versions[0]}, b]"
        )
        settings = f"[tool.opgen]\nversions = {list(versions)}"
        return write(tmp_path, {"ops.yaml": ops, "pyproject.toml": settings})

    commit(save("abc", 1))
    monkeypatch.chdir(save("bc", 2))
    assert main(["diff", "HEAD"]) == 1
    assert "in b: the default of `k` was `1`" in capsys.readouterr().out
    assert main(["diff", "HEAD", "--framework-version", "c"]) == 0


def test_an_unknown_revision_is_wrong_usage(tmp_path, monkeypatch, capsys):
    commit(write(tmp_path, BLEND))
    monkeypatch.chdir(tmp_path)
    assert main(["diff", "mian"]) == 2
    assert "`mian` is neither a folder nor a revision" in capsys.readouterr().err
