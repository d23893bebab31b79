import errno
import os

import pytest

from generator.errors import OpgenError
from generator.output import Output, apply, compare, header


def package(*stems):
    files = {f"{stem}.py": "x = 1\n" for stem in stems}
    files["__init__.py"] = "".join(f"from .{stem} import x\n" for stem in stems)
    texts = {name: header(name, "#") + text for name, text in files.items()}
    return Output(texts, ".py", "__init__.py")


def update(folder, output):
    changes = compare(output, folder)
    apply(changes, folder)
    return [(each.path.name, each.state) for each in changes]


def test_only_changed_files_are_written_and_removals_come_last(tmp_path):
    update(tmp_path, package("a", "b"))
    inode = (tmp_path / "a.py").stat().st_ino
    assert update(tmp_path, package("a", "c")) == [
        ("c.py", "missing"),
        ("__init__.py", "stale or edited"),
        ("b.py", "left over"),
    ]
    assert (tmp_path / "a.py").stat().st_ino == inode
    assert sorted(os.listdir(tmp_path)) == ["__init__.py", "a.py", "c.py"]


def test_a_users_files_and_copies_are_never_touched(tmp_path):
    update(tmp_path, package("a"))
    (tmp_path / "mine.py").write_text("mine")
    (tmp_path / "copy.py").write_bytes((tmp_path / "a.py").read_bytes())
    update(tmp_path, package())
    assert sorted(os.listdir(tmp_path)) == ["__init__.py", "copy.py", "mine.py"]
    with pytest.raises(OpgenError, match=r"mine\.py was not made by opgen"):
        update(tmp_path, package("mine"))
    assert (tmp_path / "mine.py").read_text() == "mine"


def test_a_users_package_is_not_overwritten(tmp_path):
    (tmp_path / "__init__.py").write_text("mine")
    with pytest.raises(OpgenError, match="not made by opgen"):
        update(tmp_path, package("a"))
    assert os.listdir(tmp_path) == ["__init__.py"]


@pytest.mark.parametrize("name", ["a.py", "__init__.py"])
def test_a_file_of_ours_is_mended_even_without_its_header(tmp_path, name):
    update(tmp_path, package("a"))
    (tmp_path / name).write_bytes(b"\xff<<<<<<<")
    assert update(tmp_path, package("a")) == [(name, "stale or edited")]
    assert update(tmp_path, package("a")) == []


def test_a_link_is_replaced_and_not_written_through(tmp_path):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    update(out, package("a"))
    elsewhere.write_text("mine")
    (out / "a.py").unlink()
    (out / "a.py").symlink_to(elsewhere)
    update(out, package("a"))
    assert elsewhere.read_text() == "mine"


def test_a_full_disk_leaves_every_file_whole(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    update(tmp_path, package("a"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(OpgenError, match=r"cannot write .*b\.py: No space left"):
        update(tmp_path, package("b"))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_next_run_clears_what_a_killed_one_left(tmp_path):
    (tmp_path / "a.py.77.opgen-tmp").write_text("half")
    update(tmp_path, package("a"))
    assert sorted(os.listdir(tmp_path)) == ["__init__.py", "a.py"]


def test_bytecode_of_a_rewritten_file_is_dropped(tmp_path):
    update(tmp_path, package("a"))
    cached = tmp_path / "__pycache__" / "__init__.cpython-311.pyc"
    cached.parent.mkdir()
    cached.touch()
    update(tmp_path, package("b"))
    assert not cached.exists()
