import errno
import os

import pytest

from generator.errors import OpgenError
from generator.output import apply, compare
from generator.targets.files import Output, header


def package(*stems):
    files = {f"{stem}.py": "x = 1\n" for stem in stems}
    files["__init__.py"] = "".join(f"from .{stem} import x\n" for stem in stems)
    texts = {name: header(name, "#") + text for name, text in files.items()}
    return Output(texts, ".py")


def update(folder, output):
    changes = compare(output, folder)
    apply(changes, folder)
    return [(change.path.name, change.state) for change in changes]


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
def test_our_files_beside_it_do_not_make_a_hand_written_one_ours(tmp_path, name):
    update(tmp_path, package("a", "b"))
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(OpgenError, match=f"{name} was not made by opgen"):
        update(tmp_path, package("c", "a"))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_everything_in_the_way_is_named_at_once(tmp_path):
    (tmp_path / "a.py").mkdir()
    (tmp_path / "b.py").symlink_to("nowhere")
    with pytest.raises(OpgenError, match=r"a\.py, .*b\.py were not made by opgen"):
        update(tmp_path, package("c", "a", "b"))
    assert sorted(os.listdir(tmp_path)) == ["a.py", "b.py"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data + b"\xff",
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: b"<<<<<<< HEAD\n" + data,
        lambda data: b"# A licence.\n" * 200 + data,
    ],
)
def test_a_damaged_file_of_ours_is_mended(tmp_path, damage):
    update(tmp_path, package("a"))
    path = tmp_path / "a.py"
    path.write_bytes(damage(path.read_bytes()))
    assert update(tmp_path, package("a")) == [("a.py", "stale or edited")]
    assert update(tmp_path, package("a")) == []


def test_a_link_is_replaced_and_not_written_through(tmp_path):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    update(out, package("a"))
    older = header("a.py", "#")
    elsewhere.write_text(older)
    (out / "a.py").unlink()
    (out / "a.py").symlink_to(elsewhere)
    update(out, package("a"))
    assert elsewhere.read_text() == older
    assert not (out / "a.py").is_symlink()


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


def test_files_in_a_subfolder(tmp_path):
    assert len(update(tmp_path, package("inner/a", "inner/b"))) == 3
    assert update(tmp_path, package("inner/a"))[-1] == ("b.py", "left over")
    assert os.listdir(tmp_path / "inner") == ["a.py"]
    (tmp_path / "inner/a.py").write_text("mine")
    with pytest.raises(OpgenError, match="not made by opgen"):
        update(tmp_path, package("inner/a"))
