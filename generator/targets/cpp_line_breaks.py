"""Breaking long lines of C++ at their brackets and inside their strings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from generator.targets.brackets import groups

WIDTH = 80
_LONG_LINE = re.compile(rf"\n.{{{WIDTH + 1},}}")
_INDENT = "    "
_WHOLE_STRING = re.compile(r'( *)"((?:[^"\\]|\\.)*)"([^"]*)')


def wrap(source: str) -> str:
    return _LONG_LINE.sub(lambda match: _wrapped(match[0][1:]), source)


@cache
def _wrapped(line: str) -> str:
    return "".join(f"\n{piece}" for piece in _broken(line))


def _broken(line: str) -> Iterator[str]:
    # Paddle's build finds `PD_REGISTER_` lines by pattern, so they stay whole.
    if len(line) <= WIDTH or line.lstrip().startswith(("//", "PD_REGISTER_")):
        yield line
        return
    if string := _WHOLE_STRING.fullmatch(line):
        yield from _split_string(*string.groups())
        return
    found = groups(line)
    if not found:
        yield line
        return
    group = max(found, key=lambda candidate: candidate.end - candidate.start)
    indent = line[: len(line) - len(line.lstrip())] + _INDENT
    items = [f"{item}," for item in group.items[:-1]]
    items.append(group.items[-1] + line[group.end :])
    yield line[: group.start + 1]
    together = indent + " ".join(items)
    for piece in [together] if len(together) <= WIDTH else [indent + i for i in items]:
        yield from _broken(piece)


def _split_string(indent: str, text: str, tail: str) -> Iterator[str]:
    """Adjacent literals, cut after spaces, which no escape contains."""
    piece = ""
    for word in re.findall(r"[^ ]+ *| +", text):
        if piece and len(f'{indent}"{piece}{word}"{tail}') > WIDTH:
            yield f'{indent}"{piece}"'
            piece = ""
        piece += word
    yield f'{indent}"{piece}"{tail}'
