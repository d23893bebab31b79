"""`--since` must read the C++ as the revision had it, wherever git keeps it."""

import pytest

from generator.commands import main
from generator.errors import UsageError
from generator.project import load
from tests.support.cpp import BLEND_CPP
from tests.support.paddle_tree import tree
from tests.support.projects import run
from tests.support.specs import BLEND, edited, write

KNOWN = BLEND_CPP.replace("int axis", "int64_t axis")  # a mistake in `blend`
WORSE = KNOWN.replace("DenseTensor* dx", "SelectedRows* dx")  # and in `blend_grad`


def commit(folder, message="Start"):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "-A"], ["commit", "-m", message]):
        run(*git, *words, cwd=folder)
    return folder


def new_ops(sources="src", since="HEAD", spec="."):
    return [f.op for f in load(spec).check(sources=sources, since=since).findings]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "project", BLEND))
    return tmp_path / "project"


@pytest.mark.parametrize("sources", [".", "src", "src/cpu", "src/cpu/a.h"])
def test_sources_in_a_submodule(project, sources):
    commit(write(project / "src", {"cpu/a.h": KNOWN}))
    commit(project)
    assert new_ops(sources) == []
    write(project, {"src/cpu/a.h": WORSE})
    assert new_ops(sources) == ["blend_grad"]
    commit(project / "src")
    assert new_ops(sources) == ["blend_grad"]


def test_a_new_file_in_a_submodule(project):
    commit(write(project / "src", {"a.h": ""}))
    commit(project)
    write(project, {"src/b.h": KNOWN})
    assert new_ops() == ["blend"]


def test_sources_around_a_spec_in_a_submodule(project):
    commit(write(project / "inner", BLEND))
    commit(write(project, {"src/a.h": KNOWN}))
    write(project, {"src/a.h": WORSE})
    assert new_ops(spec="inner") == ["blend_grad"]


def test_a_submodule_that_lacks_the_pinned_commit_is_an_error(project):
    commit(write(project / "src", {"a.h": KNOWN}))
    commit(project)
    (project / "src/.git").rename(project.parent / "old.git")
    commit(write(project / "src", {"a.h": WORSE}))
    with pytest.raises(UsageError, match="cannot read the submodule"):
        new_ops()


@pytest.mark.parametrize(
    ("link", "target"),
    [("src", "one"), ("src/cpu", "../one"), ("src/a.h", "../one/a.h")],
)
def test_sources_behind_a_link(project, link, target):
    write(project, {"one/a.h": KNOWN, "two/a.h": WORSE})
    (project / link).parent.mkdir(exist_ok=True)
    (project / link).symlink_to(target)
    commit(project)
    assert new_ops() == []
    write(project, {"one/a.h": WORSE})
    assert new_ops() == ["blend_grad"]
    write(project, {"one/a.h": KNOWN})
    (project / link).unlink()
    (project / link).symlink_to(target.replace("one", "two"))
    assert new_ops() == ["blend_grad"]


@pytest.mark.parametrize("mover", [["git", "mv"], ["mv"]])
def test_a_folder_that_was_renamed(project, mover):
    commit(write(project, {"src/a.h": KNOWN}))
    run(*mover, "src", "csrc", cwd=project)
    assert new_ops("csrc") == []
    write(project, {"csrc/a.h": WORSE})
    assert new_ops("csrc") == ["blend_grad"]


@pytest.mark.parametrize("folder", ["ignored", "../elsewhere"])
def test_files_that_git_does_not_have_are_counted(project, folder):
    commit(write(project, {".gitignore": "ignored", f"{folder}/a.h": KNOWN}))
    report = load().check(sources=folder, since="HEAD")
    assert "assumed unchanged: 1 C++ file with no history in git" in report.summary


@pytest.mark.parametrize(
    "revision", [":/fix: first", "HEAD^{/fix: first}", ":/first...", ":/f.rst"]
)
def test_a_revision_with_a_colon(project, revision):
    commit(write(project, {"src/a.h": KNOWN}), "fix: first")
    commit(write(project, edited("ops", "axis = -1", "axis = 0") | {"src/a.h": WORSE}))
    assert "blend" not in new_ops(since=revision) and "blend_grad" in new_ops(
        since=revision
    )
    assert main(["diff", revision]) == 1


def test_a_spec_behind_a_link_that_changed(project):
    write(project / "one", BLEND)
    write(project / "two", edited("ops", "axis = -1", "axis = 0"))
    (project / "spec").symlink_to("one")
    commit(project)
    assert main(["diff", "HEAD", "spec"]) == main(["diff", "HEAD:spec", "one"]) == 0
    (project / "spec").unlink()
    (project / "spec").symlink_to("two")
    assert main(["diff", "HEAD", "spec"]) == main(["diff", "HEAD:spec", "two"]) == 1


@pytest.mark.parametrize("paddle", ["../clone", "clone", "submodule", "../copy"])
def test_a_plug_in_s_revision_wherever_paddle_is(
    project, tmp_path, monkeypatch, paddle
):
    vendor = commit(write(tmp_path / "vendor", {"npu/a.h": KNOWN}))
    monkeypatch.chdir(vendor)
    spec = project.rename(paddle)
    if paddle != "../copy":
        commit(spec, "Paddle")
    if paddle == "submodule":
        commit(vendor, "Pin Paddle")
    write(vendor, {"npu/a.h": WORSE})
    report = load(spec).check(plugin="npu", since="HEAD")
    assert [finding.op for finding in report.findings] == ["blend_grad"]


def test_what_a_later_paddle_breaks_in_a_plug_in(project, tmp_path, monkeypatch):
    monkeypatch.chdir(commit(write(tmp_path / "vendor", {"npu/a.h": KNOWN})))
    run("git", "tag", "v1", cwd=commit(project))
    write(project, edited("backward", "Tensor(x_grad)", "Tensor[](x_grad){1}"))
    report = load(project).check(plugin="npu", since="v1")
    assert [finding.op for finding in report.findings] == ["blend_grad"]


def test_a_back_end_that_a_change_breaks_is_an_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tree(tmp_path))
    commit(tmp_path)
    tree(tmp_path, "src/gpu.cu", "int axis", "float axis")
    command = ["check", "--sources", "src"]
    assert (main(command), main([*command, "--since", "HEAD"])) == (0, 1)
    commit(tmp_path)
    assert main([*command, "--since", "HEAD"]) == 0


def test_an_unrelated_working_directory_does_not_give_the_revision(
    project, tmp_path, monkeypatch
):
    commit(write(project, {"npu/a.h": KNOWN}))
    write(project, {"npu/a.h": WORSE})
    monkeypatch.chdir(commit(write(tmp_path / "other", {"a.txt": ""})))
    report = load(project).check(plugin=project / "npu", since="HEAD")
    assert [finding.op for finding in report.findings] == ["blend_grad"]
