"""Breaking long lines so that black leaves them alone, at a fraction of its cost."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from generator.errors import UsageError
from generator.targets.brackets import Group, groups

if TYPE_CHECKING:
    import black

WIDTH = 88
_LONG_LINE = re.compile(rf"(\n.{{{WIDTH + 1},}})")
_INDENT = "    "
_DEFAULT_STYLE = {
    "line_length": WIDTH,
    "skip_string_normalization": False,
    "skip_magic_trailing_comma": False,
    "preview": False,
    "unstable": False,
}


class Wrapped(NamedTuple):
    text: str
    fits: bool  # false if a line is still too long


def restyle(
    files: Mapping[str, Wrapped], settings: Mapping[str, Any]
) -> dict[str, str]:
    """Run black if the user has a custom style, or on files with overlong lines."""
    is_custom = any(settings.get(k, v) != v for k, v in _DEFAULT_STYLE.items())
    styled = {name: file.text for name, file in files.items()}
    waiting = {name: f.text for name, f in files.items() if is_custom or not f.fits}
    return styled | _blackened(waiting, settings) if waiting else styled


def wrap(source: str) -> Wrapped:
    """Break the long lines of a source that has one statement on each line."""
    pieces = _LONG_LINE.split(source)
    quotes, fits = 0, True
    for index in range(1, len(pieces), 2):
        line = pieces[index]
        quotes += pieces[index - 1].count('"""') + line.count('"""')
        if quotes % 2 == 0 and '"""' not in line:  # outside a docstring
            pieces[index] = "\n" + _broken(line[1:])
        fits = fits and not _LONG_LINE.search(pieces[index])
    return Wrapped("".join(pieces), fits)


@cache
def _broken(line: str) -> str:
    if line.startswith("from "):
        module, _, imported = line.partition(" import ")
        names = "".join(f"{_INDENT}{name},\n" for name in imported.split(", "))
        return f"{module} import (\n{names})"
    found = groups(line)
    if not found:
        return line
    is_def = line.startswith("def ")
    group = found[0] if is_def else found[-1]
    indent = line[: len(line) - len(line.lstrip())]
    inner = indent + _INDENT
    body = inner + line[group.start + 1 : group.end]
    if len(body) > WIDTH or not _may_share_a_line(line, group, is_def):
        body = inner + f",\n{inner}".join(group.items) + ","
    rest = f"\n{body}\n{indent}{line[group.end :]}"
    return line[: group.start + 1] + _LONG_LINE.sub(_again, rest)


def _again(long_line: re.Match[str]) -> str:
    return "\n" + _broken(long_line[0][1:])


def _may_share_a_line(line: str, group: Group, is_def: bool) -> bool:
    """Black keeps a call's arguments together, but a collection's items apart."""
    is_call = line[group.start] == "(" and line[group.start - 1].isalnum()
    if is_def:
        return len(group.items) > 1 and len(line) - group.end <= WIDTH
    return is_call and not line.endswith(",")


def _blackened(files: Mapping[str, str], settings: Mapping[str, Any]) -> dict[str, str]:
    import black  # slow to import, and most runs do not need it

    mode = _mode(settings)
    shows_progress = sys.stderr.isatty()
    styled = {}
    for done, (name, text) in enumerate(files.items(), 1):
        styled[name] = black.format_str(text, mode=mode)
        if shows_progress:
            print(f"\rblack: {done} of {len(files)} files", end="", file=sys.stderr)
    if shows_progress:
        print("\r\x1b[K", end="", file=sys.stderr)
    return styled


def _mode(settings: Mapping[str, Any]) -> black.Mode:
    import black

    style = _DEFAULT_STYLE | dict(settings)
    width = str(style["line_length"])
    if not width.isdecimal():
        raise UsageError(f"[tool.black] line-length must be a number, not {width!r}")
    return black.Mode(
        line_length=int(width),
        string_normalization=not style["skip_string_normalization"],
        magic_trailing_comma=not style["skip_magic_trailing_comma"],
        preview=bool(style["preview"]),
        unstable=bool(style["unstable"]),
    )
