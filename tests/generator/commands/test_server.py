import sys

import pytest

from generator.commands import main
from tests.support.editor import Editor


def test_without_pygls_the_error_names_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pygls", None)
    assert main(["server"]) == 2
    assert "extra `server`" in capsys.readouterr().err


def test_the_server_ends_when_its_client_is_gone(capfd):
    pytest.importorskip("pygls", reason="the extra `server` is not installed")
    with Editor().process as process:
        process.stdin.close()
        assert process.wait(30) == 1
    assert capfd.readouterr().err == ""
