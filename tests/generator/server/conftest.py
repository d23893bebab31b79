import shutil

import pytest

from tests.support.editor import Editor
from tests.support.specs import write


@pytest.fixture(scope="session")
def shared_editor():
    pytest.importorskip("pygls", reason="the extra `server` is not installed")
    editor = Editor()
    yield editor
    assert editor.quit() == 0


@pytest.fixture
def editor(shared_editor, tmp_path):
    yield shared_editor
    shutil.rmtree(tmp_path)  # the server then forgets the test's specs
    for path in [*shared_editor.texts]:
        shared_editor.close(path)
    shared_editor.settle()
    shared_editor.diagnostics.clear()


@pytest.fixture
def folder(tmp_path):
    """The spec `BLEND`, under a name that URIs escape."""
    return write(tmp_path / "my ops #1 100% 算子")
