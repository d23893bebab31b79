from pathlib import Path

import pytest

from generator.errors import UsageError
from generator.evidence.cpp import read_sources
from tests.support.specs import write


def names(folder):
    return [Path(path).relative_to(folder) for path in read_sources([folder]).files]


def test_build_trees_tests_and_other_languages_are_skipped(tmp_path):
    kept = ["a.h", "a.hh", "a.hxx", "a.inl", "a.mm", "gpu/a.cu"]
    skipped = ["a.py", "build/a.h", ".git/a.h", "tests/a.cc"]
    write(tmp_path, dict.fromkeys(kept + skipped, ""))
    assert names(tmp_path) == [*map(Path, kept)]
    assert len(names(tmp_path / "tests")) == len(names(tmp_path / "a.h")) == 1


def test_a_linked_folder_is_read_once_and_a_broken_link_is_named(tmp_path):
    write(tmp_path, {"src/own/a.h": "", "shared/b.h": ""})
    links = {"again": "own", "loop": ".", "more": "../shared", "lost": "nowhere"}
    for name, target in links.items():
        (tmp_path / "src" / name).symlink_to(target)
    assert names(tmp_path / "src") == [Path("own/a.h"), Path("more/b.h")]
    assert read_sources([tmp_path / "src"]).broken_links == [str(tmp_path / "src/lost")]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(UsageError, match="nowhere: No such file"):
        read_sources([tmp_path / "nowhere"])
