from pathlib import Path

import pytest

from generator.errors import UsageError
from generator.evidence.cpp import files_under
from tests.support.specs import write


def test_build_trees_tests_and_other_languages_are_passed_over(tmp_path):
    names = ["a.h", "gpu/a.cu", "a.py", "build/a.h", ".git/a.h", "tests/a.cc"]
    write(tmp_path, dict.fromkeys(names, ""))
    found = [Path(path).relative_to(tmp_path) for path, _ in files_under(tmp_path)]
    assert found == [Path("a.h"), Path("gpu/a.cu")]
    assert len([*files_under(tmp_path / "tests")]) == 1
    assert len([*files_under(tmp_path / "a.h")]) == 1


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(UsageError, match="nowhere: No such file"):
        [*files_under(tmp_path / "nowhere")]
