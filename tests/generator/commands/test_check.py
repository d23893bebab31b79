import json
import re

import pytest

from generator.commands import main
from tests.support.specs import edited, write

WARNED = edited("op_compat", "x : X", "z : X")


@pytest.mark.parametrize(
    ("settings", "flags", "code", "count"),
    [
        ("", [], 0, 1),
        ("", ["--strict"], 1, 1),
        ("strict = true", [], 1, 1),
        ('ignore = ["unused-compat"]', ["--strict"], 0, 0),
        ('rules.unused-compat = "off"', ["--strict"], 0, 0),
        ('rules.unused-compat = "note"', ["--strict"], 0, 1),
        ('rules.unused-compat = "error"', [], 1, 1),
    ],
)
def test_warnings_pass_unless_strict(tmp_path, capsys, settings, flags, code, count):
    write(tmp_path, WARNED | {"pyproject.toml": f"[tool.opgen]\n{settings}"})
    assert main(["check", str(tmp_path), "--format", "json", *flags]) == code
    assert len(json.loads(capsys.readouterr().out)) == count


@pytest.mark.parametrize("format", ["text", "json", "github", "sarif"])
def test_an_error_fails_in_every_format(tmp_path, capsys, format):
    write(tmp_path, edited("ops", "optional", "optinal"))
    assert main(["check", str(tmp_path), "--format", format]) == 1
    assert "optinal" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("is_terminal", "no_color", "is_coloured"),
    [(True, "", True), (True, "1", False), (False, "", False)],
)
def test_colour(tmp_path, capsys, monkeypatch, is_terminal, no_color, is_coloured):
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", "xterm")
    main(["check", str(write(tmp_path, WARNED))])
    assert ("\x1b[" in capsys.readouterr().out) == is_coloured


def test_github_s_command_for_a_note_is_notice(tmp_path, capsys):
    write(tmp_path, WARNED | {"other.yaml": ""})
    main(["check", str(tmp_path), "--format", "github"])
    commands = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert commands == ["::warning", "::notice"]


@pytest.mark.parametrize("format", ["github", "sarif"])
@pytest.mark.parametrize(
    ("cwd", "path"),
    [
        ("repo/docs", "lib/spec/op_compat.yaml"),
        ("repo/lib/spec", "spec/op_compat.yaml"),
        (".", "spec/op_compat.yaml"),
    ],
)
def test_paths_for_github_start_at_the_repository_s_root(
    tmp_path, capsys, monkeypatch, format, cwd, path
):
    write(tmp_path / "repo", {".git/HEAD": "", "docs/a.md": "", "lib/.git": ""})
    spec = write(tmp_path / "repo/lib/spec", WARNED)
    monkeypatch.chdir(tmp_path / cwd)
    main(["check", str(spec), "--format", format])
    assert re.findall(r'(?:file=|"uri": ")([^,"]+)', capsys.readouterr().out) == [path]
