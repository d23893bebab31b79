"""Breaking long lines so that black leaves them alone, at a fraction of its cost."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from generator.errors import UsageError
from generator.targets.brackets import Group, groups

if TYPE_CHECKING:
    import black

WIDTH = 88
_INDENT = "    "
_DEFAULT_STYLE = {
    "line_length": WIDTH,
    "skip_string_normalization": False,
    "skip_magic_trailing_comma": False,
    "preview": False,
    "unstable": False,
}


def wrap(source: str) -> str:
    """`source`, which has one statement to a line, within black's width."""
    lines = []
    in_docstring = False
    for line in source.split("\n"):
        is_docstring = in_docstring or line.lstrip().startswith('"""')
        if is_docstring and line.count('"""') == 1:
            in_docstring = not in_docstring
        if len(line) <= WIDTH or is_docstring:
            lines.append(line)
        elif line.startswith("from "):
            module, _, imported = line.partition(" import ")
            names = [f"{_INDENT}{name}," for name in imported.split(", ")]
            lines += [f"{module} import (", *names, ")"]
        else:
            lines += _broken(line)
    return "\n".join(lines)


def _broken(line: str) -> Iterator[str]:
    found = [g for g in groups(line) if g.items] if len(line) > WIDTH else []
    if not found:
        yield line
        return
    is_def = line.startswith("def ")
    group = found[0] if is_def else found[-1]
    indent = line[: len(line) - len(line.lstrip())]
    inner = indent + _INDENT
    together = inner + ", ".join(group.items)
    yield line[: group.start + 1]
    if len(together) <= WIDTH and _may_share_a_line(line, group, is_def):
        yield together
    else:
        for item in group.items:
            yield from _broken(f"{inner}{item},")
    yield from _broken(indent + line[group.end :])


def _may_share_a_line(line: str, group: Group, is_def: bool) -> bool:
    """Black keeps a call's arguments together, but a collection's items apart."""
    is_call = line[group.start] == "(" and line[group.start - 1].isalnum()
    if is_def:
        return len(group.items) > 1 and len(line) - group.end <= WIDTH
    return is_call and not line.endswith(",")


def restyle(files: Mapping[str, str], settings: Mapping[str, Any]) -> dict[str, str]:
    """Run black for a style of the user's, and on a file whose lines cannot fit."""
    is_custom = any(settings.get(k, v) != v for k, v in _DEFAULT_STYLE.items())
    waiting = [
        name
        for name, text in files.items()
        if is_custom or max(map(len, text.split("\n"))) > WIDTH
    ]
    styled = dict(files)
    if not waiting:
        return styled
    import black  # a third of a second that most runs do without

    mode = _mode(settings)
    shows_progress = sys.stderr.isatty()
    for done, name in enumerate(waiting, 1):
        styled[name] = black.format_str(files[name], mode=mode)
        if shows_progress:
            print(f"\rblack: {done} of {len(waiting)} files", end="", file=sys.stderr)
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
