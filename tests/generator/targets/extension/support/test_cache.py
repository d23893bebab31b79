"""A library is found only for the exact files that the compiler read."""

import shutil
import time

import pytest

from tests.support.extensions import needs_paddle
from tests.support.projects import edit, run

pytestmark = needs_paddle

FILES = {
    "src/a.cc": '\ufeff#include "first.h"\n#include <angle.h>\n#include NAMED\n',
    "first.h": '#include "../outside/#odd $name.h"\n',
    "../outside/#odd $name.h": "#include <stddef.h>\n",
    "angle.h": "\n",
    "sub/named.h": "\n",
    "src/sub/unused.h": "\n",
}


class Project:
    def __init__(self, root, builds, key="flags"):
        from generator.targets.extension.support.cache import Cache

        self.root = root
        self.cache = Cache(builds, key, root / "generated", ["../src", ".."])

    def build(self, before=lambda: None, after=lambda: None):
        from generator.targets.extension.support.cache import dependencies

        built = self.cache.folder / "a.o"
        built.touch()
        started = built.stat().st_ctime_ns
        time.sleep(0.02)  # past the resolution of file times
        before()
        flags = ["-c", "-MD", '-DNAMED="sub/named.h"', f"-I{self.root}"]
        run("g++", *flags, self.root / "src/a.cc", cwd=built.parent)
        after()
        inputs = map(built.parent.joinpath, dependencies(built.with_suffix(".d")))
        return self.cache.add(built, inputs, started)


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "tree" / "Bob's ops"
    (root / "generated").mkdir(parents=True)
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    (tmp_path / "builds").mkdir()
    return Project(root, tmp_path / "builds")


@pytest.mark.parametrize("name", FILES)
def test_an_edit_needs_a_build_only_if_the_compiler_read_the_file(project, name):
    library = project.build()
    edit(project.root / name, "\n", " \n")
    assert project.cache.find() == (library if "unused" in name else None)
    edit(project.root / name, " \n", "\n")
    assert project.cache.find() == library and library.exists()


@pytest.mark.parametrize("name", ["src/first.h", "src/sub/named.h", "stddef.h"])
def test_a_new_header_that_hides_another_needs_a_build(project, name):
    assert project.build()
    (project.root / name).touch()
    assert project.cache.find() is None


def test_a_build_during_an_edit_that_was_undone_is_not_kept(project):
    header = project.root / "angle.h"
    change, undo = lambda: edit(header, "\n", "int a;"), lambda: header.write_text("\n")
    assert project.build(change, undo) is None
    assert project.cache.find() is None
    assert project.build() == project.cache.find() is not None


def test_another_key_needs_a_build(project):
    assert project.build()
    assert Project(project.root, project.cache.folder, "other").cache.find() is None


def test_a_copy_shares_the_build_until_its_own_files_change(project, tmp_path):
    library = project.build()
    shutil.copytree(tmp_path / "tree", tmp_path / "copy")
    copy = Project(tmp_path / "copy" / project.root.name, project.cache.folder)
    assert copy.cache.find() == library
    edit(tmp_path / "copy/outside/#odd $name.h", "\n", " \n")
    assert (copy.cache.find(), project.cache.find()) == (None, library)
