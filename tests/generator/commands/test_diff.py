import json
import shutil

import pytest
import yaml

from generator.commands import main
from tests.support.projects import edit, run
from tests.support.saved_models import pir, pir_op
from tests.support.specs import BLEND, ROOT, SHARED, edited, needs_shared, op, write

BROKEN = edited("ops", "axis = -1", "axis = 0")


def commit(folder):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "-A"], ["commit", "--no-gpg-sign", "-m", "Spec"]):
        run(*git, *words, cwd=folder)


@pytest.fixture
def breaking(capsys):
    def ops(*words):
        code = main(["diff", *map(str, words), "--format", "json"])
        rows = json.loads(capsys.readouterr().out)
        found = [row for row in rows if row["view"] == "program"]
        return code, [row["op"] for row in found if row["verdict"] == "breaking"]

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
    assert main(["diff", ""]) == 2


def test_from_the_top_the_spec_is_found_below(tmp_path, monkeypatch, breaking, capsys):
    for files in (BLEND, BROKEN):
        write(tmp_path / "deep/ops", files)
        commit(tmp_path)
    monkeypatch.chdir(tmp_path)
    for words in ("HEAD~1 HEAD", "HEAD~1..HEAD", "HEAD~1", "HEAD~1:deep/ops HEAD"):
        assert breaking(*words.split()) == (1, ["blend_v2"])
    write(tmp_path / "other", BLEND)
    assert main(["diff", "HEAD~1"]) == 2
    assert "has several specs (deep/ops, other)" in capsys.readouterr().err
    monkeypatch.chdir(tmp_path / "other")
    assert breaking("HEAD~1:../deep/ops", "HEAD:deep/ops") == (1, ["blend_v2"])


@pytest.mark.parametrize("mover", [["git", "mv"], ["mv"]])
def test_a_moved_folder_is_followed(tmp_path, monkeypatch, breaking, mover):
    write(tmp_path / "first", BLEND)
    write(tmp_path / "unmoved", {"ops.yaml": op()})
    commit(tmp_path)
    run(*mover, "first", "second", cwd=tmp_path)
    monkeypatch.chdir(write(tmp_path / "second", BROKEN))
    assert breaking("HEAD") == (1, ["blend_v2"])
    commit(tmp_path)
    assert breaking("HEAD~1", "HEAD") == (1, ["blend_v2"])
    assert breaking("HEAD", "HEAD~1") == (1, ["blend_v2"])


def test_of_two_moved_folders_each_meets_its_own(tmp_path, monkeypatch, breaking):
    write(tmp_path / "old/a", BLEND)
    write(tmp_path / "old/b", {"ops.yaml": op()})
    commit(tmp_path)
    run("git", "mv", "old", "new", cwd=tmp_path)
    write(tmp_path / "new/a", BROKEN)
    write(tmp_path / "new/c", {"ops.yaml": op("g")})
    monkeypatch.chdir(tmp_path)
    assert breaking("HEAD", "new/a") == (1, ["blend_v2"])
    assert breaking("HEAD", "new/b") == breaking("HEAD", "new/c") == (0, [])


def test_a_hook_in_a_linked_worktree(tmp_path, monkeypatch, breaking):
    write(tmp_path / "main/spec", BLEND)
    commit(tmp_path / "main")
    run("git", "worktree", "add", "../linked", cwd=tmp_path / "main")
    write(tmp_path / "linked/spec", BROKEN)
    monkeypatch.chdir(tmp_path / "linked")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "main/.git/worktrees/linked"))
    assert breaking("HEAD", "spec") == breaking("HEAD") == (1, ["blend_v2"])


def test_a_repository_kept_away_from_its_files(tmp_path, monkeypatch, breaking):
    write(tmp_path / "files/spec", BLEND)
    commit(tmp_path / "files")
    (tmp_path / "files/.git").rename(tmp_path / "store")
    monkeypatch.chdir(write(tmp_path / "files/spec", BROKEN).parent)
    monkeypatch.setenv("GIT_DIR", "../store")
    assert breaking("HEAD", "spec") == (1, ["blend_v2"])


def test_a_revision_against_a_folder_elsewhere(tmp_path, monkeypatch, breaking):
    commit(write(tmp_path / "project", BLEND))
    copy = write(tmp_path / "copy", BROKEN)
    monkeypatch.chdir(tmp_path / "project")
    assert breaking("HEAD", copy) == breaking(copy, "HEAD") == (1, ["blend_v2"])


def test_no_spec_on_either_side_is_wrong_usage(tmp_path, monkeypatch, capsys):
    commit(write(tmp_path, {"README.md": ""}))
    monkeypatch.chdir(tmp_path)
    assert main(["diff", "HEAD", "HEAD"]) == 2
    assert f"no ops.yaml in `HEAD`, in or below {tmp_path}" in capsys.readouterr().err
    commit(write(tmp_path, BLEND))
    assert main(["diff", "HEAD:elsewhere"]) == 2
    assert "HEAD:elsewhere has no ops.yaml" in capsys.readouterr().err
    assert main(["diff", "HEAD~1", "HEAD"]) == 0
    assert "the spec is new: HEAD~1:. has none" in capsys.readouterr().out
    assert main(["diff", "HEAD", "HEAD~1"]) == 1
    assert "the spec is deleted" in capsys.readouterr().out


def test_gits_own_error_is_passed_on(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write(tmp_path / "full", BLEND))
    assert main(["diff", "HEAD"]) == 2
    assert "git: fatal: not a git repository" in capsys.readouterr().err
    commit(tmp_path / "full")
    commit(write(tmp_path / "full", BROKEN))
    url = (tmp_path / "full").as_uri()
    run("git", "clone", "--depth", "1", url, "shallow", cwd=tmp_path)
    monkeypatch.chdir(tmp_path / "shallow")
    assert main(["diff", "HEAD~1"]) == 2
    assert "this is a shallow clone" in capsys.readouterr().err


def test_every_hook_runs_on_a_commit_that_only_deletes():
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    assert [hook.get("always_run") for hook in hooks] == [True] * 3


def test_views_come_from_the_flag_else_from_the_settings(tmp_path, capsys):
    def views(*words):
        main(["diff", str(old), str(new), "--format", "json", *words])
        return sorted({row["view"] for row in json.loads(capsys.readouterr().out)})

    old, new = write(tmp_path / "old", BLEND), write(tmp_path / "new", BROKEN)
    assert views() == ["eager", "program"]
    write(new, {"pyproject.toml": '[tool.opgen]\nviews = ["pir"]'})
    assert views() == ["pir"]
    assert views("--view", "program", "--view", "pir") == ["pir", "program"]


def test_a_revision_has_the_files_of_every_view(tmp_path, monkeypatch, capsys):
    for args in ("", "int a = 1"):
        files = {"ops.yaml": op("g"), "inconsistent/static_ops.yaml": op(args=args)}
        commit(write(tmp_path, files))
    monkeypatch.chdir(tmp_path)
    assert main(["diff", "HEAD~1", "HEAD"]) == 1
    assert "pir: breaking[attribute-added]" in capsys.readouterr().out


def test_a_model_decides_the_exit_code(tmp_path, monkeypatch, capsys):
    files = {"old/ops.yaml": op(), "new/ops.yaml": op(args="Tensor x, int a = 1")}
    files |= {"hit.json": pir(pir_op("1.f")), "missed.json": pir(pir_op("1.g"))}
    monkeypatch.chdir(write(tmp_path, files | {"m.pdiparams": bytes(8)}))
    words = ["diff", "old", "new", "--format", "json", "--model", "missed.json"]
    assert main(words) == 0
    assert capsys.readouterr() == (
        "[]\n",
        "opgen: note: missed.json has ops that the spec does not cover: `pd_op.g` (1)\n",
    )
    assert main([*words, "--model", "hit.json"]) == 1
    assert main([*words, "--model", "m.pdiparams"]) == 2


def test_errors_stop_the_diff_only_in_the_new_spec(tmp_path, monkeypatch, capsys):
    files = {"bad/ops.yaml": op() + op("g", "Tensr x"), "good/ops.yaml": op() + op("g")}
    monkeypatch.chdir(write(tmp_path, files))
    assert main(["diff", "bad", "good"]) == 0
    printed = capsys.readouterr()
    assert "unknown type `Tensr`" in printed.err
    assert "the old spec has 1 error" in printed.out
    assert main(["diff", "good", "bad"]) == 1
    assert "fix the spec first" in capsys.readouterr().err


@needs_shared
@pytest.mark.parametrize(
    ("case", "row"),
    [
        ("error-in-unused-compat", ("keep", "breaking", "default-changed")),
        ("unread-op-files", ("damp", "breaking", "parameter-removed")),
        ("unread-op-files", ("pd_op.clamp_soft", "compatible", "default-changed")),
        ("diff-handwritten-compat", ("chop", "review", "compat-changed")),
    ],
)
def test_the_cases_from_paddles_history(case, row, capsys):
    folder = SHARED / "cases" / case
    main(["diff", str(folder / "old"), str(folder / "new"), "--format", "json"])
    rows = json.loads(capsys.readouterr().out)
    assert row in [(found["op"], found["verdict"], found["code"]) for found in rows]


def test_a_range_may_leave_out_its_start(tmp_path, monkeypatch, breaking):
    for files in (BLEND, BROKEN):
        commit(write(tmp_path, files))
    monkeypatch.chdir(tmp_path)
    assert breaking("..HEAD~1") == (1, ["blend_v2"])
    assert breaking("...HEAD~1") == (0, [])


def test_a_mistyped_folder_of_a_revision_names_the_specs(tmp_path, monkeypatch, capsys):
    write(tmp_path / "yaml", BLEND)
    commit(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["diff", "HEAD:yml"]) == 2
    assert "`HEAD` has one in yaml" in capsys.readouterr().err


def test_a_revision_around_a_submodule_means_what_it_pins(
    tmp_path, monkeypatch, breaking
):
    inner = write(tmp_path / "inner", BLEND)
    commit(inner)
    commit(write(tmp_path, {"pyproject.toml": '[tool.opgen]\nspec = "inner"'}))
    run("git", "branch", "released", cwd=tmp_path)
    run("git", "tag", "v1", cwd=inner)
    commit(write(inner, BROKEN))
    commit(write(inner, {"README": ""}))
    commit(tmp_path)
    monkeypatch.chdir(tmp_path)
    for words in ("HEAD~1", "HEAD~1 HEAD", "released...", "v1 inner"):
        assert breaking(*words.split()) == (1, ["blend_v2"])
    monkeypatch.chdir(inner)
    assert breaking("HEAD~1") == (0, [])


def test_the_tally_counts_the_breaks_that_are_allowed(tmp_path, capsys):
    old, new = write(tmp_path / "old", BLEND), write(tmp_path / "new", BROKEN)
    assert main(["diff", str(old), str(new), "--allow", "blend"]) == 0
    assert "1 breaking (1 allowed), " in capsys.readouterr().out
